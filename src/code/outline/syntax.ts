import type { Span } from '../languages/language.ts';
import type { SymbolKind } from './symbol.ts';

/** What one parse learns of a file. It holds only offsets, so it can be stored without storing a word of the text. */
export interface FileSyntax {
  /** Each comes after the declaration that holds it. */
  declarations: Declaration[];
  /** In the order of the text, outer ones first. The first is the whole file. */
  scopes: Scope[];
  /** Comments and literal text, in order and not overlapping. */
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
  /** The offset at which its signature ends. */
  headEnd: number;
  type: Span | undefined;
  value: Span | undefined;
  bases: Span[];
  /** The index of the scope in which its name is declared. */
  scope: number;
  isMinor: boolean;
  isPrototype: boolean;
}

export interface Scope extends Span {
  /** The index of the scope around it, or -1 for the file. */
  parent: number;
  /** The index of the declaration whose body it is, or -1. */
  owner: number;
  /** The scope's names are members, which are reached through a receiver. */
  holdsMembers: boolean;
}

export const isSymbol = ({ kind }: { kind: string }): boolean => kind !== 'local' && kind !== 'parameter';

/** The index of the last item that starts at or before `offset`, or -1. The items must be in order. */
export function lastStartingBy(count: number, startOf: (index: number) => number | undefined, offset: number): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((startOf(middle) ?? 0) <= offset) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
