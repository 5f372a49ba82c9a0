/** Learns facts from sessions that are closed or idle, for `memory.autoLearn`. */
import { type Caller, type Config, DAY, MINUTE, messageOf, shortId } from '../../base/index.ts';
import type { Ledger } from '../../ledger/index.ts';
import type { Database } from '../../store/index.ts';
import type { WorkflowServices } from '../services.ts';
import { runWorkflow } from '../workflow.ts';
import { learn, learnFrom } from './learn.ts';

/** One run of the job handles at most this many sessions, to finish well within its lease. The next run continues. */
const SESSIONS_PER_RUN = 10;
/**
 * If a model invents all its facts, it may do better on a retry. After this many tries, the session is assumed to have
 * no facts.
 */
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

/** Learns from a profile's due sessions, oldest first, so that facts change in the order in which they were stated. */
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
    const options = { inBackground: true, mayFindNothing: failures >= TRIES_FOR_A_FACT };
    try {
      const declaration: typeof learn.declaration = {
        ...learn.declaration,
        perform: (run, input) => learnFrom(run, input, options),
      };
      const learned = await runWorkflow(services, caller, declaration, { sessionId: id, again: false }, {});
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
