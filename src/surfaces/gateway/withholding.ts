import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { memoize, parseJsonOrNothing, parseSpans, respell, spliced, stringsIn } from '../../base/index.ts';

/** Why the content of a path must not go out, if it must not. */
export type Bars = (path: string) => string | undefined;

export function noticeFor(what: 'result' | 'line' | 'diff', path: string, bars: Bars): string | undefined {
  const why = bars(path);
  return why && `[Docket withheld this ${what}: ${path} is ${why}.]`;
}

const MOST_FOLDERS = 4;

/** A search in another folder may print its paths from there. */
export const barsFrom =
  (folders: readonly string[], bars: Bars): Bars =>
  (path) =>
    [path, ...folders.slice(0, MOST_FOLDERS).flatMap((folder) => (folder === '.' ? [] : posix.join(folder, path)))]
      .map(bars)
      .find(Boolean);

/** What a tool printed, without the lines of barred files. It goes by the text alone, so a history stays the same. */
export function withoutBarredParts(output: string, bars: Bars, isSearch: boolean): string {
  const hasDiff = DIFF_HEAD.test(output);
  if (!isSearch && !hasDiff) return output;
  const filter = (text: string) => {
    const rest = hasDiff ? withoutBarredDiffs(text, bars) : text;
    return isSearch ? withoutBarredMatches(rest, bars) : rest;
  };
  // Some agents wrap what a command printed in JSON.
  if (!/^[{[]/.test(output) || parseJsonOrNothing(output) === undefined) return filter(output);
  return spliced(
    output,
    stringsIn(parseSpans(output)).flatMap((node) => respell(node, filter(node.text ?? ''))),
  );
}

const DIFF_HEAD = /diff --(?:git|cc|combined) /;
const DIFF_START = /^(?=(?:.\[[\d;]{0,10}m)?(?:diff --(?:git|cc|combined) |commit [0-9a-f]{7}))/m;
const LONGEST_HEAD = 1000;

/** The words of a diff's first line that may be its path: git's prefixes can be changed or left out. */
function pathsOfDiff(part: string): string[] {
  const head = stripVTControlCharacters(part.slice(0, LONGEST_HEAD).split(/\r?\n/, 1)[0] ?? '').replaceAll('"', '');
  const [, names] = /^diff --(?:git|cc|combined) (.+)/.exec(head) ?? [];
  if (names === undefined) return [];
  const prefixed = /^[a-z]\/(.+?) [a-z]\/(.+)/.exec(names)?.slice(1);
  return prefixed ?? [head.startsWith('diff --git') ? names.slice(0, names.length >> 1) : names];
}

/** A diff lasts until the next one, since with `--word-diff` its lines have no marks. */
function withoutBarredDiffs(output: string, bars: Bars): string {
  const parts = output.split(DIFF_START).map((part) => {
    const barred = pathsOfDiff(part).find(bars);
    return barred === undefined ? part : `${noticeFor('diff', barred, bars)}\n`;
  });
  return parts.join('');
}

/** A match starts with `path:` or `revision:path:`. */
const PATHS_OF_MATCH = /^((?:[a-z]:)?[^\s:][^:]{0,500}):(?:([^\s:]{0,500}[./][^\s:]{1,500}):)?/i;
/** A line around a match starts with `path-12-`, and a path may hold such a number too. */
const LINE_NUMBER = /-\d+(?=-)/g;
const MOST_NUMBERS = 3;
/** Grouped by file, the path stands alone, over numbered lines. */
const HEADING = /^(?:File: |# )?((?:[a-z]:)?[^\s:][^:]{0,500}):?$/i;
const NUMBERED = /^\s*(?:L|Line )?\d+ ?[:|-]/;

function pathsOfLine(line: string): string[] {
  const [whole, ...paths] = PATHS_OF_MATCH.exec(line) ?? [];
  if (whole === line && paths[1] === undefined && !line.match(LINE_NUMBER)) return [];
  const start = /^\S/.test(line) ? (paths[0] ?? line.slice(0, LONGEST_HEAD)) : '';
  const around = [...start.matchAll(LINE_NUMBER)].slice(0, MOST_NUMBERS).map(({ index }) => start.slice(0, index));
  return [...around, ...paths.filter(Boolean)];
}

function withoutBarredMatches(output: string, bars: Bars): string {
  const noticeOf = memoize((path: string) => noticeFor('line', path, bars) ?? '', 10_000);
  let heading: string | undefined;
  return output.replace(/^.+$/gm, (line) => {
    if (/^-+$/.test(line)) return line;
    const isNumbered = NUMBERED.test(line);
    if (!isNumbered) heading = HEADING.exec(line)?.[1];
    const paths = isNumbered && heading ? [heading, ...pathsOfLine(line)] : pathsOfLine(line);
    return paths.map(noticeOf).find(Boolean) ?? line;
  });
}
