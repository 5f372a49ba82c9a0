import { DocketError, PERSONAL_KINDS, type PersonalKind } from '../../base/index.ts';
import type { Detector } from '../types.ts';

/** Each detector is loaded only when its kind is turned on, since the libraries behind them are slow to load. */
const LOADERS: Record<PersonalKind, () => Promise<Detector>> = {
  email: async () => (await import('./emails.ts')).findEmails,
  phone: async () => (await import('./phones.ts')).findPhones,
  card: async () => (await import('./cards.ts')).findCards,
  iban: async () => (await import('./ibans.ts')).findIbans,
  ssn: async () => (await import('./national-ids.ts')).findSocialSecurityNumbers,
  'national-id': async () => (await import('./national-ids.ts')).findNationalIds,
  ip: async () => (await import('./ip-addresses.ts')).findIpAddresses,
};

export async function personalDetector(kind: PersonalKind): Promise<Detector> {
  if (PERSONAL_KINDS.includes(kind)) return LOADERS[kind]();
  throw new DocketError('invalid_input', `"${kind}" is not a kind of personal data`, {
    hint: `Use one of ${PERSONAL_KINDS.join(', ')}.`,
  });
}
