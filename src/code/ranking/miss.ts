import { largest } from '../../base/index.ts';
import type { Keyword, Query, QueryTerm } from '../query/query.ts';
import { partsOfName } from './file-names.ts';
import type { Ranking } from './retrieve.ts';

/** A word that occurs fewer times than this in every file is only mentioned in passing. */
const MIN_REPEATS_OF_SUBJECT = 4;
/** If more than this many of a task's keywords occur in the project, the task is never treated as a miss. */
const MAX_KNOWN_WORDS = 6;

/**
 * Decides whether the project lacks what a task is about. The models only compare candidates with each other, so the
 * best one looks good even when all are bad. This function checks how much of the task's vocabulary occurs in the
 * project at all.
 */
export function isMiss({ query, files }: Ranking): boolean {
  const { keywords, wording } = query;
  const asksBeyondSource = [...wording.roles].some((role) => role !== 'config');
  // A proper name that only appears once or twice in prose counts as absent.
  const isAbsent = (word: Keyword): boolean =>
    word.files === 0 || (word.isIncidental && wording.isQuestion && !asksBeyondSource && isProperName(word, query));
  const known = keywords.filter((word) => !isAbsent(word));
  if (files.length === 0 || (known.length === 0 && query.terms.length === 0)) return true;
  const termOf = new Map(query.terms.map((term) => [term.term, term]));
  const missing = keywords.filter((word) => word.inTitle && isAbsent(word) && !isNewName(word, termOf));
  const namesItsCode =
    files.some(({ signals }) => signals.placed) ||
    known.some(({ word, isIdentifier }) => isIdentifier || query.namesToList.includes(word));
  if (missing.length === 0 || known.length > MAX_KNOWN_WORDS || namesItsCode) return false;
  // A missing proper name suggests a miss. A question assumes that its subject exists, and a name such as Stripe has no
  // synonym that the code could use.
  const lacksName = missing.some((word) => isProperName(word, query));
  if (known.length === 0 || (wording.isQuestion && lacksName && known.length <= 3)) return true;

  const isInPath = ({ term }: Keyword): boolean => (termOf.get(term)?.inPaths.length ?? 0) > 0;
  const mostRepeats = ({ term }: Keyword): number => largest(termOf.get(term)?.inBodies ?? [], ({ count }) => count);
  const inPassing = known.filter((word) => !isInPath(word) && mostRepeats(word) < MIN_REPEATS_OF_SUBJECT);
  const knownTerms = known.flatMap(({ term }) => termOf.get(term) ?? []);
  const mostTogether = largest(
    files.flatMap(({ chunks }) => chunks),
    ({ match }) => knownTerms.filter((term) => match.counts.has(term)).length,
  );
  const against = missing.length + Number(lacksName) + inPassing.length / 2;
  // A change request introduces new words, so it takes more evidence to call it a miss than it does for a question.
  const support = mostTogether + (known.some(isInPath) ? 0.5 : 0) + (wording.isQuestion ? 0 : 1);
  return against >= support;
}

/**
 * Whether an identifier is made of the project's own words. Such a name is probably one that the task wants added, so
 * its absence does not suggest a miss.
 */
function isNewName(word: Keyword, termOf: ReadonlyMap<string, QueryTerm>): boolean {
  const parts = partsOfName(word.word).filter((part) => part.length > 2);
  return word.isIdentifier && parts.length > 1 && parts.filter((part) => termOf.has(part)).length >= parts.length / 2;
}

const isProperName = ({ word }: Keyword, { words }: Query): boolean => /^\p{Lu}/u.test(word) && word !== words[0];
