import { increment, memoize, splitWords, termsOfWord } from '../../base/index.ts';
import type { Chunk } from '../outline/chunks.ts';
import type { Query, QueryTerm } from './query.ts';

/** What a chunk has of the task. */
export interface Match {
  chunk: Chunk;
  counts: Map<QueryTerm, number>;
  /** The task's identifiers that stand in it exactly as they were written, with their rarity. */
  identifiers: Map<string, number>;
  /** Pairs of words that stand side by side in both, with their rarity. */
  pairs: Map<string, number>;
  /** The task's terms in the names of the symbols that it lies in. */
  inNames: Set<QueryTerm>;
  /** The largest share of one symbol's name that the task has. */
  nameCoverage: number;
}

const rememberedTerms = memoize(termsOfWord, 100_000);

export function chunkMatcher(query: Query): (chunk: Chunk) => Match {
  const byTerm = new Map(query.terms.map((term) => [term.term, term]));
  const lookUp = memoize((word: string) => {
    const terms = rememberedTerms(word);
    return {
      size: terms.length,
      hits: terms.flatMap((term) => byTerm.get(term) ?? []),
      whole: byTerm.get(terms.at(-1) ?? ''),
    };
  }, 100_000);

  return (chunk) => {
    const match: Match = {
      chunk,
      counts: new Map(),
      identifiers: new Map(),
      pairs: new Map(),
      inNames: new Set(),
      nameCoverage: 0,
    };
    let previous: QueryTerm | undefined;
    for (const word of chunk.words) {
      const { hits, whole } = lookUp(word);
      for (const term of hits) increment(match.counts, term);
      if (whole && query.identifiers.has(word)) match.identifiers.set(word, whole.rarity);
      if (whole && previous && query.pairs.has(`${previous.term} ${whole.term}`)) {
        match.pairs.set(`${previous.term} ${whole.term}`, previous.rarity + whole.rarity);
      }
      previous = whole;
    }
    for (const symbol of chunk.symbols) {
      for (const { size, hits } of splitWords(symbol.name).map(lookUp)) {
        for (const term of hits) match.inNames.add(term);
        if (size > 0 && chunk.innermost.includes(symbol))
          match.nameCoverage = Math.max(match.nameCoverage, hits.length / size);
      }
    }
    return match;
  };
}
