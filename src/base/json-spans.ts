import { DocketError } from './errors.ts';

/** A JSON value with its offsets in the text, so that it can be replaced without changing any other byte. */
export interface JsonNode {
  start: number;
  end: number;
  /** The decoded value, if the node is a string. */
  text?: string;
  /** An object's members in their original order. Repeated keys are kept, although `JSON.parse` would drop them. */
  members?: { key: JsonNode & { text: string }; value: JsonNode }[];
  items?: JsonNode[];
}

/** A replacement of the characters from `start` up to `end` with `text`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

const MAX_DEPTH = 200;

function isEscaped(json: string, at: number): boolean {
  let start = at;
  while (json[start - 1] === '\\') start--;
  return (at - start) % 2 === 1;
}

/**
 * Parses valid JSON into nodes with offsets. The gateway does this for requests and streamed events, where the
 * `parseTree` of jsonc-parser takes about three times as long.
 */
export function parseSpans(json: string): JsonNode {
  let at = 0;
  const skip = (characters: string) => {
    while (at < json.length && characters.includes(json.charAt(at))) at++;
  };
  const string = (): JsonNode & { text: string } => {
    const start = at;
    do at = json.indexOf('"', at + 1);
    while (isEscaped(json, at));
    const quoted = json.slice(start, ++at);
    return { start, end: at, text: quoted.includes('\\') ? JSON.parse(quoted) : quoted.slice(1, -1) };
  };
  const value = (depth: number): JsonNode => {
    if (depth > MAX_DEPTH) throw new DocketError('invalid_input', `The JSON is nested deeper than ${MAX_DEPTH} levels`);
    skip(' \t\r\n:');
    const [start, opening] = [at, json[at]];
    if (opening === '"') return string();
    if (opening !== '{' && opening !== '[') {
      while (at < json.length && !' \t\r\n,]}'.includes(json.charAt(at))) at++;
      return { start, end: at };
    }
    const node: JsonNode = opening === '{' ? { start, end: 0, members: [] } : { start, end: 0, items: [] };
    at++;
    for (skip(' \t\r\n,'); json[at] !== '}' && json[at] !== ']'; skip(' \t\r\n,')) {
      node.members?.push({ key: string(), value: value(depth + 1) });
      node.items?.push(value(depth + 1));
    }
    node.end = ++at;
    return node;
  };
  return value(0);
}

export const memberOf = (node: JsonNode | undefined, key: string | number): JsonNode | undefined =>
  typeof key === 'number' ? node?.items?.[key] : node?.members?.findLast((member) => member.key.text === key)?.value;

/** Returns all string values under a node. Keys are not included. */
export const stringsIn = (node: JsonNode): JsonNode[] =>
  node.text === undefined ? (node.items ?? node.members?.map(({ value }) => value) ?? []).flatMap(stringsIn) : [node];

/**
 * Returns the splice that sets a string node to `text`. An unchanged string gets none, so it keeps its original
 * escapes.
 */
export const replaceString = ({ start, end, text: old }: JsonNode, text: string): Splice[] =>
  text === old ? [] : [{ start, end, text: JSON.stringify(text) }];

/** Applies splices that do not overlap to a text. */
export function applySplices(text: string, splices: readonly Splice[]): string {
  let [result, done] = ['', 0];
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(done, splice.start) + splice.text;
    done = splice.end;
  }
  return result + text.slice(done);
}
