/** A file path that appears in a task, as in a stack trace or a link, with its line number if it has one. */
export interface Place {
  path: string;
  line: number | undefined;
}

const PLACE = /(?<![\w./\\@-])([\w./\\@-]{1,300}\.[A-Za-z]\w{0,9})\b(?:(?::|", line |#L|\()(\d{1,7}))?/g;

export function findPlaces(text: string): Place[] {
  const distinct = new Map([...text.matchAll(PLACE)].map((match) => [match[0], match]));
  return [...distinct.values()].map(([, path = '', line]) => ({
    path: path.replaceAll('\\', '/').replace(/^(\.+\/)+/, ''),
    line: line === undefined ? undefined : Number(line),
  }));
}

/** Finds the mentions that may refer to this file, because one of the two paths ends with the other. */
export function placesIn(path: string, places: readonly Place[]): Place[] {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return places.filter(
    (place) => place.path.endsWith(name) && (`/${path}`.endsWith(`/${place.path}`) || place.path.endsWith(`/${path}`)),
  );
}
