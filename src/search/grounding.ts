/** Checks a model's claim against the text that it is supposed to come from. */
import { splitWords } from '../base/index.ts';
import { isAmong, isFraming, vocabularyOf, wordsOf } from './wording.ts';

/** Spells a text so that a quote matches whatever became of its case, spacing and punctuation. */
export const plainWords = (text: string): string => splitWords(text.normalize('NFKC').toLowerCase()).join(' ');

/**
 * Says why `claim` cannot have come from `evidence`, if it cannot. A model may reword, so only `leastShare` of its words
 * must stand there, but every number and name must.
 */
export function unfounded(claim: string, evidence: string, leastShare: number): string | undefined {
  const known = vocabularyOf(evidence);
  const words = wordsOf(claim);
  if (words.length === 0) return 'it says nothing';
  const missing = words.filter((word) => !isAmong(word, known) && !isFraming(word));
  const invented = missing.find(({ isSpecific }) => isSpecific);
  if (invented) return `"${invented.text}" is not in what it cites`;
  const found = words.filter((word) => isAmong(word, known)).length;
  return found < (found + missing.length) * leastShare || found === 0
    ? 'too few of its words are in what it cites'
    : undefined;
}

/** A model completes "my fiesta" to "Ford Fiesta". The added half of such a name is dropped, and the fact is kept. */
export function withoutAddedNames(claim: string, evidence: string): string {
  const known = vocabularyOf(evidence);
  const isKnown = (name: string) => wordsOf(`a ${name}`).every((word) => isAmong(word, known));
  return claim.replace(/(?<= )(\p{Lu}\p{Ll}+) (\p{Lu}\p{Ll}+)/gu, (whole, first: string, second: string) =>
    !isKnown(first) && isKnown(second) ? second : whole,
  );
}
