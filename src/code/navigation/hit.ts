import type { CodeSymbol, LineRange } from '../outline/symbol.ts';
import type { SourceFile } from '../source-file.ts';

/** A search hit before its text is masked. */
export interface CodeHit extends LineRange {
  file: SourceFile;
  symbol: CodeSymbol | undefined;
  /** The line that matches best. */
  line: number;
  /** The word of that line that must stay visible if the line is truncated. */
  word: string;
}

/** Finds the line of a signature that contains the symbol's name, which may be below decorators and annotations. */
export function lineOfName({ lines }: SourceFile, { name, signature }: CodeSymbol): number {
  const at = lines.slice(signature.start - 1, signature.end).findIndex((line) => line.includes(name));
  return signature.start + Math.max(at, 0);
}
