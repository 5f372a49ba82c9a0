/** Finds generated secrets in the output of tools, where a label or a whole sentence introduces the value. */
import { type Literal, readQuoted, readWord } from './literals.ts';
import { anyOf, BLANKS, behind, isAt, LINE_BREAK, matchAt, optional, QUOTE, raw, sticky } from './patterns.ts';
import { isMadeOfWords, looksRandom } from './randomness.ts';
import { describesSecret } from './secret-names.ts';
import type { TextRange } from './types.ts';

const LINES_BETWEEN = `(?:${BLANKS}${LINE_BREAK}){1,3}${BLANKS}`;
/** Matches the rest of a label such as "Unseal Key 1:" or "Use this password to proceed:". */
const REST_OF_LABEL = sticky(raw`((?: [^\n\\:=;{}]{1,120})?):${anyOf(LINES_BETWEEN, '[ \t]{1,40}')}`);
/** Matches the column gap or cell border between a name and its value in a table. */
const COLUMN_GAP = sticky(anyOf(raw`\x60?${BLANKS}[|│]${BLANKS}`, '[ \t]{2,80}', raw`\\t`, '\t'));
/**
 * Matches the gap between a file's name and its content on a later line. The content must be hexadecimal, because in
 * code the next line could hold the next name of a list.
 */
const TO_FILE_CONTENT = sticky(raw`${LINES_BETWEEN}(?=[\da-f]{32})`);
const ENDS_LINE = sticky(raw`${optional(QUOTE)}${BLANKS}(?:$|[|│]|${LINE_BREAK})`);
const AFTER_CAT = behind(raw`\b(?:cat|type) \S{0,200}`);
const CODE = /^[\w$.]+[(=:<[]\W*[A-Za-z_]{3}.*[^=]$|[,;{(]$|^\w+\.[a-z]\w+$|^[/#*-]+[\w./-]*$/;
/** A longer value is random enough that any resemblance to code is chance. */
const MAX_CODE_LENGTH = 40;

function readLoneValue(text: string, at: number): Literal | undefined {
  const value = readQuoted(text, at) ?? readWord(text, at);
  if (!value || !isAt(ENDS_LINE, text, value.end) || isMadeOfWords(value.text)) return undefined;
  const isCode = value.text.length < MAX_CODE_LENGTH && CODE.test(value.text);
  return looksRandom(value.text, 12) && !isCode ? value : undefined;
}

export function readLabelledValue(text: string, at: number, name: TextRange): Literal | undefined {
  // A name after a slash is part of a path, as in a list of checksums. It counts only if a command prints that file.
  if (text[name.start - 1] === '/' && !isAt(AFTER_CAT, text, name.start)) return undefined;
  const [label, words = ''] = matchAt(REST_OF_LABEL, text, at) ?? [];
  if (label) return describesSecret(words.replace(/\(.*\)/, '')) ? undefined : readLoneValue(text, at + label.length);
  const [gap] = matchAt(COLUMN_GAP, text, at) ?? matchAt(TO_FILE_CONTENT, text, at) ?? [];
  return gap ? readLoneValue(text, at + gap.length) : undefined;
}
