import { increment, inverseFrequency, largest, memoize, sum, termsOfWord, termWeight } from '../../base/index.ts';
import type { Chunk } from '../outline/chunks.ts';
import type { CodeSymbol } from '../outline/symbol.ts';
import { importanceOf, type Query, type QueryTerm } from '../query/query.ts';
import type { SourceFile } from '../source-file.ts';
import { partsOfName } from './file-names.ts';
import { type ChunkMatch, chunkMatcher } from './match-chunks.ts';
import type { ShortlistedFile } from './shortlist.ts';

/** A shortlisted file that has been read and cut into chunks. */
export interface OpenedFile extends ShortlistedFile {
  file: SourceFile;
  chunks: readonly Chunk[];
}

/** How a symbol's name compares with the task. */
interface NameMatch {
  /** The weight of the task's terms in the name. */
  weight: number;
  titleWeight: number;
  /** The share of the name's parts that occur in the task. */
  coverage: number;
  /**
   * The weight of the first line's words that the name abbreviates or runs together, as in `nanos` or `showfixtures`.
   */
  partial: number;
  /**
   * The name's weight if the task contains exactly this word, or else 0. A plain word counts less than an identifier.
   */
  exact: number;
}

/** A chunk's raw scores, before they are compared with those of other chunks. */
export interface MeasuredChunk extends ChunkMatch {
  /** The weight of the chunk's file. */
  weight: number;
  /**
   * BM25, with rarity measured among the chunks of the files that were read, where the topic's own words are common.
   */
  text: number;
  title: number;
  /** BM25 with each term weighted by its focus. */
  focus: number;
  /** BM25 of the code alone. */
  code: number;
  /** BM25 that favours terms which occur in few other chunks of the same file. */
  standsOut: number;
  /** The best match among the names of the chunk's symbols. `owner` is the same for the symbols that enclose them. */
  name: NameMatch;
  owner: NameMatch;
  /** How much the best-matching chunks mention a name that this chunk defines. */
  usedByBest: number;
  /** How much this chunk mentions the names that the best-matching chunks define. */
  usesBest: number;
}

const NO_NAME: NameMatch = { weight: 0, titleWeight: 0, coverage: 0, partial: 0, exact: 0 };

/**
 * Measures every chunk of the files that were read, and returns one list for each file. `usedByBest` and `usesBest`
 * stay 0 until `linkToBest` sets them.
 */
export function measureChunks(query: Query, files: readonly OpenedFile[]): MeasuredChunk[][] {
  const match = chunkMatcher(query);
  const bestName = nameMatcher(query);
  const byFile = files.map(({ chunks }) => chunks.map(match));
  const all = byFile.flat();
  const averageLength = sum(all, ({ chunk }) => chunk.wordCount) / all.length || 1;
  const overall = chunksWithEachTerm(all);
  return byFile.map((matches, index) => {
    const inFile = chunksWithEachTerm(matches);
    return matches.map((one): MeasuredChunk => {
      let [text, title, focus, code, standsOut] = [0, 0, 0, 0, 0];
      const { chunk, counts, inCode, identifiers, pairs, phrases, longestQuote, bestLine } = one;
      const { symbols, wordCount } = chunk;
      for (const [term, count] of counts) {
        const repeats = termWeight(count, wordCount / averageLength);
        const weight = repeats * inverseFrequency(all.length, overall.get(term) ?? 0);
        text += term.emphasis * weight;
        title += term.titleEmphasis * weight;
        focus += term.focus * weight;
        if (inCode.has(term)) code += term.emphasis * weight;
        standsOut += (repeats * importanceOf(term)) / Math.sqrt(inFile.get(term) ?? 1);
      }
      // Naming each property keeps the object compact, which a spread or an assignment would not.
      return {
        chunk,
        counts,
        inCode,
        identifiers,
        pairs,
        phrases,
        longestQuote,
        bestLine,
        weight: files[index]?.weight ?? 1,
        text,
        title,
        focus,
        code,
        standsOut,
        name: bestName(symbols.map(({ name }) => name)),
        owner: bestName(symbols.flatMap(ownerNameOf)),
        usedByBest: 0,
        usesBest: 0,
      };
    });
  });
}

const ownerNameOf = ({ parent, qualifiedName }: CodeSymbol): string[] =>
  parent ? [parent.name] : qualifiedName.split('.').slice(-2, -1);

function chunksWithEachTerm(matches: readonly ChunkMatch[]): Map<QueryTerm, number> {
  const chunks = new Map<QueryTerm, number>();
  for (const { counts } of matches) for (const term of counts.keys()) increment(chunks, term);
  return chunks;
}

function nameMatcher(query: Query): (names: readonly string[]) => NameMatch {
  const byTerm = new Map(query.terms.map((term) => [term.term, term]));
  const words = new Set(query.words);
  const titleTerms = [...query.terms, ...query.absent].filter(
    ({ titleEmphasis, term }) => titleEmphasis > 0 && term.length > 3,
  );
  const matchName = memoize((name: string): NameMatch => {
    const parts = partsOfName(name);
    const hits = parts.flatMap((part) => byTerm.get(part) ?? []);
    const whole = words.has(name) ? byTerm.get(termsOfWord(name).at(-1) ?? '') : undefined;
    return {
      weight: sum(hits, importanceOf),
      titleWeight: sum(hits, ({ titleEmphasis, rarity }) => titleEmphasis * rarity),
      coverage: hits.length / (parts.length || 1),
      partial: sum(
        titleTerms.filter(({ term }) =>
          parts.some((part) => part.includes(term) || (part.length > 2 && term.startsWith(part))),
        ),
        ({ titleEmphasis, rarity }) => titleEmphasis * Math.min(rarity, 4),
      ),
      exact: whole ? whole.emphasis * (1 + whole.rarity) * (query.identifiers.has(name) ? 1 : 0.3) : 0,
    };
  }, 100_000);
  return (names) => {
    const matches = names.map(matchName);
    if (matches.length < 2) return matches[0] ?? NO_NAME;
    const best = (key: keyof NameMatch): number => largest(matches, (one) => one[key]);
    return {
      weight: best('weight'),
      titleWeight: best('titleWeight'),
      coverage: best('coverage'),
      partial: best('partial'),
      exact: best('exact'),
    };
  };
}
