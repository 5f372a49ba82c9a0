import { groupBy, largest, STOP_WORDS, splitWords, weighSignals } from '../../base/index.ts';
import { type Hit, type PassageRange, passagesOf, type Question, type ScoreParts } from '../../search/index.ts';
import type { RecalledMessage } from './gather.ts';
import { isStandingInstruction } from './instructions.ts';
import { speakersIn } from './speakers.ts';

/**
 * The weights of the signals that come from the wording of the question and the message. They are the same with and
 * without an embedder.
 */
export const CUE_WEIGHTS = {
  /** The message was sent in the period that the question names, or mentions that period. */
  inPeriod: 3,
  instruction: 2.3,
  /** The passage states a preference of the user's, and the task is about the present. */
  preference: 2.1,
  /** The passage names a time, and the question asks when. */
  when: 0.7,
  /** The number of word pairs that the passage shares with the question, on a log scale. */
  phrase: 0.7,
  /** The score of the message that this one answers, if the question is about a reply. */
  reply: 0.7,
};

/**
 * The weighted sum of the signals is the log-odds that a passage is needed, adjusted for its length. docs/benchmarks.md
 * says how the weights were fitted.
 */
const WEIGHTS = {
  /**
   * The passage's BM25 score relative to the best. The next four are the best such score in its message, the next turn,
   * two turns away and its session.
   */
  own: 0.4,
  message: 2.2,
  after: 0.6,
  twoAway: 1,
  session: 3.3,
  /** The relative score of the previous turn, if that turn asks a question. */
  answers: 1.5,
  /** The share of the question's terms that the message contains: alone, and together with the adjacent turns. */
  coverage: 1.2,
  jointCoverage: 2.3,
  /** The question names one speaker, and the message is by another. "I" names the user. */
  otherSpeaker: -2.3,
  /** The passage is in the first person, as facts about people usually are. */
  personal: 0.6,
  size: -1.05,
  /** The passage's share of its message's length, on a log scale. */
  share: 1.4,
  ...CUE_WEIGHTS,
};

export interface RankedPassage extends PassageRange {
  found: RecalledMessage;
  index: number;
  hit: Hit | undefined;
  signals: Record<keyof typeof WEIGHTS, number>;
  odds: number;
  parts?: ScoreParts;
}

const FIRST_PERSON = /\b(i|my|me|we|our)\b/i;
const ABOUT_A_REPLY =
  /\byou (\w+ )?(said|told|gave|wrote|say|tell|give|\w{3,}ed)\b|\bdid you\b|\byour (answer|advice|suggestion|reply)/i;
const PREFERENCE = /\bI(?: prefer|['’]d rather| would rather)\b/i;
const ASKS_WHEN = /^when|how long|what (?:date|year|month)/i;
const NAMES_A_TIME = /\b(?:yesterday|last|ago|next|since|today|tomorrow|years?|months?|20\d\d)\b/i;
const ENDING = /(?:s|ed|ing)$/;
const MAX_PASSAGES = 12;

/** Lists the pairs of adjacent words, without stop words and common endings. */
function pairsIn(text: string): string[] {
  const pairs: string[] = [];
  let before: string | undefined;
  for (const word of splitWords(text.toLowerCase())) {
    if (STOP_WORDS.has(word)) continue;
    const stem = word.replace(ENDING, '');
    if (before !== undefined) pairs.push(`${before} ${stem}`);
    before = stem;
  }
  return pairs;
}

/** Counts the different terms of the question that the messages contain. */
function countMatchedTerms(messages: readonly (RecalledMessage | undefined)[]): number {
  const matched: string[] = [];
  for (const one of messages)
    for (const { terms } of one?.hits ?? []) for (const term of terms) if (!matched.includes(term)) matched.push(term);
  return matched.length;
}

export const asksSomething = (one: RecalledMessage | undefined): boolean =>
  one?.message.content.slice(-200).includes('?') ?? false;

/** Splits the messages into passages, scores them, and returns them best first. */
export function rankPassages(
  { query: question, isAboutPast, asksForOverview }: Question,
  found: readonly RecalledMessage[],
): RankedPassage[] {
  const askedPairs = new Set(pairsIn(question));
  const [asksWhen, isAboutReply] = [ASKS_WHEN.test(question), ABOUT_A_REPLY.test(question)];
  const best = largest(found, ({ hits }) => hits[0]?.score ?? 0) || 1;
  const scoreOf = (one: RecalledMessage | undefined): number => (one?.hits[0]?.score ?? 0) / best;
  const sessions = new Map(
    [...groupBy(found, ({ row }) => row.session_id)].map(([id, own]) => [
      id,
      { score: largest(own, scoreOf), byNumber: new Map(own.map((one) => [one.row.number, one])) },
    ]),
  );
  const allTerms = countMatchedTerms(found) || 1;
  const named = namedSpeaker(question, found);
  const sharedPairs = (text: string) => new Set(pairsIn(text).filter((pair) => askedPairs.has(pair))).size;

  const passages: RankedPassage[] = [];
  for (const one of found) {
    const { content, sessionId, seq } = one.message;
    const session = sessions.get(sessionId);
    const turn = (step: number) => session?.byNumber.get(seq + step);
    const [before, after] = [turn(-1), turn(1)];
    const [coverage, jointCoverage] = [countMatchedTerms([one]), countMatchedTerms([before, one, after])];
    for (const [index, { start, stop }] of passagesOf(content).entries()) {
      const hit = one.hits.find((other) => other.start === start);
      if (!hit && index >= MAX_PASSAGES) continue;
      const text = content.slice(start, stop);
      const signals = {
        message: scoreOf(one),
        after: scoreOf(after),
        twoAway: Math.max(scoreOf(turn(-2)), scoreOf(turn(2))),
        session: session?.score ?? 0,
        coverage: coverage / allTerms,
        jointCoverage: jointCoverage / allTerms,
        answers: asksSomething(before) ? scoreOf(before) : 0,
        inPeriod: Number(one.isInPeriod === true),
        instruction: Number(isStandingInstruction(one)),
        reply: isAboutReply && one.row.role === 'assistant' ? scoreOf(before) : 0,
        otherSpeaker: Number(named?.(one) === false),
        own: (hit?.score ?? 0) / best,
        preference: Number(!isAboutPast && !asksForOverview && one.row.role === 'user' && PREFERENCE.test(text)),
        when: Number(asksWhen && NAMES_A_TIME.test(text)),
        phrase: (hit?.terms.length ?? 0) > 1 ? Math.log1p(sharedPairs(text)) : 0,
        personal: Number(FIRST_PERSON.test(text)),
        size: Math.log(text.length + 20),
        share: Math.log(text.length / content.length),
      };
      passages.push({ start, stop, found: one, index, hit, signals, odds: weighSignals(signals, WEIGHTS) });
    }
  }
  return passages.sort((a, b) => b.odds - a.odds);
}

/**
 * Returns a function that tests whether a message is by the one speaker that the question names. Returns undefined if
 * it names none, or several.
 */
function namedSpeaker(
  question: string,
  found: readonly RecalledMessage[],
): ((one: RecalledMessage) => boolean) | undefined {
  const named = speakersIn(question, found);
  if (named.length === 1) return ({ message }) => message.name === named[0];
  const isAboutUser =
    named.length === 0 &&
    FIRST_PERSON.test(question) &&
    !ABOUT_A_REPLY.test(question) &&
    found.some(({ row }) => row.role === 'assistant');
  return isAboutUser ? ({ row }) => row.role === 'user' : undefined;
}
