import { compareText, countQueryTerms, increment, inverseFrequency, termWeight } from '../base/index.ts';
import { selectIn } from '../store/index.ts';
import { type Collection, DOCUMENTS, TOTAL_LENGTH } from './collection.ts';
import type { Span } from './passages.ts';
import { lengthInKey, tokenOf, visitVector } from './term-vector.ts';

export interface SearchOptions {
  /** Only documents in one of these. Left out: all. */
  scopes?: readonly string[] | undefined;
  limit: number;
}

export interface Hit extends Span {
  owner: number;
  /** BM25, with the profile's own counts. */
  score: number;
  /** The query's terms that it has, the most telling first. */
  terms: string[];
  /** The cosine between it and the query, if it is among the closest in meaning. */
  similarity?: number;
}

interface Term {
  term: string;
  hash: number;
  documents: number;
  weight: number;
}

const MOST_LOOKUPS = 2000;
const MOST_TERMS = 48;
/** With these two, the work of a search has a bound that does not depend on the size of the collection. */
const MOST_MATCHES = 6000;
const MOST_COMMON_TERMS = 6;

/** The best passages for any text that a person may type, best first and then newest first. */
export async function search(collection: Collection, query: string, options: SearchOptions): Promise<Hit[]> {
  const { hashOf } = collection;
  const wanted = [...countQueryTerms(query)].slice(0, MOST_LOOKUPS);
  const scopes = options.scopes?.map((scope) => collection.scopeHash(scope)) ?? [];
  const counts = await collection.countsOf([
    ...scopes,
    ...[DOCUMENTS, TOTAL_LENGTH, ...wanted.map(([term]) => term)].map(hashOf),
  ]);
  const total = counts.get(hashOf(DOCUMENTS)) ?? 0;
  const averageLength = (counts.get(hashOf(TOTAL_LENGTH)) ?? 0) / total || 1;
  const terms = wanted
    .map(([term, repeats]): Term => {
      const documents = counts.get(hashOf(term)) ?? 0;
      return { term, hash: hashOf(term), documents, weight: inverseFrequency(total, documents) * (2 - 1 / repeats) };
    })
    .filter(({ documents }) => documents > 0)
    .sort((a, b) => b.weight - a.weight || compareText(a.term, b.term))
    .slice(0, MOST_TERMS);

  const inUse = scopes.filter((scope) => counts.has(scope));
  if (options.scopes && inUse.length === 0) return [];
  // Matching a scope costs more than matching a rare term, and mostly one scope holds everything.
  const narrowing = inUse.some((scope) => counts.get(scope) === total) ? [] : inUse.map(tokenOf);
  const rough = await roughScores(collection, terms, narrowing, options.limit);
  const keys = [...rough]
    .map(([key, weight]) => ({ key, score: weight * termWeight(1, lengthInKey(key) / averageLength) }))
    .sort((a, b) => b.score - a.score || b.key - a.key)
    .slice(0, options.limit * 2 + 50)
    .map(({ key }) => key);

  const byHash = new Map(terms.map((term) => [term.hash, term]));
  const rows = await selectIn(keys, (batch) => collection.select().where('key', 'in', batch).execute());
  return rows
    .map(({ owner, start, stop, length, terms: vector }): Hit => {
      const found: Term[] = [];
      let score = 0;
      visitVector(vector, (hash, count) => {
        const term = byHash.get(hash);
        if (!term) return;
        found.push(term);
        score += term.weight * termWeight(count, length / averageLength);
      });
      return { owner, start, stop, score, terms: found.sort((a, b) => b.weight - a.weight).map(({ term }) => term) };
    })
    .sort((a, b) => b.score - a.score || b.owner - a.owner || a.start - b.start)
    .slice(0, options.limit);
}

/** Lists every match of the rare terms. Of terms too common for that, it asks for documents that have several. */
async function roughScores(
  collection: Collection,
  terms: Term[],
  any: string[],
  limit: number,
): Promise<Map<number, number>> {
  const { db, profile, fullText } = collection.view;
  const match = (all: Term[], most: number) =>
    fullText.match(db, profile, { all: all.map(({ hash }) => tokenOf(hash)), any, limit: most });

  const scores = new Map<number, number>();
  const common: Term[] = [];
  let room = MOST_MATCHES;
  for (const term of terms) {
    if (term.documents > room) common.push(term);
    else {
      const keys = await match([term], room);
      for (const key of keys) increment(scores, key, term.weight);
      room -= keys.length;
    }
  }

  const credited = new Map<number, Set<Term>>();
  const [rarest] = terms;
  for (const group of combinations(common.slice(0, MOST_COMMON_TERMS), common[0] === rarest ? undefined : rarest)) {
    // A common term alone finds nothing better than what the rarer ones have found.
    if (group.length === 1 && scores.size >= limit) continue;
    for (const key of await match(group, limit * 2)) {
      const known = credited.get(key) ?? new Set();
      for (const term of group) {
        if (!known.has(term) && common.includes(term)) increment(scores, key, term.weight);
        known.add(term);
      }
      credited.set(key, known);
    }
  }
  return scores;
}

/** The rarest term with each common one; then all the common ones, fewer and fewer of them, and each alone. */
function combinations(common: Term[], rarest: Term | undefined): Term[][] {
  const shrinking = common.slice(1).map((_, dropped) => common.slice(0, common.length - dropped));
  return [...(rarest ? common.map((term) => [rarest, term]) : []), ...shrinking, ...common.map((term) => [term])];
}
