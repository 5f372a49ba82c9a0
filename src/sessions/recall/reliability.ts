/**
 * This file finds why a recalled message may be unreliable: a fact in it has changed, or it may quote a tool or a web
 * page.
 */
import { groupBy } from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import { rowsAmong, selectIn } from '../../store/index.ts';
import type { MessageRow } from '../message-store.ts';
import { messageId } from '../model.ts';

const EXTERNAL = 'external, unverified';

/** Returns the caveat of each message that has one, by the id of its row. */
export async function caveatsOf(view: View, rows: readonly MessageRow[]): Promise<Map<number, string>> {
  const idOf = ({ session_id, number }: MessageRow, step = 0) => messageId(session_id, number + step);
  // A reply mostly repeats the message that it answers, so it is outdated whenever that message is.
  const answered = rows.filter(({ role }) => role === 'assistant').map((row) => idOf(row, -1));
  const [outdated, firstExternal] = await Promise.all([
    outdatedAmong(view, [...rows.map((row) => idOf(row)), ...answered]),
    firstExternalResults(view, rows),
  ]);
  const caveats = new Map<number, string>();
  for (const row of rows) {
    const { role, trust, session_id, number } = row;
    const isReply = role === 'assistant';
    const mayQuote = isReply && number > (firstExternal.get(session_id) ?? number);
    const marks = [
      outdated.get(idOf(row)) ?? (isReply && outdated.get(idOf(row, -1))),
      ((trust === 'external' && role !== 'tool') || mayQuote) && EXTERNAL,
    ].filter(Boolean);
    if (marks.length > 0) caveats.set(row.id, marks.join(', '));
  }
  return caveats;
}

export const withCaveat = (speaker: string, caveat: string | null | undefined): string =>
  caveat ? `${speaker} (${caveat})` : speaker;

async function outdatedAmong(view: View, ids: readonly string[]): Promise<Map<string, string>> {
  const { db, profile, now } = view;
  const links = await rowsAmong(view, 'memory_sources', 'source', ids, 'source, target');
  const revisions = await selectIn(new Set(links.map(({ target }) => target)), (batch) =>
    db
      .selectFrom('memory_revisions')
      .select(['target', 'state', 'superseded_by', 'from_seq', 'to_seq', 'live'])
      .where('profile', '=', profile)
      .where('target', 'in', batch)
      .execute(),
  );
  const facts = revisions.filter(
    (row) => row.from_seq !== null && row.to_seq === null && (row.live === 'archival' || row.superseded_by),
  );
  const successors = await selectIn(
    facts.flatMap(({ superseded_by }) => superseded_by ?? []),
    (batch) =>
      db
        .selectFrom('memory_revisions')
        .select(['target', 'valid_from', 'live'])
        .where('profile', '=', profile)
        .where('target', 'in', batch)
        .execute(),
  );
  const beginsLater = new Set<string | null>(
    successors.flatMap(({ target, valid_from, live }) => (live && (valid_from ?? 0) > now ? target : [])),
  );
  const hasEnded = (state: string) => (JSON.parse(state).validUntil ?? Number.POSITIVE_INFINITY) <= now;
  const isPast = new Map(
    facts.map(({ target, state, superseded_by }) => [
      target,
      state === null ? !beginsLater.has(superseded_by) : hasEnded(state),
    ]),
  );
  const marks = new Map<string, string>();
  for (const [source, own] of groupBy(links, (link) => link.source)) {
    const states = own.flatMap(({ target }) => isPast.get(target) ?? []);
    if (states.includes(true)) marks.set(source, states.includes(false) ? 'partly outdated' : 'outdated');
  }
  return marks;
}

/**
 * Finds each session's first external tool result. A later reply may quote it, even if an owner appended the reply and
 * it is not marked external.
 */
async function firstExternalResults(
  { db, profile }: View,
  messages: readonly MessageRow[],
): Promise<Map<string, number>> {
  const replies = messages.filter(({ role, trust }) => role === 'assistant' && trust !== 'external');
  const rows = await selectIn(new Set(replies.map(({ session_id }) => session_id)), (batch) =>
    db
      .selectFrom('messages')
      .select(({ fn }) => ['session_id', fn.min('number').as('first')])
      .where('profile', '=', profile)
      .where('session_id', 'in', batch)
      .where('role', '=', 'tool')
      .where('trust', '=', 'external')
      .groupBy('session_id')
      .execute(),
  );
  return new Map(rows.map(({ session_id, first }) => [session_id, first]));
}
