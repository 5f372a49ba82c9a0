import { increment, inverseFrequency, largest, shareOfBest, sum, termWeight, weigh } from '../../base/index.ts';
import type { Claim } from '../claims.ts';
import type { Chunk } from '../outline/chunks.ts';
import { holds } from '../outline/symbol.ts';
import type { SourceFile } from '../source-file.ts';
import { chunkMatcher, type Match } from './match-chunks.ts';
import { placesIn, type Query, type QueryTerm } from './query.ts';
import type { RankedFile } from './rank-files.ts';

/** Their sum is the log-odds that a chunk is where the work is. docs/benchmarks.md says how they were fitted. */
const WEIGHTS = {
  // The file's signals, which rank-files.ts describes.
  fileTitle: 2.1,
  filePath: 2.3,
  fileNamed: 0.7,
  fileAside: -1.9,
  /** The file is of a kind that the task asks about. */
  askedFor: 0.8,
  /** The file defines one of the task's identifiers. */
  fileDefines: 0.5,
  /** The best `text` among the file's chunks. */
  bestInFile: 1.1,
  /** BM25, with rarity counted among the chunks of the best files, where the topic's own words are common. */
  text: 2.1,
  /** BM25 that favours the terms which few other chunks of its file have. */
  standsOut: 0.9,
  /** The better `text` of the chunks before and after it. */
  neighbour: 0.8,
  // These four are described in match-chunks.ts.
  identifiers: 0.5,
  pairs: 0.8,
  inNames: 1,
  nameCoverage: 0.4,
  /** It lies in a symbol that the task names. */
  defines: 0.7,
  /** The task gives a line in it, as a stack trace does. */
  placed: 2,
  imports: 1,
  codeLines: 0.4,
  branches: 0.5,
  /** Of two chunks with the same odds, the shorter leaves room for more. */
  size: -0.6,
};

export interface OpenedFile extends RankedFile {
  file: SourceFile;
  chunks: readonly Chunk[];
}

interface Measured extends Match {
  weight: number;
  text: number;
  standsOut: number;
}

// Odds span many powers of ten. This spreads them over 0 to 1 without changing their order.
const SCORE_SOFTENING = 3;
const WORDS_IN_REASON = 4;

/** The scores are log-odds. */
export function rankChunks(query: Query, files: readonly OpenedFile[]): Claim[] {
  const byFile = measure(query, files);
  const all = byFile.flat();
  const share = (amountOf: (chunk: Measured) => number) => shareOfBest(all, (chunk) => amountOf(chunk) * chunk.weight);
  const text = share((chunk) => chunk.text);
  const standsOut = share((chunk) => chunk.standsOut);
  const identifiers = share((chunk) => sum(chunk.identifiers.values(), Number));
  const pairs = share((chunk) => sum(chunk.pairs.values(), Number));
  const inNames = share((chunk) => sum(chunk.inNames, importanceOf));

  return files.flatMap(({ file, signals: ofFile, isAskedFor }, index) => {
    const measured = byFile[index] ?? [];
    const texts = measured.map(text);
    const bestInFile = largest(texts, Number);
    const defined = measured.map(({ chunk }) => chunk.symbols.findLast(({ name }) => query.identifiers.has(name)));
    const fileDefines = Number(defined.some(Boolean));
    const lines = placesIn(file.path, query).flatMap(({ line }) => line ?? []);
    return measured.map((one, at): Claim => {
      const { chunk } = one;
      const placed = lines.find((line) => holds(chunk, line));
      const signals = {
        ...ofFile,
        askedFor: Number(isAskedFor),
        fileDefines,
        bestInFile,
        nameCoverage: one.nameCoverage,
        text: text(one),
        standsOut: standsOut(one),
        identifiers: identifiers(one),
        pairs: pairs(one),
        inNames: inNames(one),
        neighbour: Math.max(texts[at - 1] ?? 0, texts[at + 1] ?? 0),
        defines: Number(defined[at] !== undefined),
        placed: Number(placed !== undefined),
        imports: Number(chunk.hasImports),
        codeLines: Math.log1p(chunk.codeLines),
        branches: Math.log1p(chunk.branches),
        size: Math.log(chunk.characters + 80),
      };
      const facts = [
        placed && `holds line ${placed}, which the task names`,
        defined[at] && `defines ${defined[at].name}`,
        one.counts.size > 0
          ? `matches ${bestWords(one)}`
          : `${chunk.hasImports ? 'imports' : 'part'} of a file that matches`,
        ofFile.fileNamed > 0 && 'the task names its file',
      ];
      return {
        file,
        start: chunk.start,
        end: chunk.end,
        score: weigh(signals, WEIGHTS),
        reason: facts.filter(Boolean).join('; '),
        symbols: chunk.innermost.map(({ qualifiedName }) => qualifiedName),
      };
    });
  });
}

/** From log-odds to scores, of which the best is `ceiling`. */
export function softened(claims: readonly Claim[], ceiling: number): Claim[] {
  const best = claims.reduce((most, { score }) => Math.max(most, score), Number.NEGATIVE_INFINITY);
  return claims.map((claim) => ({ ...claim, score: Math.exp((claim.score - best) / SCORE_SOFTENING) * ceiling }));
}

function measure(query: Query, files: readonly OpenedFile[]): Measured[][] {
  const match = chunkMatcher(query);
  const byFile = files.map(({ chunks }) => chunks.map(match));
  const all = byFile.flat();
  const averageLength = sum(all, ({ chunk }) => chunk.words.length) / all.length || 1;
  const overall = chunksWithEachTerm(all);
  return byFile.map((matches, index) => {
    const inFile = chunksWithEachTerm(matches);
    return matches.map((one) => {
      const measured = { ...one, weight: files[index]?.weight ?? 1, text: 0, standsOut: 0 };
      for (const [term, count] of one.counts) {
        const weight = term.stress * termWeight(count, one.chunk.words.length / averageLength);
        measured.text += weight * inverseFrequency(all.length, overall.get(term) ?? 0);
        measured.standsOut += (weight * term.rarity) / Math.sqrt(inFile.get(term) ?? 1);
      }
      return measured;
    });
  });
}

function chunksWithEachTerm(matches: readonly Match[]): Map<QueryTerm, number> {
  const chunks = new Map<QueryTerm, number>();
  for (const { counts } of matches) for (const term of counts.keys()) increment(chunks, term);
  return chunks;
}

const importanceOf = ({ stress, rarity }: QueryTerm): number => stress * rarity;

function bestWords({ counts }: Match): string {
  const terms = [...counts.keys()].sort((a, b) => importanceOf(b) - importanceOf(a));
  return [...new Set(terms.map(({ word }) => word.slice(0, 40)))].slice(0, WORDS_IN_REASON).join(', ');
}
