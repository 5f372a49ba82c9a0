import { inverseFrequency, termWeight } from '../../base/index.ts';
import type { Query } from '../query/query.ts';
import type { CodeIndex } from '../search/code-index.ts';
import type { IndexedFile } from '../search/index-file.ts';

/** How a file matches a task, according to the index alone. */
export interface FileMatch {
  file: IndexedFile;
  /** BM25 of the file's text against the whole task. */
  text: number;
  /** BM25 against the task's first line. */
  title: number;
  /** BM25 against the words outside the task's code blocks. */
  prose: number;
  /** BM25 with each term weighted by its focus, and a higher ceiling on repeats. */
  focus: number;
  /** BM25 against the task's identifiers. */
  identifiers: number;
  /**
   * BM25 against the first line, with a higher ceiling on repeats. This separates a file's subject from a passing
   * mention.
   */
  density: number;
  /** The weight of the first line's terms that occur in the file at least once. */
  titleCoverage: number;
  /** The weight of the task's terms in the file's path. */
  path: number;
  titlePath: number;
}

const SLOW_SATURATION = { k1: 8, b: 0.6 };

export const noMatch = (file: IndexedFile): FileMatch => ({
  file,
  text: 0,
  title: 0,
  prose: 0,
  focus: 0,
  identifiers: 0,
  density: 0,
  titleCoverage: 0,
  path: 0,
  titlePath: 0,
});

/** Scores every file that shares a term with the task, without reading any. */
export function matchFiles({ terms }: Query, index: CodeIndex): Map<IndexedFile, FileMatch> {
  const matches = new Map<IndexedFile, FileMatch>();
  const matchOf = (file: IndexedFile): FileMatch => {
    let match = matches.get(file);
    if (!match) {
      match = noMatch(file);
      matches.set(file, match);
    }
    return match;
  };
  for (const { emphasis, focus, titleEmphasis, rarity, inProse, isIdentifier, inBodies, inPaths } of terms) {
    for (const { file, count } of inBodies) {
      const length = file.length / index.averageLength;
      const weight = rarity * termWeight(count, length);
      const match = matchOf(file);
      match.text += emphasis * weight;
      match.focus += focus * rarity * termWeight(count, length, SLOW_SATURATION);
      if (inProse) match.prose += emphasis * weight;
      if (isIdentifier) match.identifiers += emphasis * weight;
      if (titleEmphasis === 0) continue;
      match.title += titleEmphasis * weight;
      match.density += titleEmphasis * rarity * termWeight(count, length, SLOW_SATURATION);
      match.titleCoverage += titleEmphasis * rarity;
    }
    const pathRarity = inverseFrequency(index.files.length, inPaths.length);
    for (const { file } of inPaths) {
      const match = matchOf(file);
      match.path += emphasis * pathRarity;
      match.titlePath += titleEmphasis * pathRarity;
    }
  }
  return matches;
}
