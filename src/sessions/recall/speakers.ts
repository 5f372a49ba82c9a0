import { countTerms, splitWords } from '../../base/index.ts';
import type { RecalledMessage } from './gather.ts';

const callingName = (name: string): string => splitWords(name)[0] ?? '';

/** Returns the speakers of these messages whom the question names, in full or by their first name. */
export function speakersIn(question: string, found: readonly RecalledMessage[]): string[] {
  const terms = countTerms(question);
  const names = new Set(found.flatMap(({ message: { name, role } }) => (name && role !== 'tool' ? name : [])));
  return [...names].filter((name) => [...countTerms(callingName(name)).keys()].some((term) => terms.has(term)));
}

/**
 * Rewrites a question about these speakers in the first person. People call themselves "I", so an embedder would match
 * their name mostly to other people's greetings.
 */
export function inFirstPerson(question: string, speakers: readonly string[]): string {
  const names = new Set(speakers.map(callingName));
  return question.replace(/([\p{L}\p{M}\p{N}]+)(['’]s\b)?/gu, (whole, word: string, possessive?: string) => {
    if (!names.has(word)) return whole;
    return possessive ? 'my' : 'I';
  });
}
