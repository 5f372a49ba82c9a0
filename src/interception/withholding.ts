import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { applySplices, memoize, parseSpans, replaceString, stringsIn, tryParseJson } from '../base/index.ts';
import type { PathRestrictions, RestrictionReason } from './policy.ts';

/** A part of a tool's output that was withheld from the model. */
export interface Withheld {
  /** A whole result, one matching line of a search, or one file's section of a diff. */
  part: 'result' | 'line' | 'diff';
  /** The restricted path. It is undefined if all that is known is that the call read such a path. */
  path: string | undefined;
  reason: RestrictionReason;
}

const REASONS = { forbidden: 'a forbidden path', local_only: 'marked localOnly' };

/** Returns the line that the model sees in place of the withheld content. */
export const withholdingNoticeOf = ({ part, path, reason }: Withheld): string =>
  path === undefined
    ? `[Docket withheld this ${part}: the call read a path that is forbidden or marked localOnly.]`
    : `[Docket withheld this ${part}: ${path} is ${REASONS[reason]}.]`;

/** Finds the first restricted path in a list. */
export function firstRestricted(
  part: Withheld['part'],
  paths: readonly string[],
  restrictionOf: PathRestrictions,
): Withheld | undefined {
  for (const path of paths) {
    const reason = restrictionOf(path);
    if (reason) return { part, path, reason };
  }
  return undefined;
}

/** Returns the notice for the first restricted path in a list, or undefined if all may be shown. */
type NoticeFinder = (part: Withheld['part'], paths: readonly string[]) => string | undefined;

const MAX_FOLDERS = 4;

/**
 * Removes the lines of restricted files from the output of a search or a diff. The result depends only on the text, so
 * a resent history keeps the same bytes.
 */
