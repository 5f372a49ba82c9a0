/** Reads the scalars on the lines below a YAML key. */
import { linesAfter } from './lines.ts';
import { type Literal, literalAt, readBlock, readQuoted } from './literals.ts';
import { anyOf, BLANKS, behind, LINE_BREAK, matchAt, optional, QUOTE, raw, sticky } from './patterns.ts';
import type { TextRange } from './types.ts';

/** A value in a collection. Items of a list have no key. */
export interface CollectionMember {
  key: string | undefined;
  value: Literal;
  /** Whether the value belongs to a nested collection. */
  isNested: boolean;
}

export interface ParsedCollection {
  members: CollectionMember[];
  end: number;
}

const MARGIN = behind(raw`(?:^|[\r\n\ufeff]|\\n|: ?\\{0,3}")( {0,80}(?:- {1,4})?)${optional(QUOTE)}`);
const COMMENT = raw`#(?:[^\r\n\\]|\\(?![\\nr])){0,200}`;
const NO_VALUE = sticky(raw`${optional(QUOTE)}:${BLANKS}(?:&\w{1,40}${BLANKS})?${optional(COMMENT)}(?=${LINE_BREAK})`);
const KEY = anyOf(raw`${QUOTE}([^"'\\\n]{1,200})${QUOTE}`, raw`([\w.@/-]{1,200})`);
const ENTRY = new RegExp(raw`^( *)(- +)?(?:${KEY}:(?: +|$))?(?:!!\w+ +|&\w+ +)?`);
/** The maximum number of consecutive blank and comment lines inside a collection. */
const MAX_GAP_LINES = 100;
const NOT_PLAIN = /^[#*!&[{|>"'\\]/;

function readScalar(text: string, { start, end }: TextRange): Literal | undefined {
  const rest = text.slice(start, end);
  if (NOT_PLAIN.test(rest)) return readQuoted(text, start) ?? readBlock(text, start);
  const comment = rest.indexOf(' #');
  const plain = (comment < 0 ? rest : rest.slice(0, comment)).trimEnd();
  return plain === '' ? undefined : literalAt(start, plain);
}

interface ChildLine {
  indent: number;
  isItem: boolean;
  key: string | undefined;
  rest: TextRange;
}

/**
 * Yields the lines nested under a key, if the key starts its line and has no value on it. A list may have the same
 * indentation as its key.
 */
function* linesBelow(text: string, key: TextRange): Generator<ChildLine> {
  const noValue = matchAt(NO_VALUE, text, key.end)?.[0];
  const margin = noValue && matchAt(MARGIN, text, key.start)?.[1];
  if (!noValue || margin === undefined) return;
  let gap = 0;
  for (const { start, end } of linesAfter(text, key.end + noValue.length)) {
    const [lead = '', { length: indent } = '', dash, quotedKey, plainKey] = ENTRY.exec(text.slice(start, end)) ?? [];
    gap = start + indent === end || text[start + indent] === '#' ? gap + 1 : 0;
    if (gap > MAX_GAP_LINES) return;
    if (gap > 0) continue;
    if (indent < margin.length || (indent === margin.length && !dash)) return;
    yield { indent, isItem: dash !== undefined, key: quotedKey ?? plainKey, rest: { start: start + lead.length, end } };
  }
}

/** Finds the value on the line after a key, unless that line starts a mapping or a list. */
export function findValueBelow(text: string, key: TextRange): TextRange | undefined {
  const [first] = linesBelow(text, key);
  return first && !first.isItem && first.key === undefined ? first.rest : undefined;
}

export function readYamlMembers(text: string, parent: TextRange): ParsedCollection {
  const members: CollectionMember[] = [];
  let firstIndent: number | undefined;
  let readUntil = 0;
  let end = parent.end;
  for (const { indent, isItem, key, rest } of linesBelow(text, parent)) {
    const isEntry = isItem || key !== undefined;
    if (firstIndent === undefined && !isEntry) break;
    firstIndent ??= indent;
    end = rest.end;
    const value = isEntry && rest.start >= readUntil ? readScalar(text, rest) : undefined;
    if (!value) continue;
    members.push({ key, value, isNested: indent > firstIndent || (isItem && key !== undefined) });
    readUntil = value.end;
  }
  return { members, end };
}
