/** Reads a value at an offset: a quoted string, a bare word or a YAML block. */
import { anyOf, BLANKS, ESCAPED_LINE_BREAK, matchAt, QUOTE, raw, skip, sticky } from './patterns.ts';
import type { Detection, TextRange } from './types.ts';

export interface Literal extends TextRange {
  /** The value without escapes. */
  text: string;
}

export const detectionOf = (kind: string, { start, end, text }: Literal): Detection => ({
  kind,
  start,
  end,
  secret: text,
});

const OPENING_QUOTE = sticky(anyOf('"""', "'''", QUOTE, '[“‘«]', '&quot;'));
const CLOSING_QUOTES: Record<string, string> = { '“': '”', '‘': '’', '«': '»' };
const MAX_STRING_LENGTH = 16_384;
const ESCAPE = /\\(?:u([0-9a-fA-F]{4})|(["'\\/]))/g;

function unescaped(text: string, layers: number): string {
  if (layers === 0 || !text.includes('\\')) return text;
  const peel = (_: string, code: string | undefined, plain: string): string =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : plain;
  return unescaped(text.replace(ESCAPE, peel), layers - 1);
}

export function percentDecoded(text: string): string {
  try {
    return text.includes('%') ? decodeURIComponent(text) : text;
  } catch {
    return text;
  }
}

/**
 * Reads the string that opens at `at`, or the rest of one that began with the quote `opened`. Each layer of JSON
 * doubles the backslashes and adds one before a quote, so their number distinguishes a closing quote from an escaped
 * one.
 */
export function readQuoted(text: string, at: number, opened?: string): Literal | undefined {
  const opening = opened ?? matchAt(OPENING_QUOTE, text, at)?.[0];
  if (!opening) return undefined;
  const start = opened ? at : at + opening.length;
  const depth = opening.lastIndexOf('\\') + 1;
  const quote = opening.slice(depth);
  const closing = CLOSING_QUOTES[quote] ?? quote;
  const mayBreakLines = quote.length === 3;
  const limit = Math.min(text.length, start + MAX_STRING_LENGTH);
  let backslashes = 0;
  for (let index = start; index < limit; index++) {
    const character = text[index];
    if (character === closing[0] && text.startsWith(closing, index)) {
      if (backslashes < depth) return undefined;
      if (backslashes % (2 * depth + 2) === depth) {
        if (closing !== "'" || text[index + 1] !== "'" || index === start) {
          const end = index - depth;
          return { start, end, text: unescaped(text.slice(start, end), Math.ceil(Math.log2(depth + 1)) + 1) };
        }
        index++; // SQL and YAML double a quote to escape it.
      }
    } else if ((character === '\n' && !mayBreakLines) || (character === quote && quote !== closing)) return undefined;
    backslashes = character === '\\' ? backslashes + 1 : 0;
  }
  return undefined;
}

/**
 * Only this many characters of a bare value are read to judge it, which keeps the scan of a line with a million
 * assignments linear.
 */
const MAX_WORD_LENGTH = 200;

const INNER_QUOTE = raw`["'\x60](?=[A-Za-z0-9])`;
const INNER_BACKSLASH = raw`\\(?![\\nrt"'\s])`;
const WORD_CHARACTER = raw`[^\s"'\x60\\<]`;
const WORD = sticky(
  `${anyOf(WORD_CHARACTER, '<(?!/|br)', INNER_BACKSLASH, `(?<=[A-Za-z0-9])${INNER_QUOTE}`)}{1,${MAX_WORD_LENGTH}}`,
);
const REST_OF_WORD = sticky(`${WORD_CHARACTER}*`);

export const literalAt = (start: number, text: string): Literal => ({ start, end: start + text.length, text });

export function readWord(text: string, start: number): Literal | undefined {
  const word = matchAt(WORD, text, start)?.[0];
  return word === undefined ? undefined : literalAt(start, word);
}

/** Extends a word that was cut off at `MAX_WORD_LENGTH` to its real end. */
export function extendToWholeWord(text: string, word: Literal): Literal {
  if (word.end - word.start !== MAX_WORD_LENGTH) return word;
  return literalAt(word.start, text.slice(word.start, skip(REST_OF_WORD, text, word.end)));
}

const BREAK = anyOf(raw`\r?\n`, `(?:${ESCAPED_LINE_BREAK}){1,2}`);
const BLOCK_START = sticky(raw`[|>][+-]?\d?[+-]?${BLANKS}(?=${BREAK}([ \t]{1,80}))`);
const BLOCK_LINE = sticky(raw`${BREAK}([ \t]{1,80})(\S(?:[^\r\n\\]|\\(?![\\nr"])){0,4000})`);
const MAX_BLOCK_LINES = 200;

/** Reads a YAML block scalar: the lines after `|` or `>` that are indented at least as far as the first. */
export function readBlock(text: string, at: number): Literal | undefined {
  const [indicator, indent] = matchAt(BLOCK_START, text, at) ?? [];
  if (!indicator || !indent) return undefined;
  const lines: Literal[] = [];
  for (let end = at + indicator.length; lines.length < MAX_BLOCK_LINES; ) {
    const [whole, ownIndent = '', line = ''] = matchAt(BLOCK_LINE, text, end) ?? [];
    if (!whole || ownIndent.length < indent.length || /[|>][+-]?$/.test(line)) break;
    end += whole.length;
    lines.push(literalAt(end - line.length, line.trimEnd()));
  }
  const [first, last] = [lines[0], lines.at(-1)];
  return first && last && { start: first.start, end: last.end, text: lines.map((line) => line.text).join('') };
}
