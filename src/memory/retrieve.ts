/** This file finds the blocks and items that one profile's memory has for a task. */

import { sql } from 'kysely';
import { type Config, dateInWords, isWithin, overlaps, type TimeRange, toWallTime } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import { type AddSemanticHits, datesIn, isRelevant, type LocalTime, type Question } from '../search/index.ts';
import { runCached } from '../store/index.ts';
import { FactLinks, listSuccessors } from './fact-links.ts';
import { hiddenAmong, readRequestsToForget } from './forgotten.ts';
import { predecessorsOf, successorsOf } from './history.ts';
import { liveItems, withheldItems } from './indexing.ts';
import {
  hasValue,
  isConversationRecord,
  type LiveRevision,
  type MemoryValue,
  startOf,
  type Tier,
  validityOf,
} from './model.ts';
import { hasLearnedFacts } from './outdated-messages.ts';
import { type ItemMatch, recallEnough, recallFrom } from './recall.ts';
import { hydrate, namespaceColumns, type RevisionRow, revisionsOf } from './revisions.ts';
import { isSensitive } from './sensitive.ts';
import { GLOBAL } from './settings.ts';

export interface RetrievedMemory {
  profile: string;
  blocks: LiveRevision[];
  pinned: LiveRevision[];
  working: LiveRevision[];
  matches: ItemMatch[];
  /** The items that the question selects without naming their subject: by their time, or as facts about the user. */
  selected: LiveRevision[];
  /**
   * The earlier facts that the matches have superseded, if the question asks about the past or those facts are still
   * valid.
   */
  past: ItemMatch[];
  withheld: ItemMatch[];
}

export interface RetrievalRequest extends LocalTime {
  question: Question;
  /** The namespaces, from the narrowest to the widest. */
  scopes: readonly string[];
  limit: number;
  widen: AddSemanticHits | undefined;
}

const MAX_LISTED = 100;
const MAX_UNMATCHED = 20;
const MAX_PINNED = 500;
const MAX_WITHHELD = 10;
const MATCHES_WITH_PAST = 10;

/** Returns the newest live blocks or items of one namespace that have not expired. */
export async function newestIn(
  view: View,
  kinds: readonly (Tier | 'block')[],
  namespace: string,
  limit = MAX_LISTED,
): Promise<LiveRevision[]> {
  const { db, profile, now } = view;
  const columns = namespaceColumns(namespace);
  const shape = `newest ${limit} of ${kinds.length} kinds in ${columns.length} namespaces`;
  const rows = await runCached(db, shape, [profile, ...columns, now, ...kinds], () =>
    revisionsOf(view)
      .where('namespace', 'in', columns)
      .where((row) => row.or([row('expires_at', 'is', null), row('expires_at', '>', now)]))
      .where('live', 'in', kinds)
      .orderBy('id', 'desc')
      .limit(sql.lit(limit)),
  );
  return (await hydrate(view, rows)).filter(hasValue);
}

/**
 * Picks the newest live items in the scopes. The rows are filtered in JavaScript, because a condition on `live` in SQL
 * could make SQLite choose the index of all live rows.
 */
async function liveAmong(view: View, current: readonly RevisionRow[], scopes: readonly string[], limit: number) {
  const namespaces = new Set(scopes.flatMap(namespaceColumns));
  const live = current.filter(
    ({ live, namespace }) => live !== null && live !== 'block' && namespaces.has(namespace ?? ''),
  );
  return (await hydrate(view, live.sort((a, b) => b.id - a.id).slice(0, limit))).filter(hasValue);
}

export async function pinnedIn(view: View, scopes: readonly string[]): Promise<LiveRevision[]> {
  const rows = await runCached(view.db, 'pinned', [view.profile, 'pinned'], () =>
    revisionsOf(view).where('standing', '=', 'pinned').where('to_seq', 'is', null),
  );
  return liveAmong(view, rows, scopes, MAX_PINNED);
}

export async function retrieveMemory(view: View, wanted: RetrievalRequest, config: Config): Promise<RetrievedMemory> {
  const { question, scopes, limit, widen } = wanted;
  // A sensitive fact is checked as if the question were not personal. A loose similarity is enough for a personal
  // question, but it must not bring up such a fact.
  const isRelated = ({ hits, revision }: ItemMatch) =>
    isRelevant(
      question.isPersonal && isSensitive(revision.value.content.slice(0, 1000))
        ? { ...question, isPersonal: false }
        : question,
      hits,
    );
  // An episode that quotes a conversation only repeats its messages, so it is wanted only if the question asks about a
  // period that includes it.
  const isWanted = ({ revision: { value } }: ItemMatch) =>
    !isConversationRecord(value) || (question.period !== undefined && isWithin(startOf(value), question.period));
  const searches = question.subject.length > 0;
  const links = new FactLinks(view);
  const needsEarlierFacts = question.isAboutPast || question.period !== undefined;
  const readLinks = (of: { successors: boolean }) => (ids: readonly number[]) =>
    links.readAhead(ids, { ...of, earlier: needsEarlierFacts });
  // These reads are started together, so that they share round trips.
  const [found, hidden, working, blocks, pinned, selected] = await Promise.all([
    searches
      ? recallEnough(
          liveItems(view),
          question.query,
          { scopes, limit, widen, readAhead: readLinks({ successors: false }) },
          config,
        )
      : [],
    searches
      ? recallFrom(
          withheldItems(view),
          question.query,
          { scopes, limit, readAhead: readLinks({ successors: true }) },
          config,
        )
      : [],
    Promise.all(scopes.map((namespace) => newestIn(view, ['working'], namespace))),
    newestIn(view, ['block'], GLOBAL),
    pinnedIn(view, scopes),
    selectedBy(view, wanted, config),
    // These reads fill the transaction's cache for later lookups.
    searches && readRequestsToForget(view),
    searches && hasLearnedFacts(view),
    needsEarlierFacts && listSuccessors(view),
  ]);
  const withheld = hidden.filter(isRelated);
  const direct = found.filter(isRelated).filter(isWanted);
  const matches = await withSuccessors(view, direct, withheld, links);

  const hasAnswer = matches.some(({ revision }) => !revision.value.pinned) || selected.length > 0;
  if (question.asksOwnFact && !question.period && searches && !hasAnswer) selected.push(...(await factsFromUser(view)));
  const asMatch = (revision: LiveRevision): ItemMatch => ({
    profile: view.profile,
    revision,
    hits: [],
    age: 1,
    score: 0,
  });

  return {
    profile: view.profile,
    blocks,
    pinned,
    working: working.flat(),
    matches,
    selected,
    past: await pastOf(
      view,
      [...matches, ...selected.filter(({ value }) => startOf(value) > view.now).map(asMatch)],
      wanted,
      links,
    ),
    withheld: withheld.slice(0, MAX_WITHHELD),
  };
}

