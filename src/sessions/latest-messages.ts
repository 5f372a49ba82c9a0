// An append reads the last messages of its session. These reads depend on no other read, so they can share a round trip
// with the profile's lock.
import { sql } from 'kysely';
import type { View } from '../ledger/index.ts';
import { runCached, selectByValues, valuesInLastRows, valuesInRows } from '../store/index.ts';
import { messagesOf, withTexts } from './message-store.ts';
import type { Message } from './model.ts';

export async function lastMessageId(view: View): Promise<number> {
  const last = () => messagesOf(view).clearSelect().select('id').orderBy('id', 'desc').limit(sql.lit(1));
  return (await runCached(view.db, 'last message', [view.profile], last))[0]?.id ?? 0;
}

/** Describes those of a session's last `count` messages that have the given role. */
export interface LatestMessages {
  sessionId: string;
  role: Message['role'];
  count: number;
}

/** Describes a session's last message, if it is the user's. */
export const lastPrompt = (sessionId: string): LatestMessages => ({ sessionId, role: 'user', count: 1 });

function lookupsOfLatest(view: View, { sessionId, role, count }: LatestMessages) {
  const ids = valuesInLastRows('messages', 'session_id', sessionId, ['id'], { by: 'number', count });
  const conditions = [['role', '=', role] as const];
  return {
    reading: selectByValues(view, 'messages', 'id', ids, '*', conditions),
    textIds: valuesInRows('messages', 'id', ids, ['content_id', 'extras_id'], conditions),
  };
}

/** Reads a session's latest messages and their texts in one round trip, oldest first. */
export async function readLatest(view: View, wanted: LatestMessages): Promise<Message[]> {
  const { reading, textIds } = lookupsOfLatest(view, wanted);
  const [rows, textOf] = await Promise.all([reading, view.payloads.get(textIds)]);
  return rows.sort((a, b) => a.number - b.number).map((row) => withTexts(row, textOf));
}

/** Starts the reads that `readLatest` will repeat in a write. */
export function readLatestAhead(view: View, wanted: LatestMessages): Promise<unknown> {
  const { reading, textIds } = lookupsOfLatest(view, wanted);
  return Promise.all([reading, view.payloads.readAhead(textIds)]);
}
