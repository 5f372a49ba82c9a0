import { countTellingTerms, splitWords } from '../../base/index.ts';

/** Words by which a model refers to the speaker, and which the speaker does not use. */
const OF_THE_SPEAKER = new Set(countTellingTerms('user assistant').keys());

export const termsOf = (text: string): string[] =>
  [...countTellingTerms(text).keys()].filter((term) => !OF_THE_SPEAKER.has(term));

/** So that a quote matches whatever became of its case, spacing and punctuation. */
export const plainWords = (text: string): string => splitWords(text.normalize('NFKC').toLowerCase()).join(' ');

/**
 * Why `claim` cannot have come from `evidence`, if it cannot. A model may reword, so only `leastShare` of its terms
 * must stand there, but every number and name must.
 */
export function unfounded(claim: string, evidence: string, leastShare: number): string | undefined {
  const known = new Set(termsOf(evidence));
  const terms = termsOf(claim);
  if (terms.length === 0) return 'it says nothing';
  const specifics = claim
    .split(/\n|[.!?:]\s/)
    .flatMap((sentence) =>
      splitWords(sentence).filter((word, at) => /\d/.test(word) || (at > 0 && /^\p{Lu}/u.test(word))),
    );
  const invented = specifics.find((word) => termsOf(word).length > 0 && !termsOf(word).some((term) => known.has(term)));
  if (invented) return `"${invented}" is not in what it cites`;
  return terms.filter((term) => known.has(term)).length < terms.length * leastShare
    ? 'too few of its words are in what it cites'
    : undefined;
}
