import { hash } from 'node:crypto';
import type { Span } from '../languages/language.ts';
import { SYMBOL_KINDS } from './symbol.ts';
import type { Declaration, FileSyntax, Scope } from './syntax.ts';

// Raise this when a grammar, a language's syntax rules or the layout below changes. Older records are then ignored.
const FORMAT = 1;
const KINDS = [...SYMBOL_KINDS, 'local', 'parameter'] as const;
const DIGEST_BYTES = 16;

const digestOf = (text: string): Buffer => hash('sha256', `${FORMAT} ${text}`, 'buffer').subarray(0, DIGEST_BYTES);

/**
 * Encodes a parse for the cache, as a digest of the text followed by 32-bit integers. If the parser gave up, the record
 * has only the digest.
 */
export function encodeSyntax(text: string, syntax: FileSyntax | undefined): Buffer {
  const numbers: number[] = [];
  const span = (value: Span | undefined) => numbers.push(value?.startIndex ?? -1, value?.endIndex ?? -1);
  const list = <Item>(items: readonly Item[], write: (item: Item) => void) => {
    numbers.push(items.length);
    for (const item of items) write(item);
  };
  if (syntax) {
    list(syntax.declarations, (declaration) => {
      const { kind, name, qualifiers, headEnd, type, value, bases, scope, isMinor, isPrototype } = declaration;
      span(declaration);
      numbers.push(KINDS.indexOf(kind), headEnd, scope, Number(isMinor), Number(isPrototype));
      for (const part of [name, type, value]) span(part);
      for (const spans of [qualifiers, bases]) list(spans, span);
    });
    list(syntax.scopes, (scope) => {
      span(scope);
      numbers.push(scope.parent, scope.owner, Number(scope.holdsMembers));
    });
    list(syntax.prose, span);
    list(syntax.keys, (key) => numbers.push(key));
    list(syntax.imports, span);
  }
  return Buffer.concat([digestOf(text), new Uint8Array(new Int32Array(numbers).buffer)]);
}

/** Whether the record was made from this text, by this version of the rules. */
export const isRecordOf = (text: string, record: Buffer): boolean =>
  digestOf(text).equals(record.subarray(0, DIGEST_BYTES));

export function decodeSyntax(record: Buffer): FileSyntax | undefined {
  // Int32Array needs aligned memory, which a buffer from the database may not be, so the bytes are copied.
  const numbers = new Int32Array(new Uint8Array(record.subarray(DIGEST_BYTES)).buffer);
  if (numbers.length === 0) return undefined;
  let position = 0;
  const next = (): number => numbers[position++] ?? 0;
  const span = (): Span => ({ startIndex: next(), endIndex: next() });
  const optionalSpan = (): Span | undefined => {
    const read = span();
    return read.startIndex < 0 ? undefined : read;
  };
  const list = <Item>(read: () => Item): Item[] => {
    const items: Item[] = [];
    for (let count = next(); count > 0; count--) items.push(read());
    return items;
  };
  const declaration = (): Declaration => ({
    startIndex: next(),
    endIndex: next(),
    kind: KINDS[next()] ?? 'local',
    headEnd: next(),
    scope: next(),
    isMinor: next() === 1,
    isPrototype: next() === 1,
    name: span(),
    type: optionalSpan(),
    value: optionalSpan(),
    qualifiers: list(span),
    bases: list(span),
  });
  const scope = (): Scope => ({
    startIndex: next(),
    endIndex: next(),
    parent: next(),
    owner: next(),
    holdsMembers: next() === 1,
  });
  return {
    declarations: list(declaration),
    scopes: list(scope),
    prose: list(span),
    keys: list(next),
    imports: list(span),
  };
}
