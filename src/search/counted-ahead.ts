// Counting terms is a third of a large write's work. This file does it before the write takes its lock, when the texts
// are known but their labels and scopes are not.
import { countTerms, memoize, sum } from '../base/index.ts';
import type { ProfileServices } from '../ledger/index.ts';
import { type PassageRange, passagesOf } from './passages.ts';
import { packVector, type TermVector, visitVector } from './term-vector.ts';

export interface CountedPassage extends PassageRange {
  length: number;
  terms: Buffer;
}

/**
 * The counted passages by collection, and then by text. A large write has its own `ProfileServices`, so its counts are
 * freed when it ends.
 */
const counted = new WeakMap<ProfileServices, Map<string, Map<string, CountedPassage[]>>>();

export const termHasherOf = (profileServices: ProfileServices, collection: string): ((term: string) => number) =>
  memoize((term: string) => profileServices.hashTerm(`${collection}\0${term}`), 200_000);

export function countAhead(profileServices: ProfileServices, collection: string, texts: readonly string[]): void {
  const hashOf = termHasherOf(profileServices, collection);
  const count = (text: string) =>
    passagesOf(text).map(({ start, stop }) => {
      const counts = countTerms(text.slice(start, stop));
      const vector: TermVector = new Map();
      for (const [term, times] of counts) vector.set(hashOf(term), times);
      return { start, stop, length: sum(counts.values(), Number), terms: packVector(vector) };
    });
  const byText = new Map(texts.map((text) => [text, count(text)]));
  counted.set(profileServices, (counted.get(profileServices) ?? new Map()).set(collection, byText));
}

export const countedAhead = (
  profileServices: ProfileServices,
  collection: string,
  text: string,
): CountedPassage[] | undefined => counted.get(profileServices)?.get(collection)?.get(text);

/** Packs `labelled`, which holds a passage's scopes and labels, together with the terms that were counted ahead. */
export function packWithCounted(labelled: TermVector, { terms }: CountedPassage): Buffer {
  const others = Buffer.allocUnsafe(terms.length);
  let end = 0;
  visitVector(terms, (term, times) => {
    const inLabels = labelled.get(term);
    if (inLabels === undefined) end = others.writeUInt8(times, others.writeDoubleLE(term, end));
    else labelled.set(term, inLabels + times);
  });
  return Buffer.concat([packVector(labelled), others.subarray(0, end)]);
}
