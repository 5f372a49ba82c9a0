/** Learns the sessions that have closed or fallen idle, for `memory.autoLearn`. */
import { type Caller, type Config, DAY, MINUTE, messageOf, shortId } from '../../base/index.ts';
import type { Ledger } from '../../ledger/index.ts';
import type { Database } from '../../store/index.ts';
import type { WorkflowServices } from '../services.ts';
import { conduct } from '../workflow.ts';
import { learn, learnFrom } from './learn.ts';

/** A run of the job ends after this many sessions, well within its lease. The next run goes on. */
const SESSIONS_PER_RUN = 10;
/** A model that only invents may do better next time. After this many tries, the session is taken to hold no fact. */
const TRIES_FOR_A_FACT = 2;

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

/** Gives the profiles that have a session to learn, among all or only the one that is named. */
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

/** Learns the oldest sessions first, so that facts change in the order in which they were said. */
export async function learnDueSessions(services: WorkflowServices, caller: Caller, dryRun: boolean) {
  const { ledger, config } = services;
  const due = await ledger.read(caller.profile, ({ db, profile, now }) =>
    dueSessions(db, now, config)
      .where('profile', '=', profile)
      .select(['id', 'learn_failures'])
      .orderBy('updated_at')
      .orderBy('seq')
      .limit(SESSIONS_PER_RUN)
      .execute(),
  );
  const commits: string[] = [];
  const problems: string[] = [];
  for (const { id, learn_failures } of dryRun ? [] : due) {
    const failures = learn_failures ?? 0;
    const manner = { inBackground: true, mayFindNothing: failures >= TRIES_FOR_A_FACT };
    try {
      const declaration: typeof learn.declaration = {
        ...learn.declaration,
        perform: (run, input) => learnFrom(run, input, manner),
      };
      const learned = await conduct(services, caller, declaration, { sessionId: id, again: false }, {});
      commits.push(...learned.otherCommits, ...(learned.status === 'unchanged' ? [] : [learned.id]));
    } catch (error) {
      problems.push(`Session ${shortId(id)} will be tried again. ${messageOf(error)}`);
      await ledger.writeDerived(caller.profile, ({ rows, now }) =>
        rows.update(
          'sessions',
          { id },
          { learn_failures: failures + 1, learn_after: now + Math.min(DAY, MINUTE * 2 ** failures) },
        ),
      );
    }
  }
  return { sessions: due.length, commits, problems };
}
