/** Finds the items of a call's arguments, a row of SQL values or a collection, whatever expressions they contain. */
import { readQuoted } from './literals.ts';
import { anyOf, ESCAPED_LINE_BREAK, QUOTE, raw, skip, sticky } from './patterns.ts';

export interface ArgumentList {
  /** The offset at which each item starts. */
  starts: number[];
  /** The offset after the closing bracket, or where reading stopped. */
  end: number;
}

const COMMENT = anyOf(raw`(?://|# |-- )(?:[^\n\\]|\\(?!n)){0,200}`, raw`/\*[^*]{0,200}\*/`);
const SPACE = sticky(`${anyOf(raw`\s`, ESCAPED_LINE_BREAK, raw`\\{1,4}t`, COMMENT)}{0,200}`);
const OPERANDS = sticky(raw`[^,()[\]{}"'\x60\\#/]{0,200}`);
const QUOTE_MARK = sticky(anyOf('"""', "'''", QUOTE));
/**
 * A longer item is not read to its end, so that unclosed brackets cost little. Strings do not count towards the limit.
 */
const MAX_ITEM_LENGTH = 300;
const MAX_DEPTH = 8;

export const skipQuote = (text: string, at: number): number => skip(QUOTE_MARK, text, at);

export const skipSpace = (text: string, at: number): number => skip(SPACE, text, at);

/** Returns the offset of the comma or bracket that ends the item at `start`. */
function endOfItem(text: string, start: number): number | undefined {
  let depth = 0;
  for (let at = start, limit = start + MAX_ITEM_LENGTH; at < Math.min(limit, text.length) && depth < MAX_DEPTH; ) {
    const character = text.charAt(at);
    const quoteLength = skipQuote(text, at) - at;
    if (quoteLength > 0) {
      const string = readQuoted(text, at);
      if (!string) return undefined;
      limit += string.end - string.start;
      at = string.end + quoteLength;
      continue;
    }
    if (depth === 0 && ',)]}'.includes(character)) return at;
    if ('([{'.includes(character)) depth++;
    else if (')]}'.includes(character)) depth--;
    at = skip(OPERANDS, text, Math.max(at + 1, skipSpace(text, at)));
  }
  return undefined;
}

/** Reads the items of a list. `at` is the offset just inside the opening bracket. */
export function readArgumentList(text: string, at: number, maxItems = Number.POSITIVE_INFINITY): ArgumentList {
  const starts: number[] = [];
  let end = at;
  while (starts.length < maxItems) {
    const start = skipSpace(text, end);
    starts.push(start);
    const separator = endOfItem(text, start);
    if (separator === undefined) return { starts, end: start };
    end = separator + 1;
    if (text[separator] !== ',') break;
  }
  return { starts, end };
}