/** Adds the current facts that have replaced superseded matches, so that the old wording finds the new fact. */
export async function withSuccessors(
  view: View,
  direct: readonly ItemMatch[],
  withheld: readonly ItemMatch[],
  links = new FactLinks(view),
): Promise<ItemMatch[]> {
  const superseded = withheld.filter(({ revision }) => revision.fromSeq !== null);
  const forgotten = await hiddenAmong(
    view,
    superseded.map(({ revision }) => revision.target),
  );
  const best = Math.max(0, ...direct.map(({ score }) => score));
  const successors = await successorsOf(
    links,
    superseded.filter(({ revision }) => !forgotten.has(revision.target)),
    best,
  );
  const matches = new Map(direct.map((match) => [match.revision.target, match]));
  for (const successor of successors) {
    const own = matches.get(successor.revision.target);
    matches.set(successor.revision.target, own ? { ...own, score: Math.max(own.score, successor.score) } : successor);
  }
  return [...matches.values()];
}

/** Returns the earlier facts of these matches, without those that the user asked to forget. */
export async function earlierFacts(
  view: View,
  matches: readonly ItemMatch[],
  links = new FactLinks(view),
): Promise<ItemMatch[]> {
  const earlier = await predecessorsOf(links, matches);
  const forgotten = await hiddenAmong(
    view,
    earlier.map(({ revision }) => revision.target),
  );
  return earlier.filter(({ revision }) => !forgotten.has(revision.target));
}

async function pastOf(
  view: View,
  matches: readonly ItemMatch[],
  { question, now }: RetrievalRequest,
  links: FactLinks,
): Promise<ItemMatch[]> {
  const { isAboutPast, period } = question;
  const asked =
    period ?? (isAboutPast ? { since: Number.NEGATIVE_INFINITY, until: now } : { since: now, until: now + 1 });
  const best = matches.toSorted((a, b) => b.score - a.score).slice(0, MATCHES_WITH_PAST);
  const later = best.filter(({ revision: { value } }) => value.tier === 'archival' && startOf(value) > asked.since);
  const earlier = await earlierFacts(view, later, links);
  return earlier.filter(({ revision }) =>
    period || !isAboutPast ? overlaps(validityOf(revision.value), asked) : true,
  );
}

async function selectedBy(view: View, wanted: RetrievalRequest, config: Config): Promise<LiveRevision[]> {
  const { isAboutUser, period, subject } = wanted.question;
  if (isAboutUser) {
    const facts = await newestIn(view, ['archival'], GLOBAL, wanted.limit * 2);
    return facts.filter(({ value }) => value.provenance.role !== 'system');
  }
  if (!period) return [];
  const mentioning = await mentioningPeriod(view, period, wanted, config);
  if (subject.length > 0) return mentioning;
  const begun = revisionsOf(view).where('valid_from', '>=', period.since).where('valid_from', '<', period.until);
  return [
    ...mentioning,
    ...(await liveAmong(view, await begun.where('to_seq', 'is', null).execute(), wanted.scopes, MAX_LISTED)),
  ];
}

/**
 * Lists the facts that were learned from the user. A question may share no word with its answer, and a person's facts
 * are few, so the model can choose among them.
 */
async function factsFromUser(view: View): Promise<LiveRevision[]> {
  const isFromMessage = ({ provenance }: MemoryValue) =>
    provenance.role === 'agent' && provenance.derivedFrom.some((id) => id.includes(':'));
  const facts = await newestIn(view, ['archival'], GLOBAL);
  return facts
    .filter(({ value }) => isFromMessage(value) && !isSensitive(`${value.key} ${value.content}`))
    .slice(0, MAX_UNMATCHED);
}

/** Finds the facts that name a day in the period, as "The exam is on 5 May 2030" does. */
async function mentioningPeriod(
  view: View,
  period: TimeRange,
  { scopes, limit, zone }: RetrievalRequest,
  config: Config,
) {
  const months = [period.since, period.until - 1].map((time) =>
    dateInWords(toWallTime(time, zone)).replace(/^\d+ /, ''),
  );
  const found: LiveRevision[] = [];
  for (const { revision } of await recallFrom(liveItems(view), months.join(' '), { scopes, limit }, config)) {
    const { content, createdAt } = revision.value;
    const dates = content.length > 1000 ? [] : await datesIn(content, { now: createdAt, zone });
    if (dates.some((date) => overlaps(date, period) && date.until - date.since <= period.until - period.since))
      found.push(revision);
  }
  return found;
}
