/**
 * This file finds why a recalled message may be unreliable: a fact in it has changed, or it may quote a tool or a web
 * page.
 */
import type { View } from '../../ledger/index.ts';
import { selectByValues } from '../../store/index.ts';
import type { MessageRow } from '../message-store.ts';
import { messageId } from '../model.ts';

const EXTERNAL = 'external, unverified';

/** Where a message is. Its role and trust are missing if its row has not been read yet. */
export type MessagePlace = Pick<MessageRow, 'session_id' | 'number'> & Partial<Pick<MessageRow, 'role' | 'trust'>>;

const idOf = ({ session_id, number }: MessagePlace, step = 0): string => messageId(session_id, number + step);

const mayBeReply = ({ role = 'assistant' }: MessagePlace): boolean => role === 'assistant';

/** Returns a function that gives the caveat, if any, of a message in one of these places. */
export async function readCaveats(
  view: View,
  places: readonly MessagePlace[],
): Promise<(row: MessageRow) => string | undefined> {
  const replies = places.filter(mayBeReply);
  const [outdated, firstExternal] = await Promise.all([
    // A reply mostly repeats the message that it answers, so it is outdated whenever that message is.
    view.lookups.outdatedAmong(view, [
      ...places.map((place) => idOf(place)),
      ...replies.map((place) => idOf(place, -1)),
    ]),
    firstExternalResults(view, replies),
  ]);
  return (row) => {
    const { role, trust, session_id, number } = row;
    const isReply = role === 'assistant';
    const mayQuote = isReply && number > (firstExternal.get(session_id) ?? number);
    const marks = [
      outdated.size > 0 && (outdated.get(idOf(row)) ?? (isReply && outdated.get(idOf(row, -1)))),
      ((trust === 'external' && role !== 'tool') || mayQuote) && EXTERNAL,
    ];
    return marks.filter(Boolean).join(', ') || undefined;
  };
}

export const withCaveat = (speaker: string, caveat: string | null | undefined): string =>
  caveat ? `${speaker} (${caveat})` : speaker;

/**
 * Finds each session's first external tool result. A later reply may quote it, even if an owner appended the reply and
 * it is not marked external.
 */
async function firstExternalResults(view: View, replies: readonly MessagePlace[]): Promise<Map<string, number>> {
  const sessions = replies.filter(({ trust }) => trust !== 'external').map(({ session_id }) => session_id);
  const rows = await selectByValues(view, 'messages', 'session_id', sessions, 'session_id, number', [
    ['role', '=', 'tool'],
    ['trust', '=', 'external'],
  ]);
  return new Map(rows.sort((a, b) => b.number - a.number).map(({ session_id, number }) => [session_id, number]));
}
