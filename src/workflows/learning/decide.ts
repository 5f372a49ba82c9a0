/** Turns a fact that the summarizer proposes into a memory edit, or gives the reason for refusing it. */
import type { TimeZone } from '../../base/index.ts';
import { type Edit, type MemoryItem, saysTheSame } from '../../memory/index.ts';
import { withoutAddedNames } from '../../search/index.ts';
import type { Message } from '../../sessions/index.ts';
import { beginningOf, datesImpliedBy, withFixedDates } from './dating.ts';
import { type ProposedFact, sourceOf, whyUnsupported } from './facts.ts';
import { keyOf } from './keys.ts';
import { type KnownFacts, mentionsChange } from './known-facts.ts';
import { pinningOf } from './pinning.ts';

export type FactDecision =
  | { refused: string }
  /** `key` is the key that the fact has from now on. */
  | { key: string; edit: Edit; content: string | undefined };

export interface LearningContext {
  messages: readonly Message[];
  known: KnownFacts;
  zoneOf(message: Message): TimeZone;
  /** Returns the time at which a stored fact was stated, which may be long before it was learned. */
  statedAt(item: MemoryItem): Promise<number>;
}

export const IS_OLDER = 'memory has something newer under';
const CONFIDENCE = 0.7;

export async function decideOnFact(
  fact: ProposedFact,
  { messages, known, zoneOf, statedAt }: LearningContext,
): Promise<FactDecision> {
  const message = sourceOf(fact.quote, messages);
  if (!message) return { refused: 'no user said what it quotes' };
  const moment = { now: Date.parse(message.createdAt), zone: zoneOf(message) };
  const key = keyOf(fact, message.content, known);
  const old = known.get(key);
  const item = old?.item;
  const cited = { confidence: CONFIDENCE, derivedFrom: [message.id] };
  if (item && (await statedAt(item)) > moment.now) return { refused: `${IS_OLDER} ${key}` };
  // A fact cannot begin before the fact that it replaces, even if the user gives an earlier date for the change.
  const earliest = item ? Math.min(Date.parse(item.validFrom), await statedAt(item)) : Number.NEGATIVE_INFINITY;
  const begins = new Date(Math.max(earliest, await beginningOf(fact.quote, moment)));

  const before = messages[messages.indexOf(message) - 1];
  // The previous message counts as context, because an answer such as "Lisbon" depends on the question before it.
  const context = [before?.content, message.name, await datesImpliedBy(message.content, moment), old?.content].join(
    '\n',
  );
  // A small model may notice that a fact has changed, and still repeat the old one. The user's own words are then used.
  const repeatsOld =
    fact.action === 'update' &&
    old !== undefined &&
    saysTheSame(fact.content, old.content) &&
    mentionsChange(fact.quote);
  const stated = repeatsOld
    ? `The user said: ${fact.quote}`
    : withoutAddedNames(fact.content, `${message.content}\n${context}`);
  const refused = whyUnsupported({ ...fact, key, content: stated }, message, context);
  if (fact.action === 'end' && item && (refused || !standsAlone(fact, old.content))) {
    const ends = Math.max(begins.getTime(), Math.min(Date.parse(item.validFrom), moment.now));
    // A plan that is cancelled ends before it begins, so its start is moved back too.
    const times = {
      validUntil: new Date(ends),
      ...(ends < Date.parse(item.validFrom) && { validFrom: new Date(ends) }),
    };
    return { key, content: undefined, edit: { op: 'replace', item: item.id, ...times, ...cited } };
  }
  if (refused) return { refused };

  // For a known fact, the old content is inserted again. Memory ignores the repeat, and records this message as a
  // source.
  const content = fact.action === 'skip' && old ? old.content : await withFixedDates(stated, moment);
  const hasNoKey = item !== undefined && item.key === null;
  const identity = hasNoKey ? { supersedes: item.id } : { key };
  const isLater = item !== undefined && begins.getTime() < Date.parse(item.validFrom);
  const edit: Edit = {
    op: 'insert',
    content,
    ...identity,
    validFrom: isLater ? undefined : begins,
    ...pinningOf(content, fact.kind),
    ...cited,
  };
  return { key, content, edit };
}

/**
 * Checks whether the end of a fact is a fact of its own, such as "The user quit their job". A repeat of the old fact
 * only identifies what has ended.
 */
const standsAlone = ({ content }: ProposedFact, old: string): boolean =>
  !saysTheSame(content, old) &&
  /\b(?:quit|left|stopped|sold|no longer|not|gave up|broke up|died|lost)\b|n't\b/i.test(content);
