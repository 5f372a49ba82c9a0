import { DocketError } from '../base/index.ts';
import { KIND } from './kinds.ts';
import { anyOf, behind, eachMatch, isAt, matchAt, raw, sticky, WORD_START } from './patterns.ts';
import type { Detector, Sighting } from './types.ts';

const MAIL_DOMAIN = /@(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,24}/gu;
const MAILBOX = behind(raw`(?<!\\)([\p{L}\d._%+-]{1,64})`, 'u');
const IMAGE_SCALE = /^@\dx\./;
const REMOTE_PATH = sticky(raw`:[\w~/]`);

function findEmails(text: string): Sighting[] {
  const sightings: Sighting[] = [];
  eachMatch(MAIL_DOMAIN, text, ({ 0: domain, index: at }) => {
    const mailbox = matchAt(MAILBOX, text, at)?.[1];
    const end = at + domain.length;
    if (!mailbox || IMAGE_SCALE.test(domain) || (mailbox === 'git' && isAt(REMOTE_PATH, text, end))) return;
    sightings.push({ kind: KIND.email, start: at - mailbox.length, end });
  });
  return sightings;
}

const NUMBER_START = raw`${WORD_START}(?<!\d[.-]|_)`;
const NUMBER_END = raw`(?!\w|[.-]\d)`;
const digitsOf = (text: string): string => text.replace(/\D/g, '');

const INTERNATIONAL_PHONE = raw`\+[1-9](?:[ .()-]{0,2}\d){7,14}`;
const NORTH_AMERICAN_PHONE = raw`(?:1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}`;
const TRUNK_PREFIX_PHONE = anyOf(raw`0[1-9]\d{0,3}[ /-]\d{3,4}[ -]?\d{3,4}`, raw`0[1-9](?:[ .]\d\d){4}`);
const PHONE = new RegExp(
  NUMBER_START + anyOf(INTERNATIONAL_PHONE, NORTH_AMERICAN_PHONE, TRUNK_PREFIX_PHONE) + NUMBER_END,
  'g',
);

const CARD_LAYOUT = anyOf(raw`\d{13,19}`, raw`\d{4}(?:[ -]\d{4}){3}`, raw`\d{4}[ -]\d{6}[ -]\d{4,5}`);
const CARD = new RegExp(NUMBER_START + CARD_LAYOUT + NUMBER_END, 'g');
const ISSUERS = {
  visa: raw`4(?:\d{12}|\d{15}|\d{18})`,
  mastercard: raw`(?:5[1-5]|2[2-7])\d{14}`,
  americanExpress: raw`3[47]\d{13}`,
  dinersClub: raw`3[0689]\d{12,14}`,
  jcb: raw`35\d{14,17}`,
  discoverAndUnionPay: raw`6[0245]\d{14,17}`,
};
const ISSUED = new RegExp(`^${anyOf(...Object.values(ISSUERS))}$`);

function passesLuhn(digits: string): boolean {
  const weighted = [...digits].reverse().map((digit, place) => Number(digit) * (1 + (place % 2)));
  return weighted.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

function numberDetector(kind: string, layout: RegExp, isValid: (digits: string) => boolean): Detector {
  return (text) =>
    Array.from(text.matchAll(layout), ({ 0: number, index: start }) => ({
      kind,
      start,
      end: start + number.length,
      secret: digitsOf(number),
    })).filter(({ secret }) => isValid(secret));
}

const DETECTORS = new Map<string, Detector>([
  [KIND.email, findEmails],
  [KIND.phone, numberDetector(KIND.phone, PHONE, (digits) => digits.length >= 9)],
  [KIND.card, numberDetector(KIND.card, CARD, (digits) => ISSUED.test(digits) && passesLuhn(digits))],
]);

export function personalDetector(kind: string): Detector {
  const detector = DETECTORS.get(kind);
  if (detector) return detector;
  throw new DocketError('invalid_input', `"${kind}" is not a kind of personal data`, {
    hint: 'Use email, phone or card.',
  });
}
