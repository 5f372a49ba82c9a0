/**
 * This file decides whether two texts say the same thing. In doubt they count as different, since a repeat costs less
 * than a lost fact.
 */
import type { ProfileServices } from '../ledger/index.ts';

const LEAD_IN =
  /^(?:(?:please )?(?:remember|note|keep in mind|don't forget|do not forget)(?::|,| that)|(?:fyi|ps|reminder|important|for the record|by the way|btw|also)[:,]) /;
/** Matches the first word of a phrase that means the same at the start of a sentence as at its end. */
const MOVABLE =
  /^(?:on|in|at|for|from|to|since|until|after|before|during|with|without|every|each|when|if|now|currently|usually|nowadays)$/;
const MAX_SENTENCE_LENGTH = 500;
/** Matches every run of whitespace but a single space, which needs no replacing. */
const UNUSUAL_SPACING = /\s{2,}|[^\S ]/g;

/** Normalises a text's case, spacing and final punctuation. */
export function normalizeForRepeats(text: string): string {
  const spaced = text.normalize('NFKC').toLowerCase().replace(UNUSUAL_SPACING, ' ').trim();
  let end = spaced.length;
  while (end > 1 && '.,;:!?…。 '.includes(spaced.charAt(end - 1))) end--;
  return spaced.slice(0, end);
}

const claimOf = (text: string): string => normalizeForRepeats(text).replaceAll('’', "'").replace(LEAD_IN, '');

const wordsOf = (text: string): string[] =>
  claimOf(text)
    .split(/,? /)
    .filter((word) => word !== 'the');

/** Lists a sentence in its own word order, and with each possible opening phrase moved to its end. */
const ordersOf = (words: readonly string[]): string[] =>
  (MOVABLE.test(words[0] ?? '') ? words : words.slice(0, 1)).map((_, at) =>
    [...words.slice(at), ...words.slice(0, at)].join(' '),
  );

/**
 * Returns a signature that all texts with the same meaning share. Other texts may share it too, as "Ana manages Bo" and
 * "Bo manages Ana" do.
 */
export const signatureOf = (text: string): string =>
  text.length > MAX_SENTENCE_LENGTH ? normalizeForRepeats(text) : wordsOf(text).sort().join(' ');

export function saysTheSame(a: string, b: string): boolean {
  if (normalizeForRepeats(a) === normalizeForRepeats(b)) return true;
  if (signatureOf(a) !== signatureOf(b)) return false;
  const orders = new Set(ordersOf(wordsOf(a)));
  return ordersOf(wordsOf(b)).some((order) => orders.has(order));
}

const hashOf = (profileServices: ProfileServices, text: string): number => profileServices.hashTerm(`\0repeat:${text}`);

export const repeatHash = (profileServices: ProfileServices, content: string): number =>
  hashOf(profileServices, signatureOf(content));

/** Returns the hashes under which a text's repeats may be stored. Version 0.1.0 hashed the words in their order. */
export function repeatHashes(profileServices: ProfileServices, content: string): number[] {
  const orders = content.length > MAX_SENTENCE_LENGTH ? [] : ordersOf(claimOf(content).split(/,? /));
  return [...new Set([signatureOf(content), normalizeForRepeats(content), ...orders])].map((text) =>
    hashOf(profileServices, text),
  );
}
