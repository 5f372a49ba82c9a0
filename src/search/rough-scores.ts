import { increment, sum } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import { tokenOf } from './term-vector.ts';

export interface WeightedTerm {
  hash: number;
  /** The number of documents that contain the term. */
  documents: number;
  weight: number;
}

/** The most matches that are fetched for all rare terms together, and for each query with a common term. */
const MAX_MATCHES = 6000;
const MAX_COMMON_TERMS = 6;
/** The database scans a term's documents much faster than it returns them, so a paired query may scan this many. */
const MAX_LEADING_MATCHES = 15_000;

/**
 * Estimates the scores of promising documents as the summed weights of their terms, by document key. `terms` must be
 * sorted by weight, highest first. Every match of a rare term is listed. A common term is looked up only together with
 * another term, since alone it seldom makes a best match.
 */
export async function roughScores(
  { db, profile, fullText }: View,
  terms: readonly WeightedTerm[],
  { scopeTokens, limit }: { scopeTokens: readonly string[]; limit: number },
): Promise<Map<number, number>> {
  const match = (groups: WeightedTerm[][], most: number) => {
    const tokens = groups.map((group) => group.map(({ hash }) => tokenOf(hash)));
    return fullText.match(db, profile, {
      oneOfEach: scopeTokens.length > 0 ? [...tokens, scopeTokens] : tokens,
      limit: most,
    });
  };

  const scores = new Map<number, number>();
  const rare: WeightedTerm[] = [];
  const common: WeightedTerm[] = [];
  let room = MAX_MATCHES;
  // The terms that are certain to count as rare are queried together, so that they share a round trip.
  const surelyRare = await Promise.all(termsWithin(terms, room).map((term) => match([[term]], term.documents)));
  for (const [at, term] of terms.entries()) {
    if (term.documents <= room) {
      const keys = surelyRare[at] ?? (await match([[term]], room));
      for (const key of keys) increment(scores, key, term.weight);
      room -= keys.length;
      rare.push(term);
    } else if (common.length < MAX_COMMON_TERMS) common.push(term);
  }
  if (common.length === 0) return scores;

  const credited = new Map(common.map((term) => [term, new Set<number>()]));
  const credit = (term: WeightedTerm, keys: number[]) => {
    const known = credited.get(term);
    for (const key of keys) {
      if (!known?.has(key)) increment(scores, key, term.weight);
      known?.add(key);
    }
  };

  // The leading terms are the common terms that match few enough documents to be paired with all the others.
  const leading = termsWithin(common, MAX_LEADING_MATCHES);
  const paired = await Promise.all(
    common.map((term) => {
      const others = [...rare, ...(leading.includes(term) ? common : leading)].filter((other) => other !== term);
      return others.length > 0 ? match([[term], others], MAX_MATCHES) : [];
    }),
  );
  for (const [at, term] of common.entries()) credit(term, paired[at] ?? []);

  // Combinations of common terms are queried last. The documents not found so far have only very common terms, or are
  // too old for the limit of the queries above.
  const toBeat = Float64Array.from(scores.values()).sort().at(-limit) ?? 0;
  const promising = combinations(common).filter((group) => sum(group, ({ weight }) => weight) > toBeat);
  const combined = await Promise.all(
    promising.map((group) =>
      match(
        group.map((term) => [term]),
        limit * 2,
      ),
    ),
  );
  for (const [at, group] of promising.entries()) for (const term of group) credit(term, combined[at] ?? []);
  return scores;
}

/** Returns the longest run of first terms that have at most `most` documents together. */
function termsWithin(terms: readonly WeightedTerm[], most: number): WeightedTerm[] {
  let matches = 0;
  return terms.filter(({ documents }) => {
    matches += documents;
    return matches <= most;
  });
}

/** Lists all the terms together, then ever shorter runs of the first terms, and then each term alone. */
function combinations(terms: WeightedTerm[]): WeightedTerm[][] {
  const shrinking = terms.slice(1).map((_, dropped) => terms.slice(0, terms.length - dropped));
  return [...shrinking, ...terms.map((term) => [term])];
}
