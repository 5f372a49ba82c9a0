/** Finds secrets in the columns of CSV, TSV and Markdown tables whose heading is a secret's name. */
import { KIND } from './kinds.ts';
import { linesAfter } from './lines.ts';
import { detectionOf, type Literal, literalAt } from './literals.ts';
import { anyOf, behind, isAt, LINE_BREAK, matchAt, optional, QUOTE, raw, sticky } from './patterns.ts';
import { meaningOf, NAME_HINTS, type NameMeaning } from './secret-names.ts';
import { isLookupKey, isSecretValue, looksLikeCredential } from './secret-values.ts';
import type { Detection, DetectionGroup, TextRange } from './types.ts';

const DELIMITER = raw`[,;|\t]|\\{1,4}t`;
const ENDS_HEADING = sticky(raw`(?:${QUOTE}|\*\*)?(?: \(\w{1,20}\))? {0,80}${anyOf(DELIMITER, LINE_BREAK)}`);
const HEADER_CHARACTER = anyOf(raw`[^\r\n\\:={}<>]`, raw`\\{1,7}["t]`);
const HEADER_TAIL = sticky(`${HEADER_CHARACTER}{0,1000}(?=${LINE_BREAK})`);
const HEADER_HEAD = behind(raw`(?:^|[\r\n\ufeff]|\\n|: ?\\{0,3}"|= ?${QUOTE})(${HEADER_CHARACTER}{0,1000}?)`);
const FIRST_DELIMITER = new RegExp(DELIMITER);
const HEADING = /^[\p{L}#_][\p{L}\d_./#-]{0,40}(?: [\p{L}\d()]{1,20}){0,3}$/u;
const RULE = /^[ |:+-]*$/;
const ACCOUNT_HEADING = /user|login|mail|account|name|service|host|server|site|database/i;
const NAMES_SECRET = new RegExp(NAME_HINTS.join('|'), 'i');
const WRAPPING = new RegExp(raw`^(?:\*\*)?${optional(raw`\\{0,7}["\x60]`)}`);
const OPENS_QUOTE = sticky(raw` ?\\{0,7}"`);

/** Returns a cell's content without its padding, quotes and emphasis. */
function contentOf(text: string, start: number, end: number): Literal {
  const padded = text.slice(start, end);
  const cell = padded.trim();
  const at = start + padded.length - padded.trimStart().length;
  const mark = WRAPPING.exec(cell)?.[0] ?? '';
  const closing = mark.startsWith('**') ? `${mark.slice(2)}**` : mark;
  if (mark === '' || cell.length < 2 * mark.length || !cell.endsWith(closing)) return literalAt(at, cell);
  const content = literalAt(at + mark.length, cell.slice(mark.length, -mark.length));
  return { ...content, text: content.text.replaceAll(mark + mark, '"') };
}

function cellsOf(text: string, { start, end }: TextRange, delimiter: string): Literal[] {
  const cells: Literal[] = [];
  let from = start;
  let isQuoted = false;
  for (let at = start; at < end; at++) {
    if (text[at] === '"' && delimiter !== '|' && isAt(OPENS_QUOTE, text, from)) isQuoted = !isQuoted;
    if (isQuoted || !text.startsWith(delimiter, at) || (delimiter === '|' && text[at - 1] === '\\')) continue;
    cells.push(contentOf(text, from, at));
    from = at + delimiter.length;
  }
  cells.push(contentOf(text, from, end));
  return cells;
}

function headerAround(text: string, name: TextRange): TextRange | undefined {
  const tail = isAt(ENDS_HEADING, text, name.end) ? matchAt(HEADER_TAIL, text, name.end)?.[0] : undefined;
  const head = tail === undefined ? undefined : matchAt(HEADER_HEAD, text, name.start)?.[1];
  if (tail === undefined || head === undefined) return undefined;
  return { start: name.start - head.length, end: name.end + tail.length };
}

/**
 * Checks whether cells look like headings. Only the first may be empty, as above an index column, because a trailing
 * comma suggests a list in code.
 */
const areHeadings = (cells: readonly Literal[]): boolean =>
  cells.every(({ text }, index) => HEADING.test(text) || (index === 0 && text === ''));

function isSecretCell(cell: string, heading: string, meaning: NameMeaning, mayBeWord: boolean): boolean {
  const isPlausible = looksLikeCredential(cell) || (mayBeWord && /^\S+$/.test(cell));
  return isPlausible && isSecretValue(cell, meaning) && !isLookupKey(heading, cell);
}

/** Reads the table whose header contains `name`. The table ends at the first line that is not one of its rows. */
export function readTableSecrets(text: string, name: TextRange): DetectionGroup | undefined {
  const header = headerAround(text, name);
  if (!header) return undefined;
  const line = text.slice(header.start, header.end);
  const delimiter = line.includes('|') ? '|' : FIRST_DELIMITER.exec(line)?.[0];
  const isIndentedCode = delimiter?.match(/[\tt]/) && line.startsWith(delimiter);
  if (!delimiter || isIndentedCode) return undefined;
  const cells = cellsOf(text, header, delimiter);
  const [second] = linesAfter(text, header.end);
  const secondLine = second ? text.slice(second.start, second.end) : '';
  const isRuled = delimiter === '|' && secondLine.includes('-') && RULE.test(secondLine);
  if (!isRuled && !areHeadings(cells)) return undefined;

  const headings = cells.map((cell) => cell.text);
  const meanings = headings.map(meaningOf);
  // A plain word counts as a secret only in a table of accounts, because tables in documentation have words under any
  // heading. A line that is indented or has a space after a comma is taken for code or prose.
  const listsAccounts =
    !/^\s|, /.test(line) && headings.some((heading, index) => !meanings[index] && ACCOUNT_HEADING.test(heading));
  const detections: Detection[] = [];
  let end = header.end;
  for (const rowLine of linesAfter(text, isRuled && second ? second.end : header.end)) {
    const row = cellsOf(text, rowLine, delimiter);
    if (row.length < 2 || (row.length !== headings.length && !isRuled && !listsAccounts)) break;
    end = rowLine.end;
    for (const [index, cell] of row.entries()) {
      const meaning = meanings[index];
      const mayBeWord = listsAccounts && row.length === headings.length && meaning?.kind === KIND.password;
      if (meaning && isSecretCell(cell.text, headings[index] ?? '', meaning, mayBeWord))
        detections.push(detectionOf(meaning.kind, cell));
      // A second table may follow without a gap.
      else if (NAMES_SECRET.test(cell.text) && areHeadings(row)) meanings[index] ??= meaningOf(cell.text);
    }
  }
  return { detections, end };
}
