import { countTerms, splitWords } from '../base/index.ts';
import { type Hit, isRelevant, type Question } from '../search/index.ts';

/** The parts of a matching passage that its relevance is judged by. */
interface PassageMatch {
  hits: readonly Hit[];
  /** The question's terms that the passage has. */
  terms: readonly string[];
  heading: string;
  text: string;
}

/** The terms of one word of the question. */
type Word = Question['subject'][number];

/**
 * A task about code shares a word or two with any manual, so a passage needs a third of the task's words, up to this
 * many.
 */
const MAX_WORDS_NEEDED = 4;
const ENOUGH_WORDS = 2;
const END_OF_CLAUSE = /[,;:] | - |\b(?:and|but|because|so|if)\b/i;
const ARTICLE = /^(?:an?|some)$/i;
const POSSESSIVE = /^(?:my|our)$/i;
/** A clause with more keywords than this is not about any single one of them. */
const MAX_WORDS_IN_CLAUSE = { leading: 2, notable: 3 };

const wordsAmong = ({ subject }: Question, terms: readonly string[]): Word[] =>
  subject.filter((forms) => forms.some((term) => terms.includes(term)));

export const sharedWords = (question: Question, terms: readonly string[]): number => wordsAmong(question, terms).length;

const termsIn = (text: string): string[] => [...countTerms(text).keys()];

/**
 * Finds the words that an English question may be about. Every word of a short clause is `notable`. A `leading` word is
 * the question's topic by itself, as in "It broke, so can I get a refund?" and "My chain snapped today". Half of a
 * compound is not: "a pasta recipe" is not about every recipe.
 */
function topicWords(question: Question): Record<'leading' | 'notable', Set<Word>> {
  const clauses = question.query.split(/(?<=[.?!])\s+|\n/).flatMap((sentence) =>
    sentence.split(END_OF_CLAUSE).flatMap((clause) => {
      const tokens = splitWords(clause);
      const words = tokens.map((token) => wordsAmong(question, termsIn(token))[0]);
      const { length } = words.filter(Boolean);
      return length > 0 ? [{ tokens, words, length, asks: sentence.includes('?') }] : [];
    }),
  );
  const [leading, notable] = [new Set<Word>(), new Set<Word>()];
  for (const { tokens, words, length, asks } of clauses) {
    if (length > MAX_WORDS_IN_CLAUSE.notable) continue;
    const follows = (pattern: RegExp, at: number) => pattern.test(tokens[at - 1] ?? '');
    const startsCompound = (at: number) => words[at] && words[at + 1] && follows(ARTICLE, at);
    const isMain = asks || question.subject.length <= MAX_WORDS_IN_CLAUSE.notable;
    for (const [at, word] of words.entries()) {
      if (!word) continue;
      notable.add(word);
      const standsAlone = length <= MAX_WORDS_IN_CLAUSE.leading && !startsCompound(at) && !startsCompound(at - 1);
      if (isMain && (standsAlone || follows(POSSESSIVE, at))) leading.add(word);
    }
  }
  return { leading, notable };
}

/**
 * Returns a test of whether a passage has enough in common with a question to be offered. Any long text shares a word
 * with any question, so one word is only enough if the question or the passage is about it.
 */
export function relevanceTestFor(question: Question, inProject: boolean): (match: PassageMatch) => boolean {
  if (inProject) {
    const needed = Math.min(Math.ceil(question.subject.length / 3), MAX_WORDS_NEEDED);
    return ({ terms, hits }) => sharedWords(question, terms) >= needed || hits.some(({ isClose }) => isClose);
  }
  const { leading, notable } = topicWords(question);
  // A question with "you" or "your" does not count as general. "Do you ship to Norway?" asks about the documents'
  // owner, and a passage can answer it without naming Norway.
  const asked = /\byour?\b/i.test(question.query) ? { ...question, isGeneral: false } : question;
  return ({ hits, terms, heading, text }) => {
    if (wordsAmong(question, termsIn(heading)).some((word) => notable.has(word))) return true;
    if (!isRelevant(asked, hits)) return false;
    const byMeaning = hits.map((hit) => ({ ...hit, terms: [] }));
    const shared = wordsAmong(question, terms);
    if (shared.length >= ENOUGH_WORDS || isRelevant(asked, byMeaning)) return true;
    const counts = countTerms(text);
    const isNamed = (word: Word) => word.some((term) => question.names.includes(term));
    const isRepeated = (word: Word) => word.some((term) => (counts.get(term) ?? 0) > 1);
    return shared.some((word) => leading.has(word) || isNamed(word) || (notable.has(word) && isRepeated(word)));
  };
}
