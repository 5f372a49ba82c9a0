import { DocketError, messageOf } from './errors.ts';

export interface JsonLine {
  line: number;
  value: unknown;
}

/** Blank lines are passed over. The error gives the line but never its text, which may hold a secret. */
export function parseJsonLines(text: string, name: string): JsonLine[] {
  return text.split('\n').flatMap((json, index) => {
    if (json.trim() === '') return [];
    const value = parseJsonOrNothing(json);
    if (value === undefined)
      throw new DocketError('invalid_input', `Invalid ${name}, line ${index + 1}: it is not JSON`);
    return { line: index + 1, value };
  });
}

/** The one value that a text holds, or undefined if it may be JSON Lines. A fault in indented JSON gets its own line. */
export const parseWholeJson = (text: string, name: string): unknown =>
  /^\s*[[{]\s*\n/.test(text) ? parseJson(text, name) : parseJsonOrNothing(text);

export function parseJsonOrNothing(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Of the parser's message only the position is kept, since the rest may quote a secret. */
export function parseJson(text: string, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const [, position] = /in JSON at position (\d+)/.exec(messageOf(error)) ?? [];
    const line = position ? `, line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new DocketError('invalid_input', `Invalid ${name}${line}: it is not JSON`);
  }
}
