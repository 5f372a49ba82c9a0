/** This file checks a model's claim against the text that the claim is supposed to come from. */
import { splitWords } from '../base/index.ts';
import { isFraming, isInVocabulary, vocabularyOf, wordsOf } from './wording.ts';

/** Normalises a text, so that a quote matches regardless of case, spacing and punctuation. */
export const plainWords = (text: string): string => splitWords(text.normalize('NFKC').toLowerCase()).join(' ');

/**
 * Returns the reason why `claim` cannot have come from `evidence`, or undefined if it can. A model may reword, so only
 * `leastShare` of the claim's words must be in the evidence, but every number and name must.
 */
export function whyUngrounded(claim: string, evidence: string, leastShare: number): string | undefined {
  const known = vocabularyOf(evidence);
  const words = wordsOf(claim);
  if (words.length === 0) return 'it says nothing';
  const missing = words.filter((word) => !isInVocabulary(word, known) && !isFraming(word));
  const invented = missing.find(({ isSpecific }) => isSpecific);
  if (invented) return `"${invented.text}" is not in what it cites`;
  const found = words.filter((word) => isInVocabulary(word, known)).length;
  return found < (found + missing.length) * leastShare || found === 0
    ? 'too few of its words are in what it cites'
    : undefined;
}

/**
 * Drops the part of a name that a model has added, as when it completes "my fiesta" to "Ford Fiesta". The rest of the
 * claim is kept.
 */
export function withoutAddedNames(claim: string, evidence: string): string {
  const known = vocabularyOf(evidence);
  const isKnown = (name: string) => wordsOf(`a ${name}`).every((word) => isInVocabulary(word, known));
  return claim.replace(/(?<= )(\p{Lu}\p{Ll}+) (\p{Lu}\p{Ll}+)/gu, (whole, first: string, second: string) =>
    !isKnown(first) && isKnown(second) ? second : whole,
  );
}
