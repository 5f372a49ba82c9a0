import { compareText, groupBy, memoize, splitWords, sum, termsOfWord } from '../../base/index.ts';
import { CodeFile } from '../graph/code-file.ts';
import { moduleNameOf } from '../graph/project.ts';
import type { Workspace } from '../workspace.ts';
import { prominenceOf } from './product-files.ts';

/** Every map parses up to this many characters, plus `CHARACTERS_PER_TOKEN` for each token of its budget. */
const CHARACTERS_TO_PARSE = 2_000_000;
const CHARACTERS_PER_TOKEN = 50;
/** The share of comment and string text that does not count toward the limit, because it takes little time to parse. */
const PROSE_DISCOUNT = 0.75;

/** Returns a function that counts the files which mention a name, using only the term index. */
export function mentionCounter({ index }: Workspace, files: readonly string[]): (name: string) => number {
  const counted = new Set(files);
  return memoize((name: string) => {
    const term = termsOfWord(splitWords(name).join('_')).at(-1);
    return term === undefined ? 0 : index.postings(term).filter(({ file }) => counted.has(file.path)).length;
  }, 100_000);
}

/** Whether a name has several words, so that it is rarely mentioned by chance, unlike `Context` or `get`. */
export const isDistinctive = (name: string): boolean => termsOfWord(splitWords(name).join('_')).length > 2;

/** Parses the files in `first`, and then those whose names are mentioned most, until enough text has been read. */
export async function parseCentralFiles(
  workspace: Workspace,
  files: readonly string[],
  { first, budget, mentionsOf }: { first: readonly string[]; budget: number; mentionsOf: (name: string) => number },
): Promise<CodeFile[]> {
  const ranked = [...groupBy(files, moduleNameOf)]
    .flatMap(([name, paths]) => {
      const mentions = isDistinctive(name) ? mentionsOf(name) : mentionsOf(name) ** 0.6;
      return paths.map((path) => ({ path, weight: (prominenceOf(path) * mentions) / paths.length }));
    })
    .sort((a, b) => b.weight - a.weight || compareText(a.path, b.path));
  const parsed: CodeFile[] = [];
  let room = CHARACTERS_TO_PARSE + budget * CHARACTERS_PER_TOKEN;
  for (const path of new Set([...first, ...ranked.map((file) => file.path)])) {
    if (room <= 0) break;
    const file = workspace.open(path);
    const code = file && (await CodeFile.of(file));
    if (code) parsed.push(code);
    const prose = sum(code?.syntax.prose ?? [], ({ startIndex, endIndex }) => endIndex - startIndex);
    room -= (file?.text.length ?? 0) - PROSE_DISCOUNT * prose;
  }
  return parsed;
}
