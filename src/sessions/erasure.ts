import type { Journal, View } from '../ledger/index.ts';
import { markedMessages } from './marks.ts';
import { type MessageRow, messagesOf, spokenMessages, toolResults } from './message-store.ts';
import { dropVectorsAfter } from './recall/corpora.ts';
import { markAsErased } from './resent.ts';
import { type SessionRow, sessionsOf } from './session-store.ts';
import { unrecalledMessages } from './unrecalled.ts';

export const storedSessions = (view: View): Promise<SessionRow[]> =>
  sessionsOf(view).where('erased_seq', 'is', null).execute();

export const storedMessages = (view: View): Promise<MessageRow[]> =>
  messagesOf(view).where('erased_seq', 'is', null).execute();

/** Finds the tombstones of sessions and messages. */
export async function erasedInSessions(view: View): Promise<{ sessions: string[]; messages: MessageRow[] }> {
  const sessions = await sessionsOf(view).where('erased_seq', 'is not', null).orderBy('seq').execute();
  const messages = await messagesOf(view).where('erased_seq', 'is not', null).orderBy('id').execute();
  return { sessions: sessions.map(({ id }) => id), messages };
}

interface ErasureTargets {
  sessions: readonly string[];
  messages: readonly MessageRow[];
}

/**
 * Replaces sessions and messages with tombstones, so that message numbers have no gaps. The caller must erase the
 * payloads.
 */
export async function eraseFromSessions(journal: Journal, { sessions, messages }: ErasureTargets): Promise<void> {
  const { rows, nextSeq: seq } = journal;
  await markAsErased(journal, messages, sessions);
  const ids = messages.map(({ id }) => id);
  for (const collection of [spokenMessages, toolResults, unrecalledMessages, markedMessages])
    await collection(journal).remove(ids);
  await dropVectorsAfter(journal, messages);
  await rows.update('messages', { id: ids }, { erased_seq: seq });
  await rows.update('append_keys', { seq: messages.map((row) => row.seq) }, { request_hash: 0 });
  await rows.update('append_keys', { session_id: sessions }, { request_hash: 0 });
  await rows.update('sessions', { id: sessions }, { erased_seq: seq, title_id: null, project: null });
  await rows.delete('conversations', { session_id: [...sessions, ...messages.map((row) => row.session_id)] });
}
