/** Lines count from 1, and the end is included. */
export interface LineRange {
  start: number;
  end: number;
}

/** A definition, a Markdown section or a notebook cell. Its range takes in the comments and decorators above it. */
export interface CodeSymbol extends LineRange {
  name: string;
  /** With the names of what holds it, as in `Client.send`. */
  qualifiedName: string;
  signature: LineRange;
  parent: CodeSymbol | undefined;
  /** A top-level name in Python or Go. These come in runs, so they can be targets but do not shape chunks. */
  isConstant?: boolean;
}

export interface Call {
  name: string;
  /** The name before it, as in `receiver.name()`. */
  receiver: string | undefined;
  line: number;
}

export const lengthOf = ({ start, end }: LineRange): number => end - start + 1;

export const holds = ({ start, end }: LineRange, line: number): boolean => start <= line && line <= end;

/** The smallest symbol around a line. Symbols are in the order of their start, outer ones first. */
export const innermostAt = (symbols: readonly CodeSymbol[], line: number): CodeSymbol | undefined =>
  symbols.findLast((symbol) => holds(symbol, line));
