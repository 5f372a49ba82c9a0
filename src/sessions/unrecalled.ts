// A gateway without memory indexes nothing, so that it stays fast and its conversations get into no packet. People can
// still search them: each search first adds what is new to a collection of its own.
import { sql } from 'kysely';
import type { Caller } from '../base/index.ts';
import { spokenText } from '../context/index.ts';
import { DAMAGED, type Ledger, markingDamage, type View } from '../ledger/index.ts';
import { Collection } from '../search/index.ts';
import { type MessageRow, messagesOf, readMessages, sessionScope, spokenMessages } from './message-store.ts';

export const unrecalledMessages = (view: View): Collection => new Collection(view, 'unrecalled');

/** A write holds the profile's lock, so a long backlog is indexed in steps. */
const MOST_PER_WRITE = 200;

/** The scope of messages that were already damaged when they were indexed, so that their words are unknown. */
export const DAMAGED_SCOPE = 'damaged';

export async function indexUnrecalled(
  ledger: Ledger,
  caller: Caller,
  options: { markDamaged?: boolean | undefined },
): Promise<void> {
  while ((await ledger.read(caller.profile, (view) => backlogOf(view, 1))).length > 0)
    await ledger.write(caller, async (journal) => {
      const rows = await backlogOf(journal, MOST_PER_WRITE);
      const messages = await readMessages(markingDamage(journal, options), rows);
      await unrecalledMessages(journal).add(
        // A message without words gets a row too, which marks it as done.
        messages.map((message, at) => ({
          owner: rows[at]?.id ?? 0,
          text: spokenText(message),
          labels: '',
          scopes: [sessionScope(message.sessionId), ...(message.content === DAMAGED ? [DAMAGED_SCOPE] : [])],
        })),
      );
    });
}

/** Finds the oldest messages of the gateway's sessions that no collection has. */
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
