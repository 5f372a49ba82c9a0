import { splitWords, termsOfWord } from '../../base/index.ts';

/**
 * A segment holds the postings of a batch of files, in buckets by the term's hash. A bucket is a row of 32-bit words:
 * for each term its hash (two words), the number of postings, and the postings, each `file << 8 | count`.
 */
export const BUCKETS = 1024;

const WORD = 2 ** 32;
const MOST_COUNTED = 255;

export const PATH_FIELD = 'path:';

export const bucketOf = (hash: number): number => hash % BUCKETS;

/** Turns texts into segments. It remembers each word's terms, which is what makes a first run quick. */
export class SegmentBuilder {
  readonly #hashTerm: (term: string) => number;
  readonly #idsOfWord = new Map<string, number[]>();
  readonly #idOfTerm = new Map<string, number>();
  readonly #hashes: number[] = [];
  readonly #counts: number[] = [];
  #postings = new Map<number, number[]>();
  #files = 0;

  constructor(hashTerm: (term: string) => number) {
    this.#hashTerm = hashTerm;
  }

  get knownWords(): number {
    return this.#idsOfWord.size;
  }

  /** Adds the next file, and returns its length in words. */
  add(path: string, text: string): number {
    const words = splitWords(text);
    const seen: number[] = [];
    const count = (ids: number[]): void => {
      for (const id of ids) {
        const before = this.#counts[id] ?? 0;
        if (before === 0) seen.push(id);
        this.#counts[id] = before + 1;
      }
    };
    for (const word of words) count(this.#idsOfWord.get(word) ?? this.#learn('', word));
    for (const word of splitWords(path)) count(this.#idsOfWord.get(PATH_FIELD + word) ?? this.#learn(PATH_FIELD, word));

    for (const id of seen) {
      const posting = (this.#files << 8) | Math.min(this.#counts[id] ?? 0, MOST_COUNTED);
      const postings = this.#postings.get(id);
      if (postings) postings.push(posting);
      else this.#postings.set(id, [posting]);
      this.#counts[id] = 0;
    }
    this.#files++;
    return words.length;
  }

  /** Gives the buckets of the files added since the last call. */
  finish(): Map<number, Buffer> {
    const buckets: number[][] = [];
    for (const [id, postings] of this.#postings) {
      const hash = this.#hashes[id] ?? 0;
      const words = buckets[bucketOf(hash)] ?? [];
      buckets[bucketOf(hash)] = words;
      words.push(Math.floor(hash / WORD), hash % WORD, postings.length, ...postings);
    }
    this.#postings = new Map();
    this.#files = 0;
    const packed = new Map<number, Buffer>();
    for (const [bucket, words] of buckets.entries()) {
      if (words) packed.set(bucket, Buffer.from(new Uint32Array(words).buffer));
    }
    return packed;
  }

  #learn(field: string, slice: string): number[] {
    // A slice keeps its whole file in memory, so the word is copied.
    const word = ` ${slice}`.slice(1);
    const ids = termsOfWord(word).map((term) => this.#idOf(field + term));
    this.#idsOfWord.set(field + word, ids);
    return ids;
  }

  #idOf(term: string): number {
    let id = this.#idOfTerm.get(term);
    if (id === undefined) {
      id = this.#hashes.push(this.#hashTerm(term)) - 1;
      this.#counts.push(0);
      this.#idOfTerm.set(term, id);
    }
    return id;
  }
}

/** Calls `visit` with the place in the segment, and the count, of each file that has the term. */
export function readPostings(bucket: Buffer, hash: number, visit: (file: number, count: number) => void): void {
  const words = new Uint32Array(bucket.buffer, bucket.byteOffset, bucket.length / 4);
  for (let at = 0; at < words.length; at += 3 + (words[at + 2] ?? 0)) {
    if (words[at + 1] !== hash % WORD || words[at] !== Math.floor(hash / WORD)) continue;
    for (const posting of words.subarray(at + 3, at + 3 + (words[at + 2] ?? 0))) visit(posting >>> 8, posting & 0xff);
    return;
  }
}
