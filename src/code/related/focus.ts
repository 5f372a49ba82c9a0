import { groupBy, increment, largest, sum } from '../../base/index.ts';
import type { Claim } from '../claims.ts';
import type { CodeSymbol, LineRange } from '../outline/symbol.ts';
import { isTest, roleOf } from '../ranking/file-role.ts';
import type { Ranking } from '../ranking/retrieve.ts';
import type { CodeIndex } from '../search/code-index.ts';
import type { IndexedFile } from '../search/index-file.ts';
import type { SourceFile } from '../source-file.ts';

/** A range of lines that a task is likely to be about. */
export interface FocusRange extends LineRange {
  file: SourceFile;
  symbols: readonly CodeSymbol[];
  weight: number;
}

/** The code that a task is most likely about. Each list is sorted best first, and its weights add up to about 1. */
export interface Focus {
  ranges: FocusRange[];
  files: { file: IndexedFile; weight: number }[];
  /** The names of the symbols in focus, and of the types that enclose them. */
  names: { name: string; weight: number }[];
}

const FOCUS_FILES = 6;
const FOCUS_NAMES = 16;
const MIN_SHARE_OF_BEST_NAME = 0.05;

/** Builds the focus from the best-ranked files that are not tests. */
export function focusOfRanking({ files }: Ranking): Focus {
  const best = files.filter(({ opened }) => opened.role !== 'test').slice(0, FOCUS_FILES);
  const ranges = best.flatMap(({ opened: { file }, chunks }) =>
    chunks.map(({ match: { chunk }, chance }) => ({ file, ...chunk, weight: chance })),
  );
  return focusOn(
    ranges,
    best.map(({ opened, chance }) => ({ file: opened.indexed, weight: chance })),
  );
}

/** Builds the focus for a task that names its code, from that code. */
export async function focusOfClaims(claims: readonly Claim[], index: CodeIndex): Promise<Focus> {
  const ranges: FocusRange[] = [];
  for (const { file, start, end } of claims) {
    const inside = (await file.symbols()).filter((symbol) => start <= symbol.start && symbol.end <= end);
    const all = new Set(inside);
    const symbols = inside.filter(({ parent }) => !parent || !all.has(parent));
    ranges.push({ file, start, end, symbols, weight: 1 / claims.length });
  }
  const byPath = groupBy(ranges, ({ file }) => file.path);
  const files = index.files
    .filter(({ path }) => byPath.has(path))
    .map((file) => ({ file, weight: sum(byPath.get(file.path) ?? [], ({ weight }) => weight) }));
  return focusOn(ranges, files.sort((a, b) => b.weight - a.weight).slice(0, FOCUS_FILES * 4));
}

function focusOn(ranges: FocusRange[], files: Focus['files']): Focus {
  const names = new Map<string, number>();
  for (const focusRange of ranges.filter(({ file }) => roleOf(file.path) === 'source')) {
    const symbols = focusRange.symbols.filter((symbol) => !isTest(symbol));
    for (const { name, parent } of symbols) {
      increment(names, name, focusRange.weight / symbols.length);
      if (parent) increment(names, parent.name, focusRange.weight / symbols.length / 2);
    }
  }
  const least = largest(names.values(), Number) * MIN_SHARE_OF_BEST_NAME;
  const heaviestFirst = (a: { weight: number }, b: { weight: number }): number => b.weight - a.weight;
  return {
    ranges: ranges.sort(heaviestFirst),
    files,
    names: [...names]
      .filter(([, weight]) => weight >= least)
      .map(([name, weight]) => ({ name, weight }))
      .sort(heaviestFirst)
      .slice(0, FOCUS_NAMES),
  };
}
