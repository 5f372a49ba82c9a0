import { hash } from 'node:crypto';
import { stemmer } from 'stemmer';
import { increment, memoize } from './collections.ts';
import { STOP_WORDS } from './stop-words.ts';

// Stored indexes depend on what this file produces: a change to it needs a migration that rebuilds them.

// This pattern is coarse because it runs over whole repositories. `termsOfWord` refines each distinct word once.
const WORD = /[A-Za-z](?:\+\+|#(?!\w))|[\w\u00aa-\uffff]+/g;
const ASCII = /^[ -~]*$/;
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const SCRIPT_RUN = String.raw`((?:(?!\p{P})[${UNSPACED}])+)|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}_])+|\p{Extended_Pictographic}`;
const ASCII_PART = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g;
const ACCENTS = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]/g;
const PLAIN_LETTERS: Record<string, string> = { ß: 'ss', ø: 'o', ł: 'l', đ: 'd', æ: 'ae', œ: 'oe', ı: 'i', ς: 'σ' };
const MAX_IDENTIFIER_LENGTH = 80;
const MAX_QUERY_LENGTH = 100_000;

let scriptRun: RegExp | undefined;

export const splitWords = (text: string): string[] => text.match(WORD) ?? [];

/** Splits an identifier at case, digits and underscores. A word that is not plain ASCII stays whole. */
export const splitIdentifier = (word: string): string[] =>
  /^\w+$/.test(word) ? (word.match(ASCII_PART) ?? []) : [word];

/**
 * Returns a function that splits a word into terms and applies `convert`, such as a hash, to each. Many identifiers
 * share few parts, so each part is stemmed and converted only once.
 */
export function termConverter<Value extends {}>(convert: (term: string) => Value): (word: string) => Value[] {
  const convertPart = memoize((part: string) => convert(stemmer(part)), 50_000);
  return (word) => {
    if (!ASCII.test(word)) return nonAsciiTerms(word).map((term) => convert(term));
    if (word.length > MAX_IDENTIFIER_LENGTH || word.endsWith('+') || word.endsWith('#'))
      return [convert(word.slice(0, MAX_IDENTIFIER_LENGTH).toLowerCase())];
    const parts = word.match(ASCII_PART) ?? [];
    const values: Value[] = [];
    for (const part of parts) values.push(convertPart(part));
    if (parts.length > 1) values.push(convert(stemmer(parts.join(''))));
    return values;
  };
}

/**
 * Returns a word's search terms: the stemmed parts of an identifier and its stemmed whole, or character pairs for
 * scripts without spaces.
 */
export const termsOfWord: (word: string) => string[] = termConverter((term) => term);

function nonAsciiTerms(word: string): string[] {
  scriptRun ??= new RegExp(SCRIPT_RUN, 'gu');
  const folded = word.normalize('NFKD').replace(ACCENTS, '').normalize('NFC');
  return [...folded.matchAll(scriptRun)].flatMap(([run, unspaced]) => {
    if (unspaced) return characterPairs(run);
    if (ASCII.test(run)) return termsOfWord(run);
    return run
      .toLowerCase()
      .replace(/[ßøłđæœıς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
      .split('_')
      .flatMap((part) => (part ? stemmer(part.slice(0, MAX_IDENTIFIER_LENGTH)) : []));
  });
}

const cachedTerms = memoize(termsOfWord, 50_000);

/** Counts how often each term occurs in a text. */
export function countTerms(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of splitWords(text)) for (const term of cachedTerms(word)) increment(counts, term);
  return counts;
}

/** Shortens a very long query, such as a pasted log, to its start and end, where people put their question. */
export const shortenQuery = (text: string): string =>
  text.length <= MAX_QUERY_LENGTH
    ? text
    : `${text.slice(0, MAX_QUERY_LENGTH / 2)}\n${text.slice(-MAX_QUERY_LENGTH / 2)}`;

/** Counts the terms to search for. */
export const countQueryTerms = (query: string): Map<string, number> => countContentTerms(shortenQuery(query));

/** Counts a text's terms without its stop words, unless it consists only of stop words. */
export function countContentTerms(text: string): Map<string, number> {
  const telling = splitWords(text.replaceAll('’', "'")).filter((word) => !STOP_WORDS.has(word.toLowerCase()));
  const counts = countTerms(telling.join(' '));
  return counts.size > 0 ? counts : countTerms(text);
}

/** Returns the function that hashes a term to the 52-bit number that an index stores instead of it. */
export function termHasher(key: Buffer): (term: string) => number {
  // A truncated hash cannot be extended, so a key prefix is as good as HMAC here, at a third of the cost.
  const prefix = key.toString('base64');
  return (term) => Number.parseInt(hash('sha256', prefix + term, 'hex').slice(0, 13), 16);
}

/**
 * Splits text into overlapping character pairs. They find any word of two characters, and unlike a dictionary they do
 * not vary with the ICU version.
 */
function characterPairs(run: string): string[] {
  const characters = [...run];
  if (characters.length === 1) return characters;
  const pairs = characters.slice(1).map((character, at) => characters[at] + character);
  return [...pairs, ...characters.filter((character) => /\p{sc=Han}/u.test(character))];
}
