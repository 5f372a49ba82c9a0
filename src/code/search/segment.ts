import { groupBy, memoize, termsOfWord } from '../../base/index.ts';
import { WordCounter } from './word-counter.ts';

/**
 * A segment holds the postings of a batch of files, in buckets by the term's hash. A bucket is a row of 32-bit words:
 * for each term its hash (two words), the number of postings, and the postings, each `file << 8 | count`.
 */
export const BUCKETS = 1024;

const WORD = 2 ** 32;
const MOST_COUNTED = 255;

export const PATH_FIELD = 'path:';

/** Returns the function that gives a file's key in the index and in the history. */
export const pathHasher = (hashTerm: (term: string) => number): ((path: string) => number) =>
  memoize((path: string) => hashTerm(`/${path}`), 200_000);

export const bucketOf = (hash: number): number => hash % BUCKETS;

/** A file's text and its path are indexed apart. `terms` has the ids of each word's terms. */
interface Field {
  prefix: string;
  counter: WordCounter;
  terms: number[][];
}

/** Turns texts into segments. It works out each word's terms only once, which is what makes a first run quick. */
export class SegmentBuilder {
  readonly #hashTerm: (term: string) => number;
  readonly #bodies: Field = { prefix: '', counter: new WordCounter(), terms: [] };
  readonly #paths: Field = { prefix: PATH_FIELD, counter: new WordCounter(), terms: [] };
  readonly #idOfTerm = new Map<string, number>();
  readonly #hashes: number[] = [];
  readonly #counts: number[] = [];
  /** The postings since the last segment was finished, in the order of their files. Each is a term's id and a posting. */
  #postings = new Int32Array(0);
  #used = 0;
  #files = 0;

  constructor(hashTerm: (term: string) => number) {
    this.#hashTerm = hashTerm;
  }

  get knownWords(): number {
    return this.#bodies.terms.length;
  }

  /** Adds the next file, and returns its length in words. */
  add(path: string, text: string): number {
    const counts = this.#counts;
    const seen: number[] = [];
    const countIn = ({ prefix, counter, terms }: Field, content: string): number =>
      counter.count(content, (word, count) => {
        terms[word] ??= termsOfWord(counter.words[word] ?? '').map((term) => this.#idOf(prefix + term));
        for (const id of terms[word]) {
          if (counts[id] === 0) seen.push(id);
          counts[id] = (counts[id] ?? 0) + count;
        }
      });
    const length = countIn(this.#bodies, text);
    countIn(this.#paths, path);
    if (this.#used + 2 * seen.length > this.#postings.length) {
      const larger = new Int32Array(2 * (this.#used + 2 * seen.length));
      larger.set(this.#postings);
      this.#postings = larger;
    }
    for (const id of seen) {
      this.#postings[this.#used++] = id;
      this.#postings[this.#used++] = (this.#files << 8) | Math.min(counts[id] ?? 0, MOST_COUNTED);
      counts[id] = 0;
    }
    this.#files++;
    return length;
  }

  /** Gives the buckets of the files added since the last call. */
  finish(): Map<number, Uint8Array> {
    const postings = this.#postings.subarray(0, this.#used);
    const sizes = new Uint32Array(this.#hashes.length);
    for (let at = 0; at < postings.length; at += 2) {
      const id = postings[at] ?? 0;
      sizes[id] = (sizes[id] ?? 0) + 1;
    }
    const used = [...sizes.keys()].filter((id) => sizes[id] !== 0);
    // All buckets lie in one array. Each term's header is written first, and its postings are then dealt in behind it.
    const words = new Uint32Array(used.length * 3 + postings.length / 2);
    const next = new Uint32Array(sizes.length);
    const buckets = new Map<number, Uint8Array>();
    let end = 0;
    for (const [bucket, ids] of groupBy(used, (id) => bucketOf(this.#hashes[id] ?? 0))) {
      const start = end;
      for (const id of ids) {
        const hash = this.#hashes[id] ?? 0;
        words[end] = Math.floor(hash / WORD);
        words[end + 1] = hash % WORD;
        words[end + 2] = sizes[id] ?? 0;
        next[id] = end + 3;
        end += 3 + (sizes[id] ?? 0);
      }
      buckets.set(bucket, new Uint8Array(words.buffer, start * 4, (end - start) * 4));
    }
    for (let at = 0; at < postings.length; at += 2) {
      const id = postings[at] ?? 0;
      words[next[id] ?? 0] = postings[at + 1] ?? 0;
      next[id] = (next[id] ?? 0) + 1;
    }
    this.#used = 0;
    this.#files = 0;
    return buckets;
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
