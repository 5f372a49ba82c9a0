import { parseJsonOrNothing, parseSpans, respell, spliced, stringsIn } from '../../base/index.ts';

/** Why the content of a path must not go out, if it must not. */
export type Bars = (path: string) => string | undefined;

export function noticeFor(what: 'result' | 'line' | 'diff', path: string, bars: Bars): string | undefined {
  const why = bars(path);
  return why && `[Docket withheld this ${what}: ${path} is ${why}.]`;
}

/** What a tool printed, without the lines of barred files. It goes by the text alone, so a history stays the same. */
export function withoutBarredParts(output: string, bars: Bars, isSearch: boolean): string {
  const hasDiff = output.includes(DIFF_HEAD);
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

const DIFF_HEAD = 'diff --git ';
const DIFF_START = /^(?=diff --git |commit [0-9a-f]{7})/m;
const PATHS_OF_DIFF = /^diff --git "?(?:[a-z]\/)?(.{1,500}?)"? "?[a-z]\/(.{1,500}?)"?\r?\n/;

function withoutBarredDiffs(output: string, bars: Bars): string {
  const parts = output.split(DIFF_START).map((part) => {
    const barred = PATHS_OF_DIFF.exec(part)?.slice(1).find(bars);
    return barred === undefined ? part : `${noticeFor('diff', barred, bars)}\n`;
  });
  return parts.join('');
}

/** A match starts with `path:`, and a line around it with `path-12-`. */
const PATH_OF_LINE = /^((?:[a-z]:)?[^\s:][^:]{0,500}?)(?::|-\d+-)/i;
/** Grouped by file, the path stands alone, over lines that are numbered or indented. */
const HEADING = /^(?:File: |# )?((?:[a-z]:)?[^\s:][^:=(){};]{0,500}):?$/i;
const UNDER_HEADING = /^(?:\s|L?\d+ ?[:|-])/;

function withoutBarredMatches(output: string, bars: Bars): string {
  const notices = new Map<string, string | undefined>();
  const noticeOf = (path: string | undefined) => {
    if (path !== undefined && !notices.has(path)) notices.set(path, noticeFor('line', path, bars));
    return path === undefined ? undefined : notices.get(path);
  };
  let ofGroup: string | undefined;
  return output.replace(/^.+$/gm, (line) => {
    if (/^-+$/.test(line)) return line;
    const isUnder = UNDER_HEADING.test(line);
    if (ofGroup && isUnder) return ofGroup;
    ofGroup = isUnder ? undefined : noticeOf(HEADING.exec(line)?.[1]);
    const path = PATH_OF_LINE.exec(line)?.[1];
    return line === `${path}:` ? line : (noticeOf(path) ?? line);
  });
}
