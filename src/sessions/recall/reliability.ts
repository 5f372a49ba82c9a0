/**
 * This file finds why a recalled message may be unreliable: a fact in it has changed, or it may quote a tool or a web
 * page.
 */
import type { View } from '../../ledger/index.ts';
import { selectIn } from '../../store/index.ts';
import type { MessageRow } from '../message-store.ts';
import { messageId } from '../model.ts';

const EXTERNAL = 'external, unverified';

/** Returns the caveat of each message that has one, by the id of its row. */
export async function caveatsOf(view: View, rows: readonly MessageRow[]): Promise<Map<number, string>> {
  const idOf = ({ session_id, number }: MessageRow, step = 0) => messageId(session_id, number + step);
  // A reply mostly repeats the message that it answers, so it is outdated whenever that message is.
  const answered = rows.filter(({ role }) => role === 'assistant').map((row) => idOf(row, -1));
  const [outdated, firstExternal] = await Promise.all([
    view.lookups.outdatedAmong(view, [...rows.map((row) => idOf(row)), ...answered]),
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
