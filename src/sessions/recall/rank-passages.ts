import { countTerms, groupBy, largest, splitWords, weigh } from '../../base/index.ts';
import { type Hit, passagesOf, type Span } from '../../search/index.ts';
import { messageId } from '../model.ts';
import type { Found } from './gather.ts';

/** Their sum is the log-odds that a passage is needed, for its length. docs/benchmarks.md says how they were fitted. */
export const WEIGHTS = {
  /** BM25 of the passage, as a share of the best. The next five are the same, of others. */
  own: 2,
  message: 1,
  before: 1,
  after: 1,
  twoAway: 0.6,
  session: 1,
  /** The share of the question's terms that the message has, alone and with the turns beside it. */
  coverage: 0,
  jointCoverage: 0,
  /** The turn before it matches and asks a question. */
  answers: 0,
  /** The question names its speaker, and no other. "I" names the user. */
  speaker: 1,
  /** The question names another speaker. */
  otherSpeaker: 0,
  /** An assistant's turns mostly repeat and advise. */
  assistant: 0,
  /** It speaks in the first person. */
  personal: 0,
  /** The question asks for a time or a number, and it has one. */
  dated: 0,
  counted: 0,
  /** It ends with a question. */
  asks: 0,
  /** It opens its session, where people bring their news. */
  opening: 0,
  size: 0,
  /** A passage is only this much of its message. */
  share: 0,
};

export interface RankedPassage extends Span {
  found: Found;
  index: number;
  hit: Hit | undefined;
  signals: Record<keyof typeof WEIGHTS, number>;
  odds: number;
}

const FIRST_PERSON = /\b(i|my|me|we|our)\b/i;
const ASKS_TIME =
  /\b(when|how long|what (date|day|month|year|time)|which (month|year)|how many (days|weeks|months|years))\b/i;
const HAS_TIME =
  /\b(yesterday|today|tomorrow|tonight|ago|last|next|since|recently|week|weekend|month|year|\w+day|jan\w*|feb\w*|march|april|may|june|july|aug\w*|sept\w*|oct\w*|nov\w*|dec\w*)s?\b/i;
const ASKS_NUMBER = /\bhow (many|much|often|old)\b/i;
const HAS_NUMBER = /\d|\b(two|three|four|five|six|seven|eight|nine|ten|twice|second|third)\b/i;
const MOST_PASSAGES = 12;

/** Best first. */
export function rankPassages(question: string, found: readonly Found[]): RankedPassage[] {
  const best = largest(found, ({ hits }) => hits[0]?.score ?? 0) || 1;
  const scoreOf = (one: Found | undefined): number => (one?.hits[0]?.score ?? 0) / best;
  const byId = new Map(found.map((one) => [one.message.id, one]));
  const ofSession = new Map(
    [...groupBy(found, ({ row }) => row.session_id)].map(([id, own]) => [id, largest(own, scoreOf)]),
  );
  const termsOf = (...some: (Found | undefined)[]) =>
    new Set(some.flatMap((one) => one?.hits.flatMap(({ terms }) => terms) ?? []));
  const allTerms = termsOf(...found).size || 1;
  const named = namedSpeaker(question, found);
  const [asksTime, asksNumber] = [ASKS_TIME.test(question), ASKS_NUMBER.test(question)];

  const passages = found.flatMap((one) => {
    const { content, sessionId, seq, role } = one.message;
    const [twoBefore, before, after, twoAfter] = [-2, -1, 1, 2].map((step) =>
      byId.get(messageId(sessionId, seq + step)),
    );
    const ofMessage = {
      ...{ message: scoreOf(one), before: scoreOf(before), after: scoreOf(after) },
      ...{ twoAway: Math.max(scoreOf(twoBefore), scoreOf(twoAfter)), session: ofSession.get(sessionId) ?? 0 },
      ...{ coverage: termsOf(one).size / allTerms, jointCoverage: termsOf(before, one, after).size / allTerms },
      answers: before?.message.content.slice(-200).includes('?') ? scoreOf(before) : 0,
      ...{ speaker: Number(named?.(one) === true), otherSpeaker: Number(named?.(one) === false) },
      ...{ assistant: Number(role === 'assistant'), opening: Number(seq <= 2) },
    };
    return passagesOf(content).flatMap((span, index): RankedPassage[] => {
      const hit = one.hits.find(({ start }) => start === span.start);
      if (!hit && index >= MOST_PASSAGES) return [];
      const text = content.slice(span.start, span.stop);
      const signals = {
        ...{ ...ofMessage, own: (hit?.score ?? 0) / best, personal: Number(FIRST_PERSON.test(text)) },
        ...{ dated: Number(asksTime && HAS_TIME.test(text)), counted: Number(asksNumber && HAS_NUMBER.test(text)) },
        ...{
          asks: Number(text.trimEnd().endsWith('?')),
          size: Math.log(text.length + 20),
          share: Math.log(text.length / content.length),
        },
      };
      return [{ ...span, found: one, index, hit, signals, odds: weigh(signals, WEIGHTS) }];
    });
  });
  return passages.sort((a, b) => b.odds - a.odds);
}

/** Tells whether a message is by the one speaker that the question names. Undefined if it names none, or several. */
function namedSpeaker(question: string, found: readonly Found[]): ((one: Found) => boolean) | undefined {
  const terms = countTerms(question);
  const names = new Set(found.flatMap(({ message: { name, role } }) => (name && role !== 'tool' ? name : [])));
  const named = [...names].filter((name) =>
    [...countTerms(splitWords(name)[0] ?? '').keys()].some((term) => terms.has(term)),
  );
  if (named.length === 1) return ({ message }) => message.name === named[0];
  const isAboutUser =
    named.length === 0 && FIRST_PERSON.test(question) && found.some(({ row }) => row.role === 'assistant');
  return isAboutUser ? ({ row }) => row.role === 'user' : undefined;
}
