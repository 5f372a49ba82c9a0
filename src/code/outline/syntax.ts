import type { Span } from '../languages/language.ts';
import type { SymbolKind } from './symbol.ts';

/** The result of parsing a file. It holds only offsets, so caching it stores none of the file's text. */
export interface FileSyntax {
  /** All declarations. Each comes after the declaration that encloses it. */
  declarations: Declaration[];
  /** All scopes in text order, outer ones first. The first scope is the whole file. */
  scopes: Scope[];
  /** The spans of comments and string literals, in order and not overlapping. */
  prose: Span[];
  /** The offsets of keys and argument labels. */
  keys: number[];
  imports: Span[];
}

/** A symbol, a local variable or a parameter. `Declared` in languages/language.ts describes the shared properties. */
export interface Declaration extends Span {
  kind: SymbolKind | 'local' | 'parameter';
  name: Span;
  qualifiers: Span[];
  /** The offset at which the signature ends. */
  headEnd: number;
  type: Span | undefined;
  value: Span | undefined;
  bases: Span[];
  /** The index of the scope in which the name is declared. */
  scope: number;
  isMinor: boolean;
  isPrototype: boolean;
}

/** A range of a file in which declared names are visible. */
export interface Scope extends Span {
  /** The index of the enclosing scope, or -1 for the file. */
  parent: number;
  /** The index of the declaration whose body this scope is, or -1. */
  owner: number;
  /** The scope's names are members, which are reached through a receiver. */
  holdsMembers: boolean;
}

export const isSymbol = ({ kind }: { kind: string }): boolean => kind !== 'local' && kind !== 'parameter';

/** Finds by binary search the index of the last item that starts at or before `offset`, or -1 if there is none. */
export function lastStartingBy(count: number, startOf: (index: number) => number | undefined, offset: number): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((startOf(middle) ?? 0) <= offset) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
