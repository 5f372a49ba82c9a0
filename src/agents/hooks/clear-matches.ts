// A search always has a best match. Memory that is added unasked must match clearly, or every prompt would get noise.
import { countTerms, STOP_WORDS, splitWords } from '../../base/index.ts';
import type { Candidate } from '../../context/index.ts';
import { asksToResume, decisionsIn } from '../../sessions/index.ts';

const ABOUT_THE_PAST =
  /\b(decid\w+|decision|agreed?|cho(o?se|sen)|remember|remind|recall|discuss\w*|settled?|convention|earlier|last time|yesterday)\b|\bdid (we|i|you)\b/i;

/** Words that occur in any request to a coding agent, and say nothing about its subject. */
const EVERYDAY = new Set(
  countTerms(`
    add change check code create file fix get go good help let like look make need new now ok okay one please run see
    show tell thank thing think try update use want way work write yes
    agree choose chose decide decision discuss earlier last recall remember remind say said settle time yesterday
  `).keys(),
);
const MIN_SHARED_FRACTION = 0.3;

/**
 * Returns the search terms of each distinct meaningful word. They are grouped by word, so that an identifier with
 * several terms counts once.
 */
function subjectOf(text: string): string[][] {
  const words = splitWords(text.replaceAll('’', "'")).filter((word) => !STOP_WORDS.has(word.toLowerCase()));
  const terms = words.map((word) => [...countTerms(word).keys()].filter((term) => !EVERYDAY.has(term)));
  return [...new Map(terms.filter(({ length }) => length > 0).map((own) => [own.join(), own])).values()];
}

/**
 * Returns a test of whether a candidate clearly matches a prompt. They must share at least two meaningful words, and at
 * least 30% of the shorter text's words. One word is enough for a short question. A message counts only if it states a
 * decision or the prompt asks about the past.
 */
export function clearMatcher(prompt: string): (candidate: Candidate) => boolean {
  const asked = subjectOf(prompt);
  const isAboutPast = ABOUT_THE_PAST.test(prompt);
  const minShared = asked.length <= (isAboutPast ? 2 : prompt.includes('?') ? 1 : 0) ? 1 : 2;
  const resumes = asksToResume(prompt);
  return ({ kind, text, speaker }) => {
    // A message without a speaker is a session's summary.
    if (kind === 'message' && speaker === undefined) return resumes;
    if (kind === 'message' && !isAboutPast && decisionsIn(speaker ?? '', text).length === 0) return false;
    const held = subjectOf(text);
    const terms = new Set(held.flat());
    const shared = asked.filter((own) => own.some((term) => terms.has(term))).length;
    return shared >= Math.max(minShared, MIN_SHARED_FRACTION * Math.min(asked.length, held.length));
  };
}
