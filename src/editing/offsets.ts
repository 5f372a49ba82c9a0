export const startOfLine = (text: string, offset: number): number =>
  offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;

/** Returns the offset of the line's `\n`, or the end of the text. */
export function endOfLine(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end < 0 ? text.length : end;
}

/** Returns the 1-based number of the line that contains an offset. */
export const lineNumberAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

/** Returns the indentation before `offset`, or undefined if anything else precedes it on its line. */
export function indentAt(text: string, offset: number): string | undefined {
  let start = offset;
  while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
  return start === 0 || text[start - 1] === '\n' ? text.slice(start, offset) : undefined;
}
