export interface Bm25Options {
  /** How soon repeats of a term stop counting. */
  k1: number;
  /** How much length counts against a document, from 0 to 1. */
  b: number;
}

const USUAL: Bm25Options = { k1: 1.2, b: 0.75 };

export const inverseFrequency = (documents: number, withTerm: number): number =>
  Math.log(1 + (documents - withTerm + 0.5) / (withTerm + 0.5));

export const termWeight = (count: number, relativeLength: number, { k1, b } = USUAL): number =>
  (count * (k1 + 1)) / (count + k1 * (1 - b + b * relativeLength));
