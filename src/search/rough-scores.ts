import { increment, sum } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import { tokenOf } from './term-vector.ts';

export interface WeightedTerm {
  hash: number;
  /** How many documents have it. */
  documents: number;
  weight: number;
}

/** Of all the rare terms together, and of each query for a common one. */
const MOST_MATCHES = 6000;
const MOST_COMMON_TERMS = 6;
/** The database steps through a term's documents far faster than it hands them over. */
const MOST_LEADING_MATCHES = 15_000;

/**
 * The summed weights of the terms, most telling first, that promising documents have, by key. Every match of a rare
 * term is listed. A common term is looked for only beside another, since alone it seldom makes a best match.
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
  let room = MOST_MATCHES;
  // The terms that are rare whatever the others match are asked for at once, and so share a round trip.
  const surelyRare = await Promise.all(termsWithin(terms, room).map((term) => match([[term]], term.documents)));
  for (const [at, term] of terms.entries()) {
    if (term.documents <= room) {
      const keys = surelyRare[at] ?? (await match([[term]], room));
      for (const key of keys) increment(scores, key, term.weight);
      room -= keys.length;
      rare.push(term);
    } else if (common.length < MOST_COMMON_TERMS) common.push(term);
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

  // These common terms are cheap enough to be paired with all the others.
  const leading = termsWithin(common, MOST_LEADING_MATCHES);
  for (const term of common) {
    const others = [...rare, ...(leading.includes(term) ? common : leading)].filter((other) => other !== term);
    if (others.length > 0) credit(term, await match([[term], others], MOST_MATCHES));
  }

  // Left are documents of very common terms only, and those too old for the limit above.
  const toBeat = Float64Array.from(scores.values()).sort().at(-limit) ?? 0;
  for (const group of combinations(common)) {
    if (sum(group, ({ weight }) => weight) <= toBeat) continue;
    const keys = await match(
      group.map((term) => [term]),
      limit * 2,
    );
    for (const term of group) credit(term, keys);
  }
  return scores;
}

/** Gives the first terms, as many as have at most this many documents together. */
function termsWithin(terms: readonly WeightedTerm[], most: number): WeightedTerm[] {
  let matches = 0;
  return terms.filter(({ documents }) => {
    matches += documents;
    return matches <= most;
  });
}

/** All the terms, then fewer and fewer of them, and each alone. */
function combinations(terms: WeightedTerm[]): WeightedTerm[][] {
  const shrinking = terms.slice(1).map((_, dropped) => terms.slice(0, terms.length - dropped));
  return [...shrinking, ...terms.map((term) => [term])];
}
