/**
 * This file compares a model's wording with a person's, allowing for other word forms, abbreviations and ways to write
 * numbers.
 */
import { countTerms, STOP_WORDS, splitWords } from '../base/index.ts';
import { otherForms } from './word-forms.ts';

export interface Word {
  text: string;
  terms: string[];
  /** Whether the word is a name or a number, which rewording cannot introduce. */
  isSpecific: boolean;
}

/** A model adds these words when it turns "I'm a nurse" into a fact. None of them can carry a claim of its own. */
const FRAMING = new Set(
  countTerms(`
    user assistant person owner name named called live lives reside based work works job employed occupation profession own
    owns like likes love enjoy enjoys prefer prefers preference favourite favorite fan want wants wish use uses take takes
    follow follows diet year years old age aged currently now new always usually regularly every daily plan plans go goes
    speak speaks said says mentioned asked answer answers reply replies response responses keep keeps eat eats drink drinks
    play plays pet child located home city move moved since get got drive drives wear wears attend attends study studies
    commute commutes longer rather never cannot dislike dislikes
  `).keys(),
);
const NUMBERS = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
const MIN_ABBREVIATION_LENGTH = 3;
const SHARED_START = 5;

const withPlainNumbers = (text: string): string =>
  text
    .replace(/(?<=\d),(?=\d{3}\b)/g, '')
    .replace(/(?<=\d)(?:k| grand| thousand)\b/gi, '000')
    .replace(/(?<=\d)(?:st|nd|rd|th)\b|(?<=\d):00\b/g, '')
    .replace(/(?<=\d)(?=[ap]m\b|mg\b)/gi, ' ');

/** Returns a text's words without stop words. The capitalised "May" is kept, although "may" is a stop word. */
export function wordsOf(text: string): Word[] {
  const sentences = withPlainNumbers(text.replaceAll('’', "'")).split(/\n|[.!?:]\s/);
  return sentences.flatMap((sentence) =>
    splitWords(sentence)
      .map((word, at) => ({
        text: word,
        terms: [...countTerms(NUMBERS[/^\d+$/.test(word) ? Number(word) : -1] ?? word).keys()],
        isSpecific: /\d/.test(word) || (at > 0 && /^\p{Lu}/u.test(word) && !/^(?:User|Assistant)$/.test(word)),
      }))
      .filter(
        ({ text, isSpecific }) =>
          (isSpecific && text === 'May') || (!/^(?:pm|user)$/i.test(text) && !STOP_WORDS.has(text.toLowerCase())),
      ),
  );
}

/** Returns all search terms under which a text's words can be found, including their irregular forms. */
export function vocabularyOf(text: string): Set<string> {
  const words = wordsOf([text, ...otherForms(text)].join('\n'));
  return new Set([...words.flatMap(({ terms }) => terms), ...(/\bmay\b/i.test(text) ? countTerms('may').keys() : [])]);
}

/**
 * Checks whether a word is in a vocabulary. An abbreviation such as "tues" counts, and so does another form, such as
 * "allergic" for "allergy".
 */
export function isInVocabulary({ text, terms, isSpecific }: Word, vocabulary: ReadonlySet<string>): boolean {
  if (terms.length > 0 && terms.every((term) => vocabulary.has(term))) return true;
  const word = text.toLowerCase();
  // The last term of a compound such as "EpiPen" is the whole word.
  if (/^[a-z]+$/.test(word) && vocabulary.has(terms.at(-1) ?? '')) return true;
  if (/\d/.test(word) || (isSpecific && !isDayOrMonth(word))) return false;
  for (let length = MIN_ABBREVIATION_LENGTH; length < word.length - 2; length++)
    if (vocabulary.has(word.slice(0, length))) return true;
  const start = word.slice(0, Math.max(SHARED_START, word.length - 4));
  return start.length >= SHARED_START && [...vocabulary].some((term) => term.startsWith(start));
}

export const isDayOrMonth = (word: string): boolean =>
  /^(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|march|april|may|june|july|august|september|october|november|december)$/i.test(
    word,
  );

export const isFraming = ({ terms, isSpecific }: Word): boolean =>
  !isSpecific && terms.every((term) => FRAMING.has(term));
