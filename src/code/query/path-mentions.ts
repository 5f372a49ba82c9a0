/** A file path that appears in a task, as in a stack trace or a link, with its line number if it has one. */
export interface PathMention {
  path: string;
  line: number | undefined;
}

const PATH_MENTION = /(?<![\w./\\@-])([\w./\\@-]{1,300}\.[A-Za-z]\w{0,9})\b(?:(?::|", line |#L|\()(\d{1,7}))?/g;

/** Finds the file paths in a task, with line numbers in forms such as `a.ts:12` and `"a.py", line 12`. */
export function findPathMentions(text: string): PathMention[] {
  const distinct = new Map([...text.matchAll(PATH_MENTION)].map((match) => [match[0], match]));
  return [...distinct.values()].map(([, path = '', line]) => ({
    path: path.replaceAll('\\', '/').replace(/^(\.+\/)+/, ''),
    line: line === undefined ? undefined : Number(line),
  }));
}

/** Finds the mentions that may refer to this file, because one of the two paths ends with the other. */
export function mentionsOfPath(path: string, places: readonly PathMention[]): PathMention[] {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return places.filter(
    (place) => place.path.endsWith(name) && (`/${path}`.endsWith(`/${place.path}`) || place.path.endsWith(`/${path}`)),
  );
}
