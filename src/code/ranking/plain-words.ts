import { splitWords } from '../../base/index.ts';
import type { Redactor } from '../../redact/index.ts';
import type { Lead } from './leads.ts';

// The semantic models were trained on prose, and do better on the words of code than on its syntax. Text is always
// redacted before it is split into words, because the pieces of a secret would not be recognised.

const MAX_SYMBOLS = 4;
const MAX_WORDS = 56;
const MAX_WORD_LENGTH = 30;
const WORD_BOUNDARY = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|_/gu;
const WORD = new RegExp(String.raw`[\p{L}\p{M}]{2,${MAX_WORD_LENGTH}}|\d{3}`, 'gu');

const spaced = (text: string): string => text.replace(WORD_BOUNDARY, ' ');

const distinctWords = (text: string): string =>
  [...new Set(spaced(text).toLowerCase().match(WORD))].slice(0, MAX_WORDS).join(' ');

/** Returns the task's first line that contains words, since that line states its subject. */
export function plainQuestion(summary: string, redact: Redactor): string {
  const { text } = redact(summary);
  return spaced(text.split('\n').find((line) => /\p{L}/u.test(line)) ?? text);
}

/** Returns the words in a chunk's folder, file and symbol names. */
export function plainName({ file, symbols }: Lead, redact: Redactor): string {
  const lines = file.maskedLines(redact);
  // A name that is masked in its file may not be recognised as a secret on its own, so it is left out.
  const isShown = (word: string) => lines === file.lines || lines.some((line) => line?.includes(word));
  const shown = symbols.slice(0, MAX_SYMBOLS).filter((symbol) => splitWords(symbol).every(isShown));
  const place = redact(file.path).text.split('/').slice(-2).join(' ');
  return distinctWords([place.replace(/\.\w+$/, ''), ...shown].join(' '));
}

/** Returns the words of a chunk's name, followed by the words in its body. */
export function plainText(lead: Lead, redact: Redactor): string {
  const lines = lead.file.maskedLines(redact).slice(lead.start - 1, lead.end);
  return distinctWords([plainName(lead, redact), ...lines].join('\n'));
}
