/** Iterates over lines, including those of a text inside a JSON string. */
import { LINE_BREAK, matchAt, sticky } from './patterns.ts';
import type { TextRange } from './types.ts';

const BREAK = sticky(LINE_BREAK);
const MAX_LINE_LENGTH = 16_384;

/**
 * Finds the end of a line. `depth` is the number of backslashes in an escaped line break, or 0 for real line breaks.
 */
function endOfLine(text: string, start: number, depth: number): number {
  const limit = Math.min(text.length, start + MAX_LINE_LENGTH);
  let backslashes = 0;
  for (let at = start; at < limit; at++) {
    const character = text[at];
    if (character === '\n' || character === '\r') return at;
    if (depth > 0) {
      if ((character === 'n' || character === 'r') && backslashes % (2 * depth) === depth) return at - depth;
      if (character === '"' && backslashes < 2 * depth - 1) return at - backslashes;
      backslashes = character === '\\' ? backslashes + 1 : 0;
    }
  }
  return limit;
}

/** Yields the lines after the line break at `at`, for as long as the breaks are escaped in the same way as that one. */
export function* linesAfter(text: string, at: number): Generator<TextRange> {
  const depthOf = (lineBreak: string): number => /(\\+)n$/.exec(lineBreak)?.[1]?.length ?? 0;
  let lineBreak = matchAt(BREAK, text, at)?.[0];
  const depth = depthOf(lineBreak ?? '');
  for (let end = at; lineBreak && depthOf(lineBreak) === depth; lineBreak = matchAt(BREAK, text, end)?.[0]) {
    const start = end + lineBreak.length;
    end = endOfLine(text, start, depth);
    yield { start, end };
  }
}
