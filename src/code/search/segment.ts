import { memoize, termConverter } from '../../base/index.ts';
import { packBuckets } from './buckets.ts';
import { IntList } from './int-list.ts';
import { WordCounter } from './word-counter.ts';

const MAX_TERM_COUNT = 255;

export const PATH_FIELD = 'path:';

/** Returns the function that computes a file's key in the index and in the history. */
export const pathHasher = (hashTerm: (term: string) => number): ((path: string) => number) =>
  memoize((path: string) => hashTerm(`/${path}`), 200_000);

/** A separately indexed part of a file: its text or its path. */
interface IndexField {
  counter: WordCounter;
  termIdsOf(word: string): number[];
  /** The term ids of every known word. The ids for word `n` run from `starts[n]` up to `starts[n + 1]`. */
  termIds: IntList;
  starts: IntList;
}

/** Turns texts into segments. Each word's terms are computed only once, which is what makes a first run quick. */
export class SegmentBuilder {
  readonly #hashTerm: (term: string) => number;
  readonly #bodies = this.#field('');
  readonly #paths = this.#field(PATH_FIELD);
  /** Each term's hash, by its id. */
  readonly #hashes: number[] = [];
  /** Each term's count in the current file, by its id. */
  readonly #counts = new IntList();
  /** The ids of the terms in the current file. */
  readonly #inFile = new IntList();
  /** Pairs of a term id and a posting, in file order, collected since the last segment was finished. */
  readonly #postings = new IntList();
  #files = 0;

  constructor(hashTerm: (term: string) => number) {
    this.#hashTerm = hashTerm;
  }

  get knownWords(): number {
    return this.#bodies.counter.words.length;
  }

  /** Adds the next file, and returns its length in words. */
  add(path: string, text: string): number {
    const length = this.#count(this.#bodies, text);
    this.#count(this.#paths, path);
    const counts = this.#counts.items;
    for (let at = 0; at < this.#inFile.length; at++) {
      const id = this.#inFile.items[at] ?? 0;
      this.#postings.push(id);
      this.#postings.push((this.#files << 8) | Math.min(counts[id] ?? 0, MAX_TERM_COUNT));
      counts[id] = 0;
    }
    this.#inFile.length = 0;
    this.#files++;
    return length;
  }

  /** Returns the buckets of the files added since the last call. */
  finish(): Map<number, Uint8Array> {
    const buckets = packBuckets(this.#postings.items.subarray(0, this.#postings.length), this.#hashes);
    this.#postings.length = 0;
    this.#files = 0;
    return buckets;
  }

  #count(field: IndexField, text: string): number {
    return field.counter.count(text, (word, count) => {
      if (word + 1 >= field.starts.length) learnNewWords(field);
      const counts = this.#counts.items;
      const end = field.starts.items[word + 1] ?? 0;
      for (let at = field.starts.items[word] ?? 0; at < end; at++) {
        const id = field.termIds.items[at] ?? 0;
        if (counts[id] === 0) this.#inFile.push(id);
        counts[id] = (counts[id] ?? 0) + count;
      }
    });
  }

  #field(prefix: string): IndexField {
    const idOf = memoize((term: string) => {
      this.#counts.push(0);
      return this.#hashes.push(this.#hashTerm(prefix + term)) - 1;
    }, Number.POSITIVE_INFINITY);
    const starts = new IntList();
    starts.push(0);
    return { counter: new WordCounter(), termIdsOf: termConverter(idOf), termIds: new IntList(), starts };
  }
}

function learnNewWords({ counter, termIdsOf, termIds, starts }: IndexField): void {
  for (const word of counter.words.slice(starts.length - 1)) {
    for (const id of termIdsOf(word)) termIds.push(id);
    starts.push(termIds.length);
  }
}
