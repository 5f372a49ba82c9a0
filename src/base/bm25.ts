export interface Bm25Options {
  /** Controls how quickly further occurrences of a term stop raising the score. */
  k1: number;
  /** Controls how much a document's length lowers its score, from 0 to 1. */
  b: number;
}

const DEFAULTS: Bm25Options = { k1: 1.2, b: 0.75 };

/** Returns BM25's inverse document frequency of a term that occurs in `withTerm` of the documents. */
export const inverseFrequency = (documents: number, withTerm: number): number =>
  Math.log(1 + (documents - withTerm + 0.5) / (withTerm + 0.5));

/** Returns BM25's term frequency factor. `relativeLength` is the document's length divided by the average. */
export const termWeight = (count: number, relativeLength: number, { k1, b } = DEFAULTS): number =>
  (count * (k1 + 1)) / (count + k1 * (1 - b + b * relativeLength));
