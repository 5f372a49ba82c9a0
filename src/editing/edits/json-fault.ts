import { createRequire } from 'node:module';
import type * as Jsonc from 'jsonc-parser';
import { once, tryParseJson } from '../../base/index.ts';

const jsonc = once((): typeof Jsonc => createRequire(import.meta.url)('jsonc-parser'));

/**
 * Returns the offset of the first syntax error in a JSON text, or undefined if there is none. `isLenient` allows comments
 * and trailing commas. `JSON.parse` is not enough, because it allows neither and often reports no position.
 */
export function jsonFault(text: string, isLenient: boolean): number | undefined {
  if (tryParseJson(text) !== undefined) return undefined;
  const offsets: number[] = [];
  const options = { disallowComments: !isLenient, allowTrailingComma: isLenient };
  try {
    jsonc().visit(text, { onError: (_code, offset) => offsets.push(offset) }, options);
  } catch (error) {
    // A stack overflow counts as an error at the start. The parser is recursive, and overflows on thousands of levels
    // of nesting.
    if (!(error instanceof RangeError)) throw error;
    offsets.push(0);
  }
  return offsets[0] === undefined ? undefined : Math.min(offsets[0], text.trimEnd().length);
}
