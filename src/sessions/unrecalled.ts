// A gateway without memory does not index messages, which keeps it fast and keeps its conversations out of packets.
// Users can still search these messages: each search first adds the new ones to a separate collection.
import { sql } from 'kysely';
import type { Caller } from '../base/index.ts';
import { spokenText } from '../context/index.ts';
import { DAMAGED, type Ledger, markingDamage, type View } from '../ledger/index.ts';
import { Collection } from '../search/index.ts';
import { type MessageRow, messagesOf, readMessages, sessionScope, spokenMessages } from './message-store.ts';

export const unrecalledMessages = (view: View): Collection => new Collection(view, 'unrecalled');

/** A write holds the profile's lock, so a long backlog is indexed in batches of this size. */
const MAX_PER_WRITE = 200;

/** The scope of messages that were already damaged when they were indexed, so that their words are unknown. */
export const DAMAGED_SCOPE = 'damaged';

export async function indexUnrecalled(
  ledger: Ledger,
  caller: Caller,
  options: { markDamaged?: boolean | undefined },
): Promise<void> {
  while ((await ledger.read(caller.profile, (view) => backlogOf(view, 1))).length > 0)
    await ledger.write(caller, async (journal) => {
      const rows = await backlogOf(journal, MAX_PER_WRITE);
      const messages = await readMessages(markingDamage(journal, options), rows);
      await unrecalledMessages(journal).add(
        // A message without text is added too, which marks it as indexed.
        messages.map((message, at) => ({
          owner: rows[at]?.id ?? 0,
          text: spokenText(message),
          labels: '',
          scopes: [sessionScope(message.sessionId), ...(message.content === DAMAGED ? [DAMAGED_SCOPE] : [])],
        })),
      );
    });
}

/** Finds the oldest messages of the gateway's sessions that are not indexed in any collection. */
function backlogOf(view: View, limit: number): Promise<MessageRow[]> {
  const { db, profile } = view;
  const ownersIn = ({ name }: Collection) =>
    db.selectFrom('search_documents').select('owner').where('profile', '=', profile).where('collection', '=', name);
  const sessions = db
    .selectFrom('packets')
    .select('session_id')
    .where('profile', '=', profile)
    .where('task_type', '=', 'gateway');
  const last = ownersIn(unrecalledMessages(view)).orderBy('owner', 'desc').limit(1);
  return messagesOf(view)
    .where('id', '>', (query) => query.fn.coalesce(last, query.lit(0)))
    .where('session_id', 'in', sessions)
    .where('role', 'in', ['user', 'assistant'])
    .where('erased_seq', 'is', null)
    .where((query) =>
      query.not(query.exists(ownersIn(spokenMessages(view)).where('owner', '=', sql.ref<number>('messages.id')))),
    )
    .orderBy('id')
    .limit(limit)
    .execute();
}
