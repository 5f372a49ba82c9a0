/** Finds the values that an `INSERT` puts into a column with a secret's name. */
import { readArgumentList } from './argument-lists.ts';
import { detectionOf, readQuoted } from './literals.ts';
import { anyOf, behind, ESCAPED_LINE_BREAK, isAt, matchAt, QUOTE, raw, skip, sticky } from './patterns.ts';
import { meaningOf } from './secret-names.ts';
import { isLookupKey, isSecretValue } from './secret-values.ts';
import type { Detection, DetectionGroup, TextRange } from './types.ts';

const COLUMN_CHARACTER = raw`[\w\s,."\x60[\]\\]`;
/**
 * Matches the space between SQL words. It includes quotes and `+`, because programs split a statement over several
 * strings.
 */
const SPACE = `${anyOf(raw`[\s"+]`, ESCAPED_LINE_BREAK, QUOTE)}{0,80}`;
const LATER_COLUMNS = sticky(raw`(${COLUMN_CHARACTER}{0,2000})\)${SPACE}VALUES?${SPACE}\(`, 'i');
const ENDS_COLUMN = sticky(raw`(?:${QUOTE}|\])?(?:\s|${ESCAPED_LINE_BREAK}){0,40}[,)]`);
const EARLIER_COLUMNS = behind(raw`\((${COLUMN_CHARACTER}{0,2000})`);
const NEXT_ROW = sticky(raw`${SPACE},${SPACE}\(`);
/** Matches what may precede a string value. It includes a call such as `md5(`, whose argument is still the password. */
const STRING_LEAD = sticky(raw`(?:(?:crypt|md5|sha\d{0,3}|password)\( ?)?[NE]?`, 'i');
const ESCAPED_SPACE = /\\+[nrt]/g;

export function readInsertedSecrets(text: string, name: TextRange): DetectionGroup | undefined {
  if (!isAt(ENDS_COLUMN, text, name.end)) return undefined;
  const [toRow, later] = matchAt(LATER_COLUMNS, text, name.end) ?? [];
  const earlier = toRow && matchAt(EARLIER_COLUMNS, text, name.end)?.[1];
  if (!toRow || !earlier) return undefined;
  const columns = (earlier + later)
    .replace(ESCAPED_SPACE, '')
    .split(',')
    .map((column) => column.replace(/\W/g, ''));
  const meanings = columns.map(meaningOf);

  const detections: Detection[] = [];
  for (let at = name.end + toRow.length; ; ) {
    const { starts, end } = readArgumentList(text, at, columns.length);
    for (const [index, start] of starts.entries()) {
      const meaning = meanings[index];
      const value = meaning && readQuoted(text, skip(STRING_LEAD, text, start));
      if (value && isSecretValue(value.text, meaning) && !isLookupKey(columns[index] ?? '', value.text))
        detections.push(detectionOf(meaning.kind, value));
    }
    at = skip(NEXT_ROW, text, end);
    if (at === end) return { detections, end };
  }
}
