import { compareText, countQueryTerms, inverseFrequency, sum, termWeight, topScoring } from '../base/index.ts';
import type { ScoredColumns } from '../store/index.ts';
import { type Collection, DOCUMENTS, TOTAL_LENGTH } from './collection.ts';
import type { PassageRange } from './passages.ts';
import { roughScores, type WeightedTerm } from './rough-scores.ts';
import { lengthInKey, tokenOf, visitVector } from './term-vector.ts';

export interface SearchOptions {
  /** Limits the search to documents in one of these scopes. By default all documents are searched. */
  scopes?: readonly string[] | undefined;
  limit: number;
}

export interface Hit extends PassageRange {
  owner: number;
  /** The passage's BM25 score, computed from the profile's own counts. */
  score: number;
  /** The query's terms that the passage contains, the highest weight first. */
  terms: string[];
  /**
   * The cosine similarity between the passage and the query. It is set only for the passages that are closest in
   * meaning.
   */
  similarity?: number;
  /** Whether the similarity alone is high enough to show that the passage is related to the query. */
  isClose?: boolean;
}

interface Term extends WeightedTerm {
  term: string;
}

const MAX_LOOKUPS = 2000;
const MAX_TERMS = 48;

/**
 * Finds the passages that match a query best, which can be any text. They are sorted by score, and then newest first.
 */
export async function search(collection: Collection, query: string, options: SearchOptions): Promise<Hit[]> {
  const { hashOf } = collection;
  const wanted = [...countQueryTerms(query)].slice(0, MAX_LOOKUPS);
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
    .slice(0, MAX_TERMS);

  const inUse = scopes.filter((scope) => counts.has(scope));
  if (options.scopes && inUse.length === 0) return [];
  // The scope filter is dropped if one scope holds every document, as is usual, because it costs more than matching a
  // rare term.
  const scopeTokens = inUse.some((scope) => counts.get(scope) === total) ? [] : inUse.map(tokenOf);
  const rows = await candidatesOf(collection, terms, { scopeTokens, limit: options.limit, averageLength });
  const byHash = new Map(terms.map((term) => [term.hash, term]));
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

/**
 * Reads the documents that are worth scoring exactly. If only a few documents match at all, one statement reads them
 * all.
 */
async function candidatesOf(
  collection: Collection,
  terms: readonly Term[],
  { scopeTokens, limit, averageLength }: { scopeTokens: string[]; limit: number; averageLength: number },
): Promise<ScoredColumns[]> {
  const { db, profile, fullText } = collection.view;
  const most = limit * 2 + 50;
  if (terms.length === 0) return [];
  if (sum(terms, ({ documents }) => documents) <= most) {
    const tokens = terms.map(({ hash }) => tokenOf(hash));
    return fullText.documentsMatching(db, profile, scopeTokens.length > 0 ? [tokens, scopeTokens] : [tokens]);
  }
  const weights = await roughScores(collection.view, terms, { scopeTokens, limit });
  const scoreOf = (key: number) => (weights.get(key) ?? 0) * termWeight(1, lengthInKey(key) / averageLength);
  return collection.rowsWithKeys(topScoring([...weights.keys()], most, scoreOf, (a, b) => b - a));
}
