/** Helpers for building regular expressions and for running them at an offset. */

export const raw = String.raw;

export const anyOf = (...choices: string[]): string => `(?:${choices.join('|')})`;

export const optional = (piece: string): string => `(?:${piece})?`;

/**
 * Builds `set{count,}` with a `*`. V8 keeps a backtracking entry per character for `{n,}`, which overflows on huge
 * runs, but none for `*`.
 */
export const atLeast = (count: number, set: string): string => `${set}{${count}}${set}*`;

export const listOf = (words: string): string[] => words.trim().split(/\s+/);

export const setOf = (words: string): ReadonlySet<string> => new Set(listOf(words));

export const BLANKS = raw`[ \t]{0,40}`;
export const SOME_BLANKS = raw`[ \t]{1,40}`;
/** Matches a quote, with the backslashes that up to three layers of JSON put before it. */
export const QUOTE = raw`\\{0,7}["'\x60]`;
export const ESCAPED_LINE_BREAK = raw`\\{1,4}[nr]`;
export const LINE_BREAK = anyOf(raw`\r?\n`, raw`(?:\\{1,4}r)?\\{1,4}n`);
/** The `n` of an escaped line break and the digits of a percent escape are not part of the word after them. */
export const ESCAPE_CODE = anyOf(raw`\\[nrt]`, '%[0-9A-Fa-f]{2}', raw`\\u00[0-9A-Fa-f]{2}`);
export const WORD_START = anyOf('(?<![A-Za-z0-9])', `(?<=${ESCAPE_CODE})`);

export const sticky = (source: string, flags = ''): RegExp => new RegExp(source, `y${flags}`);

/** Builds a sticky expression that tests the text just before an offset. */
export const behind = (source: string, flags = ''): RegExp => sticky(`(?<=${source})`, flags);

export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

export function isAt(pattern: RegExp, text: string, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(text);
}

/** Returns the end of a sticky expression's match at `at`, or `at` if it does not match. */
export const skip = (pattern: RegExp, text: string, at: number): number =>
  isAt(pattern, text, at) ? pattern.lastIndex : at;

/** Visits each match of a global expression. The visitor may return a later offset to continue from. */
export function eachMatch(pattern: RegExp, text: string, visit: (match: RegExpExecArray) => unknown): void {
  let match = matchAt(pattern, text, 0);
  while (match) {
    const end = pattern.lastIndex;
    const resume = visit(match);
    match = matchAt(pattern, text, typeof resume === 'number' ? Math.max(resume, end) : end);
  }
}
