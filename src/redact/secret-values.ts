import { isNameOfSecret, isPath, isPhraseForReaders, isStandIn } from './harmless-values.ts';
import { KIND } from './kinds.ts';
import { withoutBlanked } from './placeholders.ts';
import { looksRandom, readsAsWords } from './randomness.ts';
import type { Meaning } from './secret-names.ts';

const LEAST_CHOSEN = 4;
const LEAST_ISSUED = 8;
const TOKEN_ALPHABET = /^[\w+/=.:~%|,!@#$*-]+$/;
/** What lies between two strings, read as one because the name stood at the end of the first. */
const CODE_BETWEEN_STRINGS = /^\s|^[,;)\]}](?:\s|$)|^[+.,].{0,200}[+.,(]\s?$|^\)[.;,)]/;
const REGULAR_EXPRESSION = /\[(?:\^|a-z|A-Z|0-9)|\\[wdsS][+*{]|\(\?[:=!<P]|\(\.[*+]/;

/** Generators that draw from all of ASCII put in a space now and then. */
const isNoiseWithSpaces = (value: string): boolean =>
  value.split(' ', 6).length < 6 && /[~^|]/.test(value) && looksRandom(value.replaceAll(' ', ''), 48);

/** Whether a literal value is a secret, given what its name says. */
export function isSecretValue(written: string, { kind, strength }: Meaning): boolean {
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
