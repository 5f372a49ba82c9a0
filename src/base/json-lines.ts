import { DocketError, messageOf } from './errors.ts';

export interface JsonLine {
  line: number;
  value: unknown;
}

/** Parses JSON Lines and skips blank lines. An error names the line but never quotes it, as it may hold a secret. */
export function parseJsonLines(text: string, name: string): JsonLine[] {
  return text.split('\n').flatMap((json, index) => {
    if (json.trim() === '') return [];
    const value = tryParseJson(json);
    if (value === undefined)
      throw new DocketError('invalid_input', `Invalid ${name}, line ${index + 1}: it is not JSON`);
    return { line: index + 1, value };
  });
}

/**
 * Parses a text that is one JSON value, or returns undefined if it may be JSON Lines. A text that opens like indented
 * JSON cannot be JSON Lines, so a syntax error in it is thrown with its line number.
 */
export const parseWholeJson = (text: string, name: string): unknown =>
  /^\s*[[{]\s*\n/.test(text) ? parseJson(text, name) : tryParseJson(text);

export function tryParseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Parses JSON, or throws an error with the line number. The parser's message is left out, as it may quote a secret. */
export function parseJson(text: string, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const [, position] = /in JSON at position (\d+)/.exec(messageOf(error)) ?? [];
    const line = position ? `, line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new DocketError('invalid_input', `Invalid ${name}${line}: it is not JSON`);
  }
}
