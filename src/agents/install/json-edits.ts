// jsonc-parser's `modify` reformats the lines around an edit, and drops or moves nearby comments. These functions use
// its syntax tree instead, and change only the member and one comma.
import { isDeepStrictEqual } from 'node:util';
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser/lib/esm/main.js';
import { DocketError } from '../../base/index.ts';

export type JsonPath = readonly (string | number)[];

const EMPTY = '{}\n';

const invalid = (why: string): DocketError => new DocketError('invalid_input', why);

function parse(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [fault] = errors;
  if (fault) {
    const what = printParseErrorCode(fault.error).replace(/\B[A-Z]/g, ' $&');
    throw invalid(
      `it is not valid JSON (line ${text.slice(0, fault.offset).split('\n').length}: ${what.toLowerCase()})`,
    );
  }
  if (root?.type !== 'object') throw invalid('it does not hold a JSON object');
  return root;
}

/** Finds the node at a path. A duplicate key is refused, because an edit to the first would be hidden by the second. */
function nodeAt(text: string, path: JsonPath): Node | undefined {
  let node: Node | undefined = parse(text);
  for (const [depth, step] of path.entries()) {
    if (!node) break;
    if (typeof step === 'string') {
      if (node.type !== 'object') throw invalid(`its "${path.slice(0, depth).join('.')}" is not an object`);
      const twins = node.children?.filter(({ children }) => children?.[0]?.value === step) ?? [];
      if (twins.length > 1) throw invalid(`it has the key "${path.slice(0, depth + 1).join('.')}" twice`);
    }
    node = findNodeAtLocation(node, [step]);
  }
  return node;
}

export function valueAt(text: string, path: JsonPath): unknown {
  const node = text.trim() ? nodeAt(text, path) : undefined;
  // The value is cloned, because jsonc-parser's objects have no prototype and so would not equal object literals.
  return node && structuredClone(getNodeValue(node));
}

export function setValue(given: string, path: readonly string[], value: unknown): string {
  const text = given.trim() ? given : EMPTY;
  const node = nodeAt(text, path);
  if (node) {
    if (isDeepStrictEqual(valueAt(text, path), value)) return text;
    return text.slice(0, node.offset) + serialize(value, text, indentAt(text, node.offset)) + text.slice(endOf(node));
  }
  const [above, key = ''] = [path.slice(0, -1), path.at(-1)];
  const parent = nodeAt(text, above);
  return parent ? addMember(text, parent, `${JSON.stringify(key)}: `, value) : setValue(text, above, { [key]: value });
}

export function appendItem(text: string, path: readonly string[], item: unknown): string {
  const list = text.trim() ? nodeAt(text, path) : undefined;
  if (!list) return setValue(text, path, [item]);
  if (list.type !== 'array') throw invalid(`its "${path.join('.')}" is not a list`);
  return addMember(text, list, '', item);
}

/** Removes a value, and each container that this leaves empty. Returns an empty string if nothing is left. */
export function removeValue(text: string, path: JsonPath): string {
  if (path.length === 0) return /^\s*\{\s*\}\s*$/.test(text) ? '' : text;
  const node = text.trim() ? nodeAt(text, path) : undefined;
  if (!node) return text;
  const rest = withoutMember(text, node.parent?.type === 'property' ? node.parent : node);
  const parent = nodeAt(rest, path.slice(0, -1));
  const isEmpty = parent && rest.slice(parent.offset + 1, endOf(parent) - 1).trim() === '';
  return isEmpty ? removeValue(rest, path.slice(0, -1)) : rest;
}

const endOf = (node: Node): number => node.offset + node.length;

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';

const indentUnitOf = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';

const serialize = (value: unknown, text: string, indent: string): string =>
  JSON.stringify(value, null, indentUnitOf(text)).replaceAll('\n', `\n${indent}`);

/** Returns the offset of the comma that follows a member, skipping comments. */
function commaAfter(text: string, member: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(member));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function addMember(text: string, container: Node, label: string, value: unknown): string {
  const outer = indentAt(text, container.offset);
  const inner = outer + indentUnitOf(text);
  const last = container.children?.at(-1);
  const head = text.slice(0, endOf(container) - 1).trimEnd();
  const tail = text.slice(head.length);
  const member = `\n${inner}${label}${serialize(value, text, inner)}`;
  if (!last) return head + member + (/^[ \t]*\n/.test(tail) ? tail : `\n${outer}${tail.trimStart()}`);
  if (commaAfter(text, last) !== undefined) return `${head}${member},${tail}`;
  return `${head.slice(0, endOf(last))},${head.slice(endOf(last))}${member}${tail}`;
}

function withoutMember(text: string, member: Node): string {
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const comma = commaAfter(text, member) ?? (previous && commaAfter(text, previous));
  let [head, tail] = [text.slice(0, member.offset), text.slice(endOf(member))];
  const cut = (part: string, at: number) => part.slice(0, at) + part.slice(at + 1);
  if (comma !== undefined && comma < member.offset) head = cut(head, comma);
  else if (comma !== undefined) tail = cut(tail, comma - endOf(member));
  // The line break before the member must stay if it ends a comment that would otherwise swallow what follows.
  return (endsInLineComment(head) && !/^[ \t]*\n/.test(tail) ? head : head.trimEnd()) + tail;
}

function endsInLineComment(json: string): boolean {
  const text = json.trimEnd();
  const scanner = createScanner(text);
  while (scanner.getPosition() < text.length) scanner.scan();
  return text.startsWith('//', scanner.getTokenOffset());
}
