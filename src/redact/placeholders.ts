import { KIND_SHAPE } from './kinds.ts';
import { raw } from './patterns.ts';
import type { Finding, TextRange } from './types.ts';

export const FINGERPRINT_LENGTH = 12;

/**
 * The character that detectors see in place of a placeholder, so that they never read its words as a name or a value.
 */
export const BLANKED = '\x1a';

const OPENING = '[REDACTED:';
const PLACEHOLDER = new RegExp(raw`\[REDACTED:(${KIND_SHAPE})(?::([0-9a-f]{${FINGERPRINT_LENGTH}}))?\]`, 'g');

export function placeholderFor({ kind, fingerprint }: Pick<Finding, 'kind' | 'fingerprint'>): string {
  return fingerprint === undefined ? `${OPENING}${kind}]` : `${OPENING}${kind}:${fingerprint}]`;
}

/** Finds the placeholders in a text, with their offsets. */
export function findPlaceholders(text: string): Finding[] {
  if (!text.includes(OPENING)) return [];
  return Array.from(text.matchAll(PLACEHOLDER), ({ 0: whole, 1: kind = '', 2: fingerprint, index: start }) => ({
    kind,
    start,
    end: start + whole.length,
    ...(fingerprint === undefined ? {} : { fingerprint }),
  }));
}

export function replaceRanges<R extends TextRange>(
  text: string,
  ranges: readonly R[],
  by: (range: R) => string,
): string {
  let result = '';
  let at = 0;
  for (const range of ranges) {
    result += text.slice(at, range.start) + by(range);
    at = range.end;
  }
  return result + text.slice(at);
}

export const blankOut = (text: string, ranges: readonly TextRange[]): string =>
  replaceRanges(text, ranges, ({ start, end }) => BLANKED.repeat(end - start));

export const withoutBlanked = (text: string): string => (text.includes(BLANKED) ? text.replaceAll(BLANKED, '') : text);
