import { DocketError, decrypt, encrypt } from '../base/index.ts';
import { bytesIn, type Database } from '../store/index.ts';
import { DAMAGE_HINT } from './damage.ts';
import { type Keyring, newKey, type ProfileKeys } from './keyring.ts';

/** Encrypts and decrypts one profile's texts, for the length of one transaction. */
export class Cipher {
  readonly #keyring: Keyring;
  readonly #db: Database;
  readonly #profile: string;
  /**
   * The keys of a write, which are current from its start. A read has none: it first tries the keys that this process
   * last saw, and reads them from the store only if those fail.
   */
  #writing: ProfileKeys | undefined;
  #read: Promise<ProfileKeys | undefined> | undefined;

  constructor(keyring: Keyring, db: Database, profile: string, writing?: ProfileKeys) {
    this.#keyring = keyring;
    this.#db = db;
    this.#profile = profile;
    this.#writing = writing;
  }

  /** Returns the keys of a write, and throws in a read-only transaction. */
  get keys(): ProfileKeys {
    if (this.#writing) return this.#writing;
    throw new Error('A transaction that only reads cannot encrypt');
  }

  /**
   * Encrypts bytes with the profile's text key. `context` names the row and the column, and must be given again to
   * decrypt.
   */
  encrypt(plain: Buffer, context: string): Buffer {
    return encrypt(this.keys.text, plain, context);
  }

  /** Decrypts stored bytes. Returns undefined if they were changed, or if their key has been destroyed. */
  async tryDecrypt(stored: Buffer, context: string): Promise<Buffer | undefined> {
    const known = this.#writing ?? this.#keyring.lastSeen(this.#profile);
    const plain = known && decrypt(known.text, bytesIn(stored), context);
    return plain ?? this.tryDecryptUnlessErased(stored, context);
  }

  /**
   * Decrypts with the keys that are in the store now. Data that outlives an erasure must not be read with a destroyed
   * key that this process still remembers.
   */
  async tryDecryptUnlessErased(stored: Buffer, context: string): Promise<Buffer | undefined> {
    const current = this.#writing ?? (await this.#readKeys());
    return current && decrypt(current.text, bytesIn(stored), context);
  }

  async decrypt(stored: Buffer, context: string): Promise<Buffer> {
    const plain = await this.tryDecrypt(stored, context);
    if (plain) return plain;
    throw new DocketError('storage_error', `The stored ${context} was changed`, { hint: DAMAGE_HINT });
  }

  /** Returns the key that seals the head and the rows, or undefined if the profile's keys are missing or damaged. */
  async integrityKey(): Promise<Buffer | undefined> {
    return (this.#writing ?? this.#keyring.lastSeen(this.#profile) ?? (await this.#readKeys()))?.integrity;
  }

  /** Replaces the text key. Once the transaction commits, nothing that was encrypted with the old key can be read. */
  destroyTextKey(): void {
    this.#writing = { ...this.keys, text: newKey() };
  }

  #readKeys(): Promise<ProfileKeys | undefined> {
    this.#read ??= this.#keyring.read(this.#db, this.#profile);
    return this.#read;
  }
}
