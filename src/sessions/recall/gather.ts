import { countTerms, groupBy } from '../../base/index.ts';
import { spokenText } from '../../context/index.ts';
import type { View } from '../../ledger/index.ts';
import { type AddSemanticHits, type Collection, type Hit, otherForms, passagesOf, search } from '../../search/index.ts';
import { selectByValues } from '../../store/index.ts';
import { type MessageRow, readMessages } from '../message-store.ts';
import { type Message, messageId } from '../model.ts';
import { caveatsOf } from './reliability.ts';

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
  const matched = await selectByValues(view, 'messages', 'id', byOwner.keys());
  const rank = new Map([...byOwner.keys()].map((owner, at) => [owner, at]));
  matched.sort((a, b) => (rank.get(a.id) ?? 0) - (rank.get(b.id) ?? 0));

  const rows = new Map(matched.map((row) => [row.id, row]));
  const steps = Array.from({ length: reach.turns }, (_, at) => [at + 1, -at - 1]).flat();
  const closest = hits
    .filter(({ similarity }) => similarity !== undefined)
    .sort((a, b) => (b.similarity ?? 0) - (a.similarity ?? 0))
    .slice(0, semanticLimit * SHARE_WITH_NEIGHBOURS)
    .flatMap(({ owner }) => rows.get(owner) ?? []);
  const best = reach.turns > 0 ? [...matched.slice(0, reach.limit * SHARE_WITH_NEIGHBOURS), ...closest] : [];
  const neighbours = [...groupBy(best, (row) => row.session_id)].map(([sessionId, own]) => {
    // Neighbours that are matches themselves have been read already.
    const known = new Set(matched.flatMap((row) => (row.session_id === sessionId ? row.number : [])));
    const numbers = own
      .flatMap(({ number }) => steps.map((step) => number + step))
      .filter((number) => number > 0 && !known.has(number));
    return neighbourRows(view, sessionId, numbers);
  });
  for (const row of (await Promise.all(neighbours)).flat()) rows.set(row.id, row);
  return readRecalled(view, [...rows.values()], byOwner);
}

async function neighbourRows(view: View, sessionId: string, numbers: readonly number[]): Promise<MessageRow[]> {
  const rows = await selectByValues(view, 'messages', 'number', numbers, '*', { session_id: sessionId });
  return rows
    .filter(({ role, erased_seq }) => role !== 'tool' && erased_seq === null)
    .sort((a, b) => a.number - b.number);
}

/** Reads the rows' messages, except those that the user asked to forget. `hits` is keyed by row id. */
export async function readRecalled(
  view: View,
  rows: readonly MessageRow[],
  hits?: ReadonlyMap<number, Hit[]>,
): Promise<RecalledMessage[]> {
  const ids = rows.map((row) => messageId(row.session_id, row.number));
  const [messages, hidden, caveats] = await Promise.all([
    readMessages(view, rows),
    view.lookups.hiddenAmong(view, ids),
    caveatsOf(view, rows),
  ]);
  return rows.flatMap((row, at) => {
    const message = messages[at];
    return message && !hidden.has(message.id)
      ? spokenPart({ row, message, hits: hits?.get(row.id) ?? [], caveat: caveats.get(row.id) })
      : [];
  });
}

/**
 * Reduces a message to what was said. Version 0.1.0 indexed whole messages, so their hits are mapped to the reduced
 * text.
 */
function spokenPart(found: RecalledMessage): RecalledMessage[] {
  const { message, hits } = found;
  const content = spokenText(message);
  if (content.trim() === '') return [];
  if (content === message.content) return [found];
  const passages = passagesOf(content).map((span) => ({
    span,
    terms: countTerms(content.slice(span.start, span.stop)),
  }));
  const placed = hits.flatMap((hit) => {
    if (passages.some(({ span }) => span.start === hit.start && span.stop === hit.stop)) return hit;
    const passage = passages.find(({ terms }) => hit.terms.some((term) => terms.has(term)));
    return passage ? { ...hit, ...passage.span } : [];
  });
  return hits.length > 0 && placed.length === 0 ? [] : [{ ...found, message: { ...message, content }, hits: placed }];
}
