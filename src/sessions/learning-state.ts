// A session's row records how far memory has been learned from it, and when a failed attempt is repeated.
import { type Config, DAY, MINUTE } from '../base/index.ts';
import type { Ledger, View } from '../ledger/index.ts';
import type { Database } from '../store/index.ts';
import type { SessionRow } from './session-store.ts';

const dueSessions = (db: Database, now: number, { memory }: Config) =>
  db
    .selectFrom('sessions')
    .whereRef('learned', '<', 'messages')
    .where('erased_seq', 'is', null)
    .where((row) =>
      row.or([
        row('closed_at', 'is not', null),
        row('updated_at', '<=', Math.floor(now - memory.idleMinutes * MINUTE)),
      ]),
    )
    .where((row) => row.or([row('learn_after', 'is', null), row('learn_after', '<=', Math.floor(now))]));

/** Returns the profiles that have a session to learn from. `only` limits the search to one profile. */
export async function profilesWithDueSessions(
  { store, clock }: Ledger,
  config: Config,
  only?: string,
): Promise<string[]> {
  const rows = await store.read((db) =>
    dueSessions(db, clock(), config)
      .$if(only !== undefined, (query) => query.where('profile', '=', only ?? ''))
      .select('profile')
      .distinct()
      .execute(),
  );
  return rows.map(({ profile }) => profile);
}

/** Lists the sessions that are closed or idle and have messages to learn from, the least recently used first. */
export const sessionsDueForLearning = (
  { db, profile, now }: View,
  config: Config,
  limit: number,
): Promise<Pick<SessionRow, 'id' | 'learn_failures'>[]> =>
  dueSessions(db, now, config)
    .where('profile', '=', profile)
    .select(['id', 'learn_failures'])
    .orderBy('updated_at')
    .orderBy('seq')
    .limit(limit)
    .execute();

/** Records that all of a session's messages were learned. `updated_at` stays, since it says when the session was last used. */
export async function markLearned({ rows }: View, { id, messages }: SessionRow): Promise<void> {
  await rows.update('sessions', { id }, { learned: messages, learn_failures: null, learn_after: null });
}

/** Records a failed attempt. The wait before the next one doubles with each failure, up to a day. */
export async function markLearningFailed({ rows, now }: View, id: string, earlierFailures: number): Promise<void> {
  const wait = Math.min(DAY, MINUTE * 2 ** earlierFailures);
  await rows.update('sessions', { id }, { learn_failures: earlierFailures + 1, learn_after: now + wait });
}
