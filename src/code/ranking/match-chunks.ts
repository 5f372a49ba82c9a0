import { increment, memoize, sum, termsOfWord } from '../../base/index.ts';
import { byVocabulary, type Chunk } from '../outline/chunks.ts';
import { importanceOf, type Query, type QueryTerm } from '../query/query.ts';

/** How a chunk's words match a task. */
export interface ChunkMatch {
  chunk: Chunk;
  counts: Map<QueryTerm, number>;
  /** The terms that appear in the chunk's code, and not only in its comments. */
  inCode: Set<QueryTerm>;
  /** The weight of the task's identifiers that appear in the chunk exactly as they were written. */
  identifiers: number;
  /** The weight of the pairs of words that are adjacent in both the task and the chunk. */
  pairs: number;
  /** The weight of the three-word runs that both share, as when the task quotes an error message or some code. */
  phrases: number;
  /** The number of words in the longest shared run. */
  longestQuote: number;
  /** The weight of the task's terms in the chunk's best line. */
  bestLine: number;
}

interface KnownWord {
  hits: QueryTerm[];
  /** The word's number among the task's distinct words, or 0 if it is not in the task. */
  number: number;
  rarity: number;
  /** The word's weight if the task writes it as an identifier, or else 0. */
  asIdentifier: number;
}

const UNKNOWN_WORD: KnownWord = { hits: [], number: 0, rarity: 0, asIdentifier: 0 };

const rememberedTerms = memoize(termsOfWord, 100_000);
const wholeTermOf = (word: string): string => rememberedTerms(word).at(-1) ?? '';

/**
 * Builds a quick test that accepts every word which could share a term with the task, so that other words need no
 * stemming. It relies on a stem being a prefix of its word, apart from its last letter.
 */
function prefilter({ words, terms }: Query): RegExp {
  const sought = new Set(terms.map(({ term }) => term));
  const starts = [...sought, ...words.map(wholeTermOf)]
    .filter((stem) => /^\w+$/.test(stem))
    .map((stem) => {
      const start = [...stem.slice(0, Math.min(4, stem.length < 3 ? 2 : stem.length - 1))].join('_*');
      // A word that is not a search term, such as "the", must match from its start, because it matters only whole, in
      // quoted phrases.
      return sought.has(stem) ? start : `^_*${start}`;
    });
  return new RegExp(['[^\\w]', ...new Set(starts)].join('|'), 'i');
}

/** Returns a function that matches a chunk's words against the query. */
export function chunkMatcher(query: Query): (chunk: Chunk) => ChunkMatch {
  const byTerm = new Map(query.terms.map((term) => [term.term, term]));
  const numbers = new Map([...new Set(query.words.map(wholeTermOf))].map((term, at) => [term, at + 1]));
  const base = numbers.size + 1;
  const sequence = query.words.map((word) => numbers.get(wholeTermOf(word)) ?? 0);
  const pairs = new Set(sequence.map((number, at) => (sequence[at - 1] ?? 0) * base + number));
  const triples = new Set(
    sequence.map((number, at) => ((sequence[at - 2] ?? 0) * base + (sequence[at - 1] ?? 0)) * base + number),
  );
  const mayMatch = prefilter(query);
  const lookUp = memoize((word: string): KnownWord => {
    if (!mayMatch.test(word)) return UNKNOWN_WORD;
    const whole = byTerm.get(wholeTermOf(word));
    return {
      hits: rememberedTerms(word).flatMap((term) => byTerm.get(term) ?? []),
      number: numbers.get(wholeTermOf(word)) ?? 0,
      rarity: whole ? whole.rarity * Math.min(1, whole.emphasis) : 0,
      asIdentifier: whole && query.identifiers.has(word) ? importanceOf(whole) : 0,
    };
  }, 200_000);

  const knownWordsOf = byVocabulary(lookUp);

  return (chunk) => {
    const { wordIds, lineEnds, isCode } = chunk.words;
    const knownWords = knownWordsOf(chunk.words);
    const counts = new Map<QueryTerm, number>();
    const inCode = new Set<QueryTerm>();
    const identifiers = new Set<KnownWord>();
    const seenPairs = new Map<number, number>();
    const seenTriples = new Map<number, number>();
    let older = UNKNOWN_WORD;
    let previous = UNKNOWN_WORD;
    let run = 0;
    let longestQuote = 0;
    let bestLine = 0;
    for (let line = chunk.start; line <= chunk.end; line++) {
      const inLine: QueryTerm[] = [];
      for (let at = lineEnds[line - 1] ?? 0; at < (lineEnds[line] ?? 0); at++) {
        const known = knownWords[wordIds[at] ?? 0] ?? UNKNOWN_WORD;
        // Most words are not in the task. One such word ends every pair and run, so further ones can be skipped.
        if (known === UNKNOWN_WORD && previous === UNKNOWN_WORD) continue;
        for (const term of known.hits) {
          increment(counts, term);
          if (isCode[line - 1]) inCode.add(term);
          if (!inLine.includes(term)) inLine.push(term);
        }
        if (known.asIdentifier > 0) identifiers.add(known);
        const pair = previous.number * base + known.number;
        const isPair = previous.number > 0 && known.number > 0 && pairs.has(pair);
        if (isPair && previous.rarity > 0 && known.rarity > 0) seenPairs.set(pair, previous.rarity + known.rarity);
        const triple = older.number * base * base + pair;
        const isTriple = isPair && older.number > 0 && triples.has(triple);
        if (isTriple) seenTriples.set(triple, older.rarity + previous.rarity + known.rarity);
        run = isTriple ? Math.max(run, 2) + 1 : 0;
        longestQuote = Math.max(longestQuote, run);
        older = previous;
        previous = known;
      }
      if (inLine.length > 0) bestLine = Math.max(bestLine, sum(inLine, importanceOf));
    }
    return {
      chunk,
      counts,
      inCode,
      identifiers: sum(identifiers, ({ asIdentifier }) => asIdentifier),
      pairs: sum(seenPairs.values(), Number),
      phrases: sum(seenTriples.values(), Number),
      longestQuote,
      bestLine,
    };
  };
}