export function withoutRestrictedParts(
  output: string,
  { isSearch, reads, folder: start }: { isSearch: boolean; reads: readonly string[]; folder?: string | undefined },
  restrictionOf: PathRestrictions,
): { text: string; withheld: Withheld[] } {
  const withheld: Withheld[] = [];
  const [hasDiff, hasFiles] = [DIFF_HEAD.test(output), output.includes('==> ')];
  if (!isSearch && !hasDiff && !hasFiles) return { text: output, withheld };

  // Each path is also tried under the folders that the call names, because a search in another folder may print paths
  // relative to that folder.
  const folders = [...reads.slice(0, MAX_FOLDERS), start ?? '.'].filter((folder) => folder !== '.');
  const reasonFor = memoize(
    (path: string) =>
      [path, ...folders.map((folder) => posix.join(folder, path))].map(restrictionOf).find(Boolean) ?? '',
    10_000,
  );
  const noticeFor: NoticeFinder = (part, paths) => {
    const found = firstRestricted(part, paths, (path) => reasonFor(path) || undefined);
    if (found) withheld.push(found);
    return found && withholdingNoticeOf(found);
  };
  const filter = (text: string) => {
    let rest = hasDiff ? withoutRestrictedDiffs(text, noticeFor) : text;
    if (hasFiles) rest = withoutRestrictedFiles(rest, noticeFor);
    return isSearch ? withoutRestrictedMatches(rest, noticeFor) : rest;
  };
  // JSON output is filtered string by string, because some agents wrap what a command printed in JSON.
  if (!/^[{[]/.test(output) || output.startsWith(RIPGREP_JSON) || tryParseJson(output) === undefined)
    return { text: filter(output), withheld };
  const splices = stringsIn(parseSpans(output)).flatMap((node) => replaceString(node, filter(node.text ?? '')));
  return { text: applySplices(output, splices), withheld };
}

const DIFF_HEAD = /diff --(?:git|cc|combined) /;
const DIFF_START =
  /(?<=^(?:[\w ]{1,30}: )?)(?=(?:.\[[\d;]{0,10}m)?(?:diff --(?:git|cc|combined) |commit [0-9a-f]{7}))/m;
const MAX_HEADER_LENGTH = 1000;

/** Returns the possible paths in a diff's first line. Git's `a/` and `b/` prefixes can be changed or turned off. */
function pathsOfDiff(part: string): string[] {
  const head = stripVTControlCharacters(part.slice(0, MAX_HEADER_LENGTH).split(/\r?\n/, 1)[0] ?? '').replaceAll(
    '"',
    '',
  );
  const [, names] = /^diff --(?:git|cc|combined) (.+)/.exec(head) ?? [];
  if (names === undefined) return [];
  const prefixed = /^[a-z]\/(.+?) [a-z]\/(.+)/.exec(names)?.slice(1);
  return prefixed ?? [head.startsWith('diff --git') ? names.slice(0, names.length >> 1) : names];
}

/**
 * Replaces each restricted file's section of a diff. A section runs to the next header, because with `--word-diff` its
 * lines have no prefixes.
 */
function withoutRestrictedDiffs(output: string, noticeFor: NoticeFinder): string {
  const parts = output.split(DIFF_START).map((part) => {
    const notice = noticeFor('diff', pathsOfDiff(part));
    return notice === undefined ? part : `${notice}\n`;
  });
  return parts.join('');
}

/** Matches the position before the `==> path <==` line that `head` and `tail` print above each of several files. */
const FILE_START = /(?<=^(?:[\w ]{1,30}: )?)(?===> .{1,500} <==\r?$)/m;

function withoutRestrictedFiles(output: string, noticeFor: NoticeFinder): string {
  const parts = output.split(FILE_START).map((part) => {
    const notice = noticeFor('result', /^==> (.+) <==/.exec(part)?.slice(1) ?? []);
    return notice === undefined ? part : `${notice}\n`;
  });
  return parts.join('');
}

const RIPGREP_JSON = '{"type":"';
const PATH_IN_RIPGREP_JSON = /^\{"type":"(?:match|context)","data":\{"path":\{"text":("[^"]+")/;
/** Matches a label such as `Output: `, which some agents put before the first line that a command printed. */
const LABEL = /^[\w ]{1,30}: (?=\S)/;
/** Captures the possible paths in a search's matching line, which starts with `path:` or `revision:path:`. */
const PATHS_OF_MATCH =
  /^((?:[a-z]:)?[^\s:][^:]{0,500}):(?:([^\s:]{0,500}[./][^\s:]{1,500}|[^\s:]{1,500}\/[^:]{1,500}\.\w{1,10}):)?/i;
/**
 * Matches the line number in a search's context line, which starts with `path-12-`. The path itself may contain such a
 * number too.
 */
const LINE_NUMBER = /-\d+(?=-)/g;
const MAX_LINE_NUMBERS = 3;
/**
 * Matches a path on a line of its own, which a search prints above numbered lines when it groups its matches by file.
 */
const HEADING = /^(?:File: |# )?((?:[a-z]:)?[^\s:][^:]{0,500}):?$/i;
const NUMBERED = /^\s*(?:L|Line )?\d+ ?[:|-]/;

function pathsOfLine(line: string): string[] {
  const quoted = PATH_IN_RIPGREP_JSON.exec(line)?.[1];
  if (quoted) return [String(tryParseJson(quoted))];
  const [whole, ...paths] = PATHS_OF_MATCH.exec(line) ?? [];
  if (whole === line && paths[1] === undefined && !line.match(LINE_NUMBER)) return [];
  const start = /^\S/.test(line) ? (paths[0] ?? line.slice(0, MAX_HEADER_LENGTH)) : '';
  const around = [...start.matchAll(LINE_NUMBER)].slice(0, MAX_LINE_NUMBERS).map(({ index }) => start.slice(0, index));
  return [...around, ...paths.filter(Boolean)];
}

function withoutRestrictedMatches(output: string, noticeFor: NoticeFinder): string {
  let heading: string | undefined;
  return output.replace(/^.+$/gm, (line) => {
    if (/^-+$/.test(line)) return line;
    const isNumbered = NUMBERED.test(line);
    const bare = isNumbered ? line : line.replace(LABEL, '');
    if (!isNumbered) heading = HEADING.exec(bare)?.[1];
    const paths = [...new Set([line, bare])].flatMap(pathsOfLine);
    if (isNumbered && heading) paths.unshift(heading);
    return noticeFor('line', paths) ?? line;
  });
}
