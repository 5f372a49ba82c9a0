// Successive packets of a profile show mostly the same texts, and decrypting them again is a fifth of a packet's work.
// Each row is still read every time, so an erased or changed text is noticed just as it is without this cache.
import { Lru } from '../base/index.ts';
import { asHex, selectByValues, type ValuesInRows } from '../store/index.ts';
import { decompress } from './compression.ts';
import { contextOfBody, ERASED, type PayloadRef, Payloads, type PayloadsByText, unreadableText } from './payloads.ts';
import type { View } from './view.ts';

/** The cache holds this many characters, counting both the texts and their stored forms. */
const CAPACITY = 16_000_000;
const [HASH_BYTES, SALT_BYTES] = [32, 16];

/** Joins a row's bytes. Their lengths are checked, since bytes that were moved between columns would otherwise pass. */
const STORED_BYTES = `case when length(commitment) = ${HASH_BYTES} and length(address) = ${HASH_BYTES} and length(salt) = ${SALT_BYTES}
  then commitment || address || salt || body end`;

interface StoredText {
  id: number;
  erased_seq: number | null;
  /** The commitment, the address, the salt and the encrypted body, in hex. */
  stored: string | null;
}

interface DecryptedText {
  stored: string;
  text: string;
  ref: PayloadRef;
}

export interface BatchedView extends View {
  /** The texts that any reader has read through this view. The map grows until the transaction ends. */
  readonly textsRead: PayloadsByText;
}

/** Holds the texts that this process decrypted last, each with the stored bytes that it came from. */
export class RecentTexts {
  readonly #known = new Lru<DecryptedText>(CAPACITY);

  /** Returns a view that reads texts through this cache. It is only for reading. */
  through(view: View): BatchedView {
    const textsRead = new Map<string, PayloadRef>();
    return { ...view, payloads: new CachedPayloads(view, this.#known, textsRead), textsRead };
  }

  /** Empties the cache after an erasure. The caches of other threads and processes keep the text, but never return it. */
  clear(): void {
    this.#known.clear();
  }
}

class CachedPayloads extends Payloads {
  readonly #view: View;
  readonly #known: Lru<DecryptedText>;
  readonly #textsRead: Map<string, PayloadRef>;

  constructor(view: View, known: Lru<DecryptedText>, textsRead: Map<string, PayloadRef>) {
    super(view);
    this.#view = view;
    this.#known = known;
    this.#textsRead = textsRead;
  }

  override async get(ids: Iterable<number> | ValuesInRows): Promise<(id: number) => string> {
    const view = this.#view;
    const columns = `id, erased_seq, ${asHex(view.db, STORED_BYTES)} as stored`;
    const rows = (await selectByValues(view, 'payloads', 'id', ids, columns)) as unknown as StoredText[];
    const texts = new Map<number, string | undefined>();
    for (const { id, erased_seq, stored } of rows) {
      const known = this.#known.get(`${id} ${view.profile}`);
      const found = known?.stored === stored ? known : await this.#decrypt(id, stored);
      if (found) this.#textsRead.set(found.text, found.ref);
      texts.set(id, found?.text ?? (erased_seq ? ERASED : undefined));
    }
    return (id) => {
      const text = texts.get(id);
      if (text === undefined) throw unreadableText(id);
      return text;
    };
  }

  async #decrypt(id: number, stored: string | null): Promise<DecryptedText | undefined> {
    if (!stored) return undefined;
    const bytes = Buffer.from(stored, 'hex');
    const [saltAt, bodyAt] = [2 * HASH_BYTES, 2 * HASH_BYTES + SALT_BYTES];
    const context = contextOfBody({
      id,
      commitment: bytes.subarray(0, HASH_BYTES),
      address: bytes.subarray(HASH_BYTES, saltAt),
      salt: bytes.subarray(saltAt, bodyAt),
    });
    const compressed = await this.#view.cipher.tryDecrypt(bytes.subarray(bodyAt), context);
    if (!compressed) return undefined;
    const text = decompress(compressed).toString();
    const ref = { id, commitment: stored.slice(0, 2 * HASH_BYTES) };
    return this.#known.set(`${id} ${this.#view.profile}`, { stored, text, ref }, stored.length + text.length);
  }
}
