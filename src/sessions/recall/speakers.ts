import { countTerms, splitWords } from '../../base/index.ts';
import type { Found } from './gather.ts';

const callingName = (name: string): string => splitWords(name)[0] ?? '';

/** The names of these messages' speakers that the question has, whole or by their first word. */
export function speakersIn(question: string, found: readonly Found[]): string[] {
  const terms = countTerms(question);
  const names = new Set(found.flatMap(({ message: { name, role } }) => (name && role !== 'tool' ? name : [])));
  return [...names].filter((name) => [...countTerms(callingName(name)).keys()].some((term) => terms.has(term)));
}

/**
 * The question as these speakers would put it. People say "I" of themselves, so an embedder finds their own name
 * closest to the greetings of others.
 */
export function inFirstPerson(question: string, speakers: readonly string[]): string {
  const names = new Set(speakers.map(callingName));
  return question.replace(/([\p{L}\p{M}\p{N}]+)(['’]s\b)?/gu, (whole, word: string, possessive?: string) => {
    if (!names.has(word)) return whole;
    return possessive ? 'my' : 'I';
  });
}
