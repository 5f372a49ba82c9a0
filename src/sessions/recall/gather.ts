import { countTerms, groupBy } from '../../base/index.ts';
import { spokenText } from '../../context/index.ts';
import type { View } from '../../ledger/index.ts';
import { type AddSemanticHits, type Collection, type Hit, otherForms, passagesOf, search } from '../../search/index.ts';
import { selectByValues } from '../../store/index.ts';
import { type MessageRow, readMessages, readNumbered } from '../message-store.ts';
import { type Message, messageId } from '../model.ts';
import { type MessagePlace, readCaveats } from './reliability.ts';

export interface RecalledMessage {
  row: MessageRow;
  /** The message, whose content is reduced to what was said, without the text that an agent added. */
  message: Message;
  /** The message's matching passages, best first. A message that is only the neighbour of a match has none. */
  hits: Hit[];
  /** A warning that the message may be unreliable, or undefined if there is none. */
  caveat: string | undefined;
  /** Whether the message was sent in the period that the question names, or mentions that period. */
  isInPeriod?: boolean;
}

export interface RecallOptions {
  scopes: readonly string[] | undefined;
  limit: number;
  /** The number of turns before and after a match that are read with it. */
  turns: number;
  widen?: AddSemanticHits | undefined;
}

/**
 * Only this share of the matches is read with its neighbours, since the neighbours of weaker matches would never be
 * included.
 */
const SHARE_WITH_NEIGHBOURS = 0.25;
const SEMANTIC_HITS_PER_MATCH = 0.5;

/** Returns the matching messages, best first, followed by their neighbours. */
export async function gatherMessages(
  view: View,
  collections: readonly Collection[],
  query: string,
  reach: RecallOptions,
): Promise<RecalledMessage[]> {
  const semanticLimit = Math.ceil(reach.limit * SEMANTIC_HITS_PER_MATCH);
  const hits: Hit[] = [];
  for (const collection of collections) {
    const matches = await search(collection, [query, ...otherForms(query)].join(' '), reach);
    hits.push(...((await reach.widen?.(collection, matches, { ...reach, limit: semanticLimit })) ?? matches));
  }
  const byOwner = groupBy(
    hits.sort((a, b) => b.score - a.score),
    ({ owner }) => owner,
  );
  const rows = new Map((await selectByValues(view, 'messages', 'id', byOwner.keys())).map((row) => [row.id, row]));
  const matched = [...byOwner.keys()].map((owner) => rows.get(owner)).filter((row) => row !== undefined);
  const closest = hits
    .filter(({ similarity }) => similarity !== undefined)
    .sort((a, b) => (b.similarity ?? 0) - (a.similarity ?? 0))
    .slice(0, semanticLimit * SHARE_WITH_NEIGHBOURS)
    .flatMap(({ owner }) => rows.get(owner) ?? []);
  const best = reach.turns > 0 ? [...matched.slice(0, reach.limit * SHARE_WITH_NEIGHBOURS), ...closest] : [];
  return readRecalled(view, matched, byOwner, neighboursOf(best, matched, reach.turns));
}

/** Lists, for each session, the numbers of the messages around `rows`. Those among `known` are left out. */
function neighboursOf(rows: readonly MessageRow[], known: readonly MessageRow[], turns: number): Map<string, number[]> {
  const bySession = new Map<string, Set<number>>();
  for (const { session_id, number } of rows) {
    const numbers = bySession.get(session_id) ?? new Set();
    for (let other = Math.max(1, number - turns); other <= number + turns; other++) numbers.add(other);
    bySession.set(session_id, numbers);
  }
  for (const { session_id, number } of known) bySession.get(session_id)?.delete(number);
  return new Map([...bySession].map(([sessionId, numbers]) => [sessionId, [...numbers]]));
}

/**
 * Reads the rows' messages and then their neighbours, except those that the user asked to forget. `hits` is keyed by row
 * id. The reads are started together, so that they share round trips.
 */
export async function readRecalled(
  view: View,
  rows: readonly MessageRow[],
  hits?: ReadonlyMap<number, Hit[]>,
  neighbours: ReadonlyMap<string, readonly number[]> = new Map(),
): Promise<RecalledMessage[]> {
  const places: MessagePlace[] = [...rows];
  for (const [session_id, numbers] of neighbours) for (const number of numbers) places.push({ session_id, number });
  const [messages, beside, hidden, caveatOf] = await Promise.all([
    readMessages(view, rows),
    Promise.all([...neighbours].map(([id, numbers]) => readNumbered(view, id, numbers, { except: 'tool' }))),
    view.lookups.hiddenAmong(
      view,
      places.map(({ session_id, number }) => messageId(session_id, number)),
    ),
    readCaveats(view, places),
  ]);
  const found: RecalledMessage[] = [];
  const add = (row: MessageRow, message: Message | undefined) => {
    if (!message || hidden.has(message.id)) return;
    const spoken = spokenPart({ row, message, hits: hits?.get(row.id) ?? [], caveat: caveatOf(row) });
    if (spoken) found.push(spoken);
  };
  for (const [at, row] of rows.entries()) add(row, messages[at]);
  for (const { rows, messageOf } of beside)
    for (const row of rows) if (row.erased_seq === null) add(row, messageOf(row));
  return found;
}

/**
 * Reduces a message to what was said. Version 0.1.0 indexed whole messages, so their hits are mapped to the reduced
 * text.
 */
function spokenPart(found: RecalledMessage): RecalledMessage | undefined {
  const { message, hits } = found;
  const content = spokenText(message);
  if (content.trim() === '') return undefined;
  if (content === message.content) return found;
  const passages = passagesOf(content).map((span) => ({
    span,
    terms: countTerms(content.slice(span.start, span.stop)),
  }));
  const placed = hits.flatMap((hit) => {
    if (passages.some(({ span }) => span.start === hit.start && span.stop === hit.stop)) return hit;
    const passage = passages.find(({ terms }) => hit.terms.some((term) => terms.has(term)));
    return passage ? { ...hit, ...passage.span } : [];
  });
  return hits.length > 0 && placed.length === 0
    ? undefined
    : { ...found, message: { ...message, content }, hits: placed };
}
