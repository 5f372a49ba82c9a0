// The table `conversations` links the requests of a client, through the gateway or the middleware, to their session.
import { sql } from 'kysely';
import type { Journal, View } from '../ledger/index.ts';
import { runCached, type Tables } from '../store/index.ts';

export type ConversationRow = Tables['conversations'];

const MAX_MATCHES = 20;

/** Finds the conversations whose column has one of the values. */
export async function conversationsWith(
  { db, profile }: View,
  column: 'session_id' | 'alias' | 'asked' | 'answered' | 'response' | 'last_exchange',
  values: readonly (string | number)[],
): Promise<ConversationRow[]> {
  if (values.length === 0) return [];
  return runCached(db, `conversations by ${values.length} ${column}`, [profile, ...values], () =>
    db
      .selectFrom('conversations')
      .selectAll()
      .where('profile', '=', profile)
      .where(column, 'in', values)
      .limit(sql.lit(MAX_MATCHES)),
  );
}

/** Stores a conversation's latest state. Its alias is set only when the conversation is new. */
export const saveConversation = (
  { rows }: Journal,
  sessionId: string,
  state: Partial<ConversationRow>,
  alias: number | null,
): Promise<void> => rows.upsert('conversations', { session_id: sessionId }, state, { alias });

export const dropConversation = ({ rows }: Journal, alias: number): Promise<void> =>
  rows.delete('conversations', { alias });
