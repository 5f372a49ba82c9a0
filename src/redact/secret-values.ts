import { isNameOfSecret, isPath, isPhraseForReaders, isStandIn } from './harmless-values.ts';
import { KIND } from './kinds.ts';
import { withoutBlanked } from './placeholders.ts';
import { isVaried, looksRandom, readsAsWords } from './randomness.ts';
import type { Meaning } from './secret-names.ts';

const LEAST_CHOSEN = 4;
const LEAST_ISSUED = 8;
const TOKEN_ALPHABET = /^[\w+/=.:~%|,!@#$*-]+$/;
/** What lies between two strings, read as one because the name stood at the end of the first. */
const CODE_BETWEEN_STRINGS =
  /^\s|^[,;)\]}](?:\s|$)|^[+.,].{0,200}[+.,(]\s?$|^\)[.;,)]|^["'] ?[+.&].{1,200}[+.&] ?["']$/;
const REGULAR_EXPRESSION = /\[(?:\^|a-z|A-Z|0-9)|\\[wdsS][+*{]|\(\?[:=!<P]|\(\.[*+]/;

/** Generators that draw from all of ASCII put in a space now and then. */
const isNoiseWithSpaces = (value: string): boolean =>
  value.split(' ', 6).length < 6 && /[~^|]/.test(value) && looksRandom(value.replaceAll(' ', ''), 48);

const SYNTAX = /\\|a-z|A-Z|0-9|\(\?:|abcd|1234|\$\{\w+\}|\{\{ /;

/** So many kinds of mark and so few repeats that a likeness to code or a stand-in is chance, as in WordPress salts. */
function isDenseNoise(value: string): boolean {
  if (value.length < 48 || value.length > 128 || SYNTAX.test(value)) return false;
  const marks = value.replace(/[A-Za-z0-9]/g, '');
  const letters = value.replace(/[^A-Za-z]/g, '');
  const changesOfCase = letters.match(/[a-z][A-Z]/g)?.length ?? 0;
  return isVaried(marks, 8) && isVaried(value, 38) && changesOfCase * 9 >= letters.length && changesOfCase > 2;
}

const LOOKUP_NAME = /^keys?$/i;
const IDENTIFIER_VALUE = /^[0-9a-f-]+$/i;

/** Under a bare `key`, a hash or UUID is far more often the key of a map or a cache. */
export const isLookupKey = (name: string, value: string): boolean =>
  LOOKUP_NAME.test(name) && IDENTIFIER_VALUE.test(value);

const NAME_OR_RULE =
  /^(?:[a-z][A-Za-z]*|[A-Z]+)\d{0,2}(?:[-_./:](?:[A-Za-z]+\d{0,2}|\d{1,3}))+$|^[\d.:-]{1,10}[a-z]{0,2}$|^\w+\(.*\)$/;

/** Where a name says less about each value, as over a list, a value must be more than words and numbers. */
export const looksLikeCredential = (value: string): boolean =>
  looksRandom(value, 12) ||
  isDenseNoise(value) ||
  (/^\S*$/.test(value) && /[\d!#$%&*@^+]/.test(value) && !NAME_OR_RULE.test(value));

/** Whether a literal value is a secret, given what its name says. */
export function isSecretValue(written: string, { kind, strength }: Meaning): boolean {
  if (isDenseNoise(written)) return true;
  if (CODE_BETWEEN_STRINGS.test(written) && !looksRandom(written)) return false;
  const value = withoutBlanked(written).trim();
  if (value.length < LEAST_CHOSEN || isStandIn(value) || isPath(value) || REGULAR_EXPRESSION.test(value)) return false;
  if (/\s/.test(value)) return isNoiseWithSpaces(value) || (strength === 'chosen' && !isPhraseForReaders(value));
  if (isNameOfSecret(value)) return false;
  switch (strength) {
    case 'chosen':
      return kind === KIND.password || !/^[\d.]{1,7}$/.test(value);
    case 'issued':
      return value.length >= LEAST_ISSUED && (looksRandom(value, 12) || (/\d/.test(value) && /\D|\d{12}/.test(value)));
    case 'possible':
      return (
        TOKEN_ALPHABET.test(value) &&
        /[A-Za-z]/.test(value) &&
        looksRandom(value, kind === KIND.token && /\d/.test(value) ? 12 : 16) &&
        !readsAsWords(value.replace(/\d/g, '0.'))
      );
  }
}
