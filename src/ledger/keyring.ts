import { randomBytes } from 'node:crypto';
import { DocketError, decrypt, encrypt, type Keys, Lru } from '../base/index.ts';
import { bytesIn, type Database, KEYS_FINGERPRINT, readMetaValue, runCached } from '../store/index.ts';
import { DAMAGE_HINT } from './damage.ts';

/**
 * A profile's own keys. The store holds them encrypted under the root key, so a rotation rewrites only one row for each
 * profile.
 */
export interface ProfileKeys {
  /** Placeholders, search terms, payload addresses and the seals of entries are keyed from this secret. */
  secret: Buffer;
  /** This key seals the head and the rows. It outlives an erasure of the profile, as the ledger does. */
  integrity: Buffer;
  /** This key encrypts texts. Erasing the profile replaces it. */
  text: Buffer;
}

const KEY_BYTES = 32;
const PROFILES_PER_PAGE = 1000;
const CACHED_PROFILES = 10_000;

export const newKey = (): Buffer => randomBytes(KEY_BYTES);

/** Reads and stores profiles' keys under one keys.json. */
export class Keyring {
  readonly storeKeys: Keys;
  readonly #lastSeen = new Lru<{ wrapped: Buffer; keys: ProfileKeys }>(CACHED_PROFILES);

  constructor(keys: Keys) {
    this.storeKeys = keys;
  }

  /**
   * Returns the keys that this process last read. Their text key is out of date if the profile has been erased since.
   */
  lastSeen(profile: string): ProfileKeys | undefined {
    return this.#lastSeen.get(profile)?.keys;
  }

  /** Reads a profile's keys from the store. Returns undefined if it has none, or if they do not decrypt. */
  async read(db: Database, profile: string): Promise<ProfileKeys | undefined> {
    const [row] = await runCached(db, 'profile keys', [profile], () =>
      db.selectFrom('profile_keys').select('wrapped').where('profile', '=', profile),
    );
    return row && this.unwrap(db, profile, row.wrapped);
  }

  async unwrap(db: Database, profile: string, stored: Buffer): Promise<ProfileKeys | undefined> {
    const [wrapped, seen] = [bytesIn(stored), this.#lastSeen.get(profile)];
    if (seen?.wrapped.equals(wrapped)) return seen.keys;
    const plain = decrypt(this.storeKeys.wrappingKey, wrapped, profile);
    if (!plain) return void (await this.assertCurrent(db));
    const keyAt = (index: number) => plain.subarray(index * KEY_BYTES, (index + 1) * KEY_BYTES);
    const keys = { secret: keyAt(0), integrity: keyAt(1), text: keyAt(2) };
    return this.#lastSeen.set(profile, { wrapped, keys }, 1).keys;
  }

  /** Makes keys for a new profile, without storing them. */
  generate(profile: string): ProfileKeys {
    return { secret: this.storeKeys.secretOf(profile), integrity: newKey(), text: newKey() };
  }

  async store(db: Database, profile: string, { secret, integrity, text }: ProfileKeys): Promise<void> {
    const wrapped = encrypt(this.storeKeys.wrappingKey, Buffer.concat([secret, integrity, text]), profile);
    await db
      .insertInto('profile_keys')
      .values({ profile, wrapped })
      .onConflict((conflict) => conflict.column('profile').doUpdateSet({ wrapped }))
      .execute();
  }

  /** Encrypts every profile's keys under another keyring's root key, and returns the number of profiles. */
  async rewrapAll(db: Database, next: Keyring): Promise<number> {
    const inOrder = db.selectFrom('profile_keys').selectAll().orderBy('profile').limit(PROFILES_PER_PAGE);
    let count = 0;
    for (let last: string | undefined = ''; last !== undefined; ) {
      const rows: { profile: string; wrapped: Buffer }[] = await inOrder.where('profile', '>', last).execute();
      for (const { profile, wrapped } of rows) {
        const keys = await this.unwrap(db, profile, wrapped);
        if (!keys) throw damagedKeys(profile);
        await next.store(db, profile, keys);
      }
      count += rows.length;
      last = rows.at(-1)?.profile;
    }
    return count;
  }

  /**
   * Throws if the store's keys were rotated after this process opened it, so that it writes nothing under the old keys.
   */
  async assertCurrent(db: Database): Promise<void> {
    if ((await readMetaValue(db, KEYS_FINGERPRINT)) === this.storeKeys.fingerprint) return;
    throw new DocketError('storage_error', "The store's keys were rotated after this process had opened it", {
      hint: 'Start it again, with the new keys.json.',
    });
  }
}

export const damagedKeys = (profile: string): DocketError =>
  new DocketError('storage_error', `The stored keys of the profile "${profile}" were changed or removed`, {
    hint: DAMAGE_HINT,
  });
