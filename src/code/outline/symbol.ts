/** A range of lines. Lines count from 1, and the end is included. */
export interface LineRange {
  start: number;
  end: number;
}

/** The kinds of symbol that define a type. */
export const TYPE_KINDS = ['class', 'struct', 'interface', 'enum', 'type'] as const;
/** The kinds of symbol that can be called. */
export const CALLABLE_KINDS = ['function', 'method', 'constructor', 'macro'] as const;
/**
 * Every kind of symbol. An `extension` adds members to a type, as Rust's `impl` does. `block` is an HCL block, and
 * `cell` is a notebook cell.
 */
export const SYMBOL_KINDS = [
  ...TYPE_KINDS,
  ...CALLABLE_KINDS,
  ...(['field', 'property', 'constant', 'module', 'extension', 'block', 'section', 'cell'] as const),
];

export type SymbolKind = (typeof SYMBOL_KINDS)[number];

/** A definition, a Markdown section or a notebook cell. Its range includes the comments and decorators above it. */
export interface CodeSymbol extends LineRange {
  name: string;
  /** The name prefixed with those of the enclosing symbols, as in `Client.send`. */
  qualifiedName: string;
  kind: SymbolKind;
  signature: LineRange;
  parent: CodeSymbol | undefined;
  /** Set for fields and other one-line definitions. They can be targets, but chunks are not cut at them. */
  isMinor?: boolean;
  /** The symbol only declares something that is defined elsewhere, as a line in a C header does. */
  isPrototype?: boolean;
}

export const isType = (kind: string): boolean => TYPE_KINDS.some((known) => known === kind);

export const isCallable = (kind: string): boolean => CALLABLE_KINDS.some((known) => known === kind);

export const lengthOf = ({ start, end }: LineRange): number => end - start + 1;

export const containsLine = ({ start, end }: LineRange, line: number): boolean => start <= line && line <= end;

/**
 * Finds the smallest symbol around a line. Fields are skipped, because a field means little without its type. The
 * symbols must be in order of start, outer ones first.
 */
export const innermostAt = (symbols: readonly CodeSymbol[], line: number): CodeSymbol | undefined =>
  symbols.findLast((symbol) => containsLine(symbol, line) && symbol.kind !== 'field');
