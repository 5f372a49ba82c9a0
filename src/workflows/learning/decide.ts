/** Turns a fact that the summarizer offers into the edit that it calls for, or says why there is none. */
import type { TimeZone } from '../../base/index.ts';
import { type Edit, type MemoryItem, saysTheSame } from '../../memory/index.ts';
import { withoutAddedNames } from '../../search/index.ts';
import type { Message } from '../../sessions/index.ts';
import { beginningOf, datesBehind, withFixedDates } from './dating.ts';
import { type Fact, sourceOf, whyUnfounded } from './facts.ts';
import { keyOf } from './keys.ts';
import { type KnownFacts, tellsOfChange } from './known-facts.ts';
import { standingOf } from './standing.ts';

export type Decision =
  | { refused: string }
  /** `key` is the name under which the fact is known from here on. */
  | { key: string; edit: Edit; content: string | undefined };

export interface Evidence {
  messages: readonly Message[];
  known: KnownFacts;
  zoneOf(message: Message): TimeZone;
  /** Gives the time at which a stored fact was said, which may be long before it was learned. */
  statedAt(item: MemoryItem): Promise<number>;
}

export const IS_OLDER = 'memory has something newer under';
const CONFIDENCE = 0.7;

export async function decide(fact: Fact, { messages, known, zoneOf, statedAt }: Evidence): Promise<Decision> {
  const message = sourceOf(fact.quote, messages);
  if (!message) return { refused: 'no user said what it quotes' };
  const moment = { now: Date.parse(message.createdAt), zone: zoneOf(message) };
  const key = keyOf(fact, message.content, known);
  const old = known.get(key);
  const item = old?.item;
  const cited = { confidence: CONFIDENCE, derivedFrom: [message.id] };
  if (item && (await statedAt(item)) > moment.now) return { refused: `${IS_OLDER} ${key}` };
  // A fact cannot begin before the one that it replaces, however early a date the user gives for the change.
  const earliest = item ? Math.min(Date.parse(item.validFrom), await statedAt(item)) : Number.NEGATIVE_INFINITY;
  const begins = new Date(Math.max(earliest, await beginningOf(fact.quote, moment)));

  const before = messages[messages.indexOf(message) - 1];
  // An answer such as "Lisbon" has its sense from the question before it.
  const around = [before?.content, message.name, await datesBehind(message.content, moment), old?.content].join('\n');
  // A small model may see that a fact has changed, and still write the old one again. The user's own words then stand in.
  const repeatsOld =
    fact.action === 'update' &&
    old !== undefined &&
    saysTheSame(fact.content, old.content) &&
    tellsOfChange(fact.quote);
  const stated = repeatsOld
    ? `The user said: ${fact.quote}`
    : withoutAddedNames(fact.content, `${message.content}\n${around}`);
  const refused = whyUnfounded({ ...fact, key, content: stated }, message, around);
  if (fact.action === 'end' && item && (refused || !standsAlone(fact, old.content))) {
    const ends = Math.max(begins.getTime(), Math.min(Date.parse(item.validFrom), moment.now));
    // A plan that is called off ends before it has begun.
    const times = {
      validUntil: new Date(ends),
      ...(ends < Date.parse(item.validFrom) && { validFrom: new Date(ends) }),
    };
    return { key, content: undefined, edit: { op: 'replace', item: item.id, ...times, ...cited } };
  }
  if (refused) return { refused };

  // Memory passes over a repeat, and notes that this message says it too.
  const content = fact.action === 'skip' && old ? old.content : await withFixedDates(stated, moment);
  const isNamed = item !== undefined && item.key === null;
  const identity = isNamed ? { supersedes: item.id } : { key };
  const isLater = item !== undefined && begins.getTime() < Date.parse(item.validFrom);
  const edit: Edit = {
    op: 'insert',
    content,
    ...identity,
    validFrom: isLater ? undefined : begins,
    ...standingOf(content, fact.kind),
    ...cited,
  };
  return { key, content, edit };
}

/** "The user quit their job" is worth keeping in the old fact's place. The old fact's own words only name what has ended. */
const standsAlone = ({ content }: Fact, old: string): boolean =>
  !saysTheSame(content, old) &&
  /\b(?:quit|left|stopped|sold|no longer|not|gave up|broke up|died|lost)\b|n't\b/i.test(content);
