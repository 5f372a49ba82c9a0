import type { CodeSymbol } from '../outline/symbol.ts';
import type { SourceFile } from '../source-file.ts';

/** A symbol, with the file that defines it. */
export interface Definition {
  file: SourceFile;
  symbol: CodeSymbol;
}

/** A definition that a range of lines uses. */
export interface Use extends Definition {
  relation: 'call' | 'type';
  /** True if the name was resolved through scopes, imports and declared types. False if only the name matches. */
  certain: boolean;
  /** The line where the definition is first used. */
  line: number;
}

/** A line that refers to a definition. */
export interface Reference {
  file: SourceFile;
  line: number;
  relation: 'call' | 'type' | 'import' | 'override' | 'other';
  /** True if the name was resolved through scopes, imports and declared types. False if only the name matches. */
  certain: boolean;
  /** The reference resolves to a member of a base type or interface, which the definition may override. */
  throughBase: boolean;
  enclosing: CodeSymbol | undefined;
}
