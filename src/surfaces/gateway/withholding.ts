/** Why the content of a path must not go out, if it must not. */
export type Bars = (path: string) => string | undefined;

export function noticeFor(what: 'result' | 'line', path: string, bars: Bars): string | undefined {
  const why = bars(path);
  return why && `[Docket withheld this ${what}: ${path} is ${why}.]`;
}

const SEARCH = /grep|search|\b(rg|ag|ack)\b/i;

/** A call that may print lines of files which it does not name. A wrong yes costs only time. */
export const isSearch = (name: string, json: string, reads: readonly string[]): boolean =>
  SEARCH.test(name) || (reads.length > 0 && /"(command|cmd|commands)"/.test(json) && SEARCH.test(json));

/** A match starts with `path:`, and a line around it with `path-12-`. */
const PATH_OF_LINE = /^((?:[a-z]:)?[^\s:][^:]{0,500}?)(?::|-\d+-)/i;

/** What a search printed, without the lines of barred files. It goes by the text alone, so a history stays the same. */
export function withoutBarredLines(output: string, bars: Bars): string {
  const notices = new Map<string, string | undefined>();
  return output.replace(/^.+$/gm, (line) => {
    const path = PATH_OF_LINE.exec(line)?.[1];
    if (path === undefined) return line;
    if (!notices.has(path)) notices.set(path, noticeFor('line', path, bars));
    return notices.get(path) ?? line;
  });
}
