/** Distinguishes a label in a user interface, such as `"smtp_password": "SMTP-Passwort"`, from a password. */
import { FOREIGN_SECRET_WORD } from './languages.ts';
import { withoutBlanked } from './placeholders.ts';
import type { TextRange } from './types.ts';

const PROSE = /^[\p{L}\p{M}\p{P}\p{Z}\p{Cf}]+$/u;
/** Input methods are turned off in password fields, so passwords are not written in scripts such as Chinese or Arabic. */
const UNCASED_SCRIPT = /[\p{Lo}\p{sc=Georgian}][\p{Lo}\p{sc=Georgian}\p{M}]/u;
const LIKE_LABEL = /^\p{Lu}|\s/u;
const LIKE_PASSWORD = /^\S*(?:\p{Ll}\p{Lu}[^\s-]*$|[!@#%&*_])/u;

/** Checks whether a value is a label, judging only by its own words. */
export function isTranslatedLabel(value: string): boolean {
  if (UNCASED_SCRIPT.test(value)) return !/[A-Za-z](?:[#%@]|\d[!-~]|\d$)|\d{3}/.test(value);
  const [word] = (PROSE.test(value) && FOREIGN_SECRET_WORD.exec(value)) || [];
  return word !== undefined && (word === value || (LIKE_LABEL.test(value) && !LIKE_PASSWORD.test(value)));
}

const NEIGHBOURHOOD = 800;
const MIN_MESSAGES = 5;
const LINE_BREAKS = /\n|\\n/;
const ENTRY_VALUE = /^[^:=>]{1,120}(?:=>|[:=>])[\s"'\\]*([^\s"'\\{[<][^<]*)/;
const NUMBER_FIELD_OR_MARKUP = /(?<=\s)\d{1,2}(?=\s|$)|%\w|\$?\{[\w.]*\}|<\/?\w+>|=(?=\\*")/g;
const MESSAGE = /\p{L}[,.]? \p{L}|(?![A-Za-z])\p{L}|^\p{Lu}\p{Ll}+(?:-\p{L}+)?\W*$/u;

/** Checks whether a value and nearly all the entries around it consist of words, as in a locale file. */
export function isInMessageCatalogue(text: string, { start, end }: TextRange): boolean {
  const value = text.slice(start, end);
  const words = value.replace(NUMBER_FIELD_OR_MARKUP, '');
  if (!PROSE.test(words) || !LIKE_LABEL.test(value) || LIKE_PASSWORD.test(words)) return false;
  const lines = text.slice(Math.max(0, start - NEIGHBOURHOOD), end + NEIGHBOURHOOD).split(LINE_BREAKS);
  // An entry that is already masked must not count against its neighbours, or one mask would spread through the file.
  const values = lines.flatMap((line) => (withoutBlanked(line) === line && ENTRY_VALUE.exec(line)?.[1]) || []);
  const messages = values.filter((other) => MESSAGE.test(other)).length;
  return messages >= MIN_MESSAGES && messages >= 0.8 * values.length;
}
