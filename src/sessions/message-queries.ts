// Other folders ask these questions about messages, so that they need not query the table themselves.
import { sql } from 'kysely';
import type { TimeRange } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import { createdIn } from '../store/index.ts';
import { type MessageRow, messagesOf } from './message-store.ts';

/** Reads the row of the message with this id, which has the form SESSION:NUMBER. The message may have been erased. */
export async function messageRowWithId(view: View, id: string): Promise<MessageRow | undefined> {
  const [, sessionId, number] = /^(.+):(\d{1,9})$/.exec(id) ?? [];
  if (!sessionId) return undefined;
  return messagesOf(view).where('session_id', '=', sessionId).where('number', '=', Number(number)).executeTakeFirst();
}

/** Reads the rows of a session's messages from number `first` to `last`, in order. */
export const messageRowsBetween = (
  view: View,
  sessionId: string,
  { first, last, limit }: { first: number; last: number; limit?: number },
): Promise<MessageRow[]> =>
  messagesOf(view)
    .where('session_id', '=', sessionId)
    // The bounds are literals, because PostgreSQL refuses a parameter that is too large for the column's type.
    .where('number', '>=', sql.lit(first))
    .where('number', '<=', sql.lit(last))
    .orderBy('number')
    .$if(limit !== undefined, (query) => query.limit(limit ?? 0))
    .execute();

/** Reads the rows of a session's latest replies, newest first. */
export const latestReplyRows = (view: View, sessionId: string, count: number): Promise<MessageRow[]> =>
  messagesOf(view)
    .where('session_id', '=', sessionId)
    .where('role', '=', 'assistant')
    .orderBy('number', 'desc')
    .limit(count)
    .execute();

/** Reads the rows of the first messages that were stored after a ledger entry, in any session. */
export const messageRowsAfter = (view: View, seq: number, count: number): Promise<MessageRow[]> =>
  messagesOf(view).where('seq', '>', seq).orderBy('seq').orderBy('id').limit(count).execute();

/** Reads the rows of a period's latest messages that may cite sources, newest first. */
export const citingMessageRows = (view: View, period: TimeRange, count: number): Promise<MessageRow[]> =>
  messagesOf(view)
    .where(createdIn(view.profile, period))
    .where('extras_id', 'is not', null)
    .orderBy('id', 'desc')
    .limit(count)
    .execute();
