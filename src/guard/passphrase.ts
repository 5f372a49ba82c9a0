import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { type Caller, DocketError } from '../base/index.ts';
import { type Ledger, verifiedRows } from '../ledger/index.ts';

const COST = 2 ** 15;

const derive = (text: string, salt: Buffer, cost: number): Promise<Buffer> =>
  new Promise((resolve, reject) => {
    scrypt(text.normalize('NFC'), salt, 32, { N: cost, r: 8, p: 3, maxmem: 256 * 8 * cost }, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });

const storedHash = (ledger: Ledger, profile: string): Promise<string | undefined> =>
  ledger.read(profile, async (view) => (await verifiedRows(view, 'passphrases'))[0]?.hash);

/** Checks a passphrase. The hash is slow on purpose, so this runs outside any transaction. */
export async function isPassphrase(ledger: Ledger, profile: string, given: string | undefined): Promise<boolean> {
  const [, cost, salt = '', key = ''] = (await storedHash(ledger, profile))?.split(':') ?? [];
  if (!cost)
    throw new DocketError('forbidden', "This needs the owner's passphrase, and none is set", {
      hint: 'Set one with `docket passphrase`.',
    });
  if (!given) throw new DocketError('invalid_input', "This needs the owner's passphrase");
  return timingSafeEqual(await derive(given, Buffer.from(salt, 'hex'), Number(cost)), Buffer.from(key, 'hex'));
}

export const hasPassphrase = async (ledger: Ledger, profile: string): Promise<boolean> =>
  (await storedHash(ledger, profile)) !== undefined;

export async function assertPassphrase(ledger: Ledger, caller: Caller, given: string | undefined): Promise<void> {
  if (await isPassphrase(ledger, caller.profile, given)) return;
  await ledger.write(caller, async (journal) =>
    journal.append({ type: 'passphrase.refused', subject: caller.profile }),
  );
  throw new DocketError('forbidden', 'That is not the passphrase');
}

export async function setPassphrase(
  ledger: Ledger,
  caller: Caller,
  passphrase: string,
  current: string | undefined,
): Promise<void> {
  const { profile } = caller;
  if (await hasPassphrase(ledger, profile)) await assertPassphrase(ledger, caller, current);
  const salt = randomBytes(16);
  const hash = ['scrypt', COST, salt.toString('hex'), (await derive(passphrase, salt, COST)).toString('hex')].join(':');
  await ledger.write(caller, async (journal) => {
    await journal.rows.upsert('passphrases', {}, { hash });
    journal.append({ type: 'passphrase.set', subject: profile });
  });
}
