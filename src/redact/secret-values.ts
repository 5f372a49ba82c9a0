import { isDummyValue, isLabelOrMessage, isNameOfSecret, isPath } from './harmless-values.ts';
import { KIND } from './kinds.ts';
import { withoutBlanked } from './placeholders.ts';
import {
  hasErraticCase,
  hasScatteredDigits,
  isMadeOfWords,
  isVaried,
  looksRandom,
  readsAsWords,
} from './randomness.ts';
import type { NameMeaning } from './secret-names.ts';
import { isTranslatedLabel } from './translations.ts';

const MIN_CHOSEN_LENGTH = 4;
const MIN_LIKELY_LENGTH = 6;
const MIN_ISSUED_LENGTH = 8;
const TOKEN_ALPHABET = /^[\w+/=.:~%|,!@#$*?&^-]+$/;
/** A wallet's recovery phrase has 12 to 24 short words. */
const RECOVERY_PHRASE = /^[a-z]{3,8}(?: [a-z]{3,8}){11,23}$/;
/**
 * Matches code that lies between two string literals. Such code is misread as a quoted value when the first literal
 * ends in a secret's name.
 */
const CODE_BETWEEN_STRINGS =
  /^\s|^[,;)\]}](?:\s|$)|^[+.,].{0,200}[+.,(]\s?$|^\)[.;,)]|^["'] ?[+.&].{1,200}[+.&] ?["']$/;
const REGULAR_EXPRESSION = /\[(?:\^|a-z|A-Z|0-9)|\\[wdsS][+*{]|\(\?[:=!<P]|\(\.[*+]/;

/** Minified scripts and style sheets have no spaces, so the code after a name looks like one long value. */
const MINIFIED = /;--[a-z]{2}|[)}]\{[a-z]{3}|&&\(\w+[?.=]|[a-z]{3}\{[a-z-]{4,40}:|^\w{1,2}\.[a-z]\w{2,40}\?\w/;

/** Checks for a random value with spaces. Generators that draw from all of ASCII occasionally include one. */
const isNoiseWithSpaces = (value: string): boolean =>
  value.split(' ', 6).length < 6 && /[~^|]/.test(value) && looksRandom(value.replaceAll(' ', ''), 48);

const SYNTAX = /\\|a-z|A-Z|0-9|\(\?:|abcd|1234|\$\{\w+\}|\{\{ /;

/**
 * Checks whether a value is a long run of random characters, such as a WordPress salt. Such a value has so many
 * different symbols that it can resemble code or a dummy value by chance.
 */
function isDenseNoise(value: string): boolean {
  if (value.length < 48 || value.length > 128 || SYNTAX.test(value) || /[^ -~]/.test(value)) return false;
  const symbols = value.replace(/[A-Za-z0-9]/g, '');
  const letters = value.replace(/[^A-Za-z]/g, '');
  const changesOfCase = letters.match(/[a-z][A-Z]/g)?.length ?? 0;
  return isVaried(symbols, 8) && isVaried(value, 38) && changesOfCase * 9 >= letters.length && changesOfCase > 2;
}

const LOOKUP_NAME = /^keys?$/i;
const IDENTIFIER_VALUE = /^[0-9a-f-]+$/i;

/** In a list or column named `key`, a hash or UUID is far more often the key of a map or a cache. */
export const isLookupKey = (name: string, value: string): boolean =>
  LOOKUP_NAME.test(name) && IDENTIFIER_VALUE.test(value);

const NAME_OR_RULE =
  /^(?:[a-z][A-Za-z]*|[A-Z]+)\d{0,2}(?:[-_./:](?:[A-Za-z]+\d{0,2}|\d{1,3}))+$|^[\d.:-]{1,10}[a-z]{0,2}$|^\w+\(.*\)$/;

/**
 * Checks that a value is more than words and numbers. This is required where a name is weak evidence, as it is for the
 * items of a list.
 */
export const looksLikeCredential = (value: string): boolean =>
  looksRandom(value, 12) ||
  isDenseNoise(value) ||
  (/^\S*$/.test(value) && /[\d!#$%&*@^+]/.test(value) && !NAME_OR_RULE.test(value));

const NUMBER_OR_DATE = /^[\d.,:TZ+-]+[a-z]{0,7}$/;

/** Checks for four different unusual symbols, which no identifier, path or address has. */
const hasManySymbols = (value: string): boolean => isVaried(value.replace(/[\w\s.:/,=-]|[^ -~]/g, ''), 4);

const SELECTOR_OR_ALGORITHM = /^[#.[<($]|^(?:sha|md|aes|base|utf|argon|pbkdf|[hre]s)\d/i;
/** Matches names of types and functions, such as `Ec2Metadata`, with whatever code follows them. */
const CAMEL_CASE_NAME = /^[A-Za-z][A-Za-z\d]*[a-z]{2}(?:$|[<>(;,.])/;

/**
 * Checks that a value is not one of the words, numbers and identifiers that settings consist of. A word with digits
 * counts as a password.
 */
function isUnlikeSetting(value: string): boolean {
  if (value.length < MIN_LIKELY_LENGTH || /[^!-~]/.test(value) || NUMBER_OR_DATE.test(value)) return false;
  if (CAMEL_CASE_NAME.test(value) && value.length > 14 && readsAsWords(value)) return false;
  if (looksRandom(value, 12)) return !isLowerCaseName(value);
  if (NAME_OR_RULE.test(value) || SELECTOR_OR_ALGORITHM.test(value)) return false;
  return /\d/.test(value) || hasErraticCase(value) || !isMadeOfWords(value.replace(/[!?*]$/, ''));
}

/** Recognises names such as `gpt-5.1-max`, whose pieces are too short to read as words but are not random either. */
const isLowerCaseName = (value: string): boolean => /^[a-z]+[_.-][a-z\d_.-]+$/.test(value) && isMadeOfWords(value);

function isRandomToken(value: string, kind: string): boolean {
  const isToken = kind === KIND.token;
  if (/^\d+$/.test(value)) return isToken && value.length >= 16 && isVaried(value);
  if (!/[A-Za-z]/.test(value) || isLowerCaseName(value)) return false;
  if (!TOKEN_ALPHABET.test(value)) return /^[^\\<>{}]*$/.test(value) && isMostlyRandomRuns(value);
  if (hasScatteredDigits(value) && isVaried(value)) return true;
  if (isToken && /^(?=.*[a-z]\d+[a-z]|(?:.*[a-z][A-Z]){3})[A-Za-z\d]{10,}$/.test(value) && !readsAsWords(value))
    return true;
  return looksRandom(value, isToken && /\d/.test(value) ? 12 : 16) && !readsAsWords(value.replace(/\d/g, '0.'));
}

/**
 * Checks whether the letters and digits of a value are clearly generated. Otherwise its brackets most likely mean code.
 */
function isMostlyRandomRuns(value: string): boolean {
  const runs = value.replace(/[^A-Za-z\d]/g, '');
  return runs.length >= 0.75 * value.length && /\d/.test(runs) && /[a-z][A-Z]/.test(runs) && looksRandom(runs, 22);
}

/** Decides whether a literal value is a secret, given what its name implies. */
export function isSecretValue(written: string, { kind, strength }: NameMeaning): boolean {
  if (strength !== 'chosen' && MINIFIED.test(written)) return false;
  if (isDenseNoise(written)) return true;
  if (CODE_BETWEEN_STRINGS.test(written) && !looksRandom(written.trim())) return false;
  const value = withoutBlanked(written).trim();
  if (value.length < MIN_CHOSEN_LENGTH || isDummyValue(value) || isPath(value) || REGULAR_EXPRESSION.test(value))
    return false;
  if (RECOVERY_PHRASE.test(value) && kind === KIND.privateKey) return true;
  if ((strength === 'chosen' || /[^ -~]/.test(value)) && isTranslatedLabel(value)) return false;
  if (/\s/.test(value)) return isNoiseWithSpaces(value) || (strength === 'chosen' && !isLabelOrMessage(value));
  if (isNameOfSecret(value)) return false;
  switch (strength) {
    case 'chosen':
      return kind === KIND.password || !/^[\d.]{1,7}$/.test(value);
    case 'issued':
      return (
        value.length >= MIN_ISSUED_LENGTH &&
        (looksRandom(value, 12) ||
          hasErraticCase(value) ||
          hasManySymbols(value) ||
          (/\d/.test(value) && /\D|\d{12}/.test(value)))
      );
    case 'likely':
      return isUnlikeSetting(value);
    case 'possible':
      return isRandomToken(value, kind);
  }
}
