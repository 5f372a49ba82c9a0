/** Distinguishes generated strings from those that people write. */

const SAMPLE_LENGTH = 96;
const CHUNK = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const VOWEL = /[aeiouy]/i;
const UNPRONOUNCEABLE = /[^aeiouy]{5}|q[^ul]|[jxz][^aeiouycpt]|[^aeiouybdn][jz]/i;
const HEX_STRING = /^(?:0x)?[0-9a-f-]{16}[0-9a-f-]*$/i;

const isWord = (chunk: string): boolean => chunk.length >= 3 && VOWEL.test(chunk) && !UNPRONOUNCEABLE.test(chunk);

/**
 * Checks for at least `minDistinct` different characters, which filler such as `xxxxxxxx` lacks. The whole text counts,
 * so that padding hides nothing.
 */
export function isVaried(text: string, minDistinct = 6): boolean {
  const seen = new Set<string>();
  for (const character of text) {
    if (seen.add(character).size >= minDistinct) return true;
  }
  return false;
}

/**
 * Measures the share of letters and digits that are in pronounceable words, and the mean length of a run of one
 * character class.
 */
function statisticsOf(text: string): { wordShare: number; chunkLength: number } {
  const chunks = text.slice(-SAMPLE_LENGTH).match(CHUNK) ?? [];
  const total = chunks.join('').length;
  if (total === 0) return { wordShare: 1, chunkLength: Number.POSITIVE_INFINITY };
  return { wordShare: chunks.filter(isWord).join('').length / total, chunkLength: total / chunks.length };
}

/** Checks whether a text is nearly all words. Generated tokens practically never reach this threshold. */
export function readsAsWords(text: string): boolean {
  const { wordShare, chunkLength } = statisticsOf(text);
  return wordShare >= 0.75 && chunkLength >= 3.6;
}

const ONE_CASE_RUN = /[a-z\d]{16,96}|[A-Z\d]{16,96}/g;
const INNER_DIGITS = /[A-Za-z]\d+(?=[A-Za-z])/g;

/**
 * Checks for digits scattered through a long word, which people do not write. This catches random tokens in a single
 * case, whose letters are often pronounceable by chance.
 */
export function hasScatteredDigits(text: string): boolean {
  const runs = text.slice(-SAMPLE_LENGTH).match(ONE_CASE_RUN) ?? [];
  return runs.some((run) => (run.match(INNER_DIGITS)?.length ?? 0) >= (run.length < 24 ? 2 : 1));
}

/**
 * Checks whether the case changes where no word begins, as in a short generated password that happens to have no digit.
 */
export function hasErraticCase(text: string): boolean {
  if (!/^(?=.*[a-z])(?=.+[A-Z])[A-Za-z]{8,40}$/.test(text) || readsAsWords(text)) return false;
  const broken = (text.match(CHUNK) ?? []).filter((chunk) => !isWord(chunk) || !/[a-z]/.test(chunk));
  return broken.length >= 2 && broken.join('').length * 3 > text.length;
}

const NAME_SEPARATORS = /[\s_.:/,;=-]+/;
const WORDS_AND_NUMBER = /^(?:[A-Z]+|[A-Za-z][a-z]*(?:[A-Z][a-z]{2,}|[A-Z]{2,5}$)*)?\d{0,3}$/;

/** Checks whether a text consists of words, abbreviations and short numbers, as identifiers and settings do. */
export const isMadeOfWords = (text: string): boolean =>
  text
    .split(NAME_SEPARATORS, SAMPLE_LENGTH)
    .every((piece) => WORDS_AND_NUMBER.test(piece) && (piece.length <= 6 || readsAsWords(piece)));

export function looksRandom(text: string, minLength = 16): boolean {
  if (text.length < minLength || !isVaried(text) || /[^!-~]/.test(text)) return false;
  if (HEX_STRING.test(text) || hasScatteredDigits(text)) return true;
  const { wordShare, chunkLength } = statisticsOf(text);
  return wordShare < 0.4 || (wordShare < 0.66 && chunkLength < 3.1);
}
