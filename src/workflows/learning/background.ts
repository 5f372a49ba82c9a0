/** Learns facts from sessions that are closed or idle, for `memory.autoLearn`. */

import { type Caller, messageOf, shortId } from '../../base/index.ts';
import { markLearningFailed, sessionsDueForLearning } from '../../sessions/index.ts';
import type { WorkflowServices } from '../services.ts';
import { runWorkflow } from '../workflow.ts';
import { learn, learnFrom } from './learn.ts';

/** One run of the job handles at most this many sessions, to finish well within its lease. The next run continues. */
const SESSIONS_PER_RUN = 10;
/**
 * The number of tries before a session is assumed to have no facts. A model that invented all its facts may do better
 * on a retry.
 */
const TRIES_FOR_A_FACT = 2;

/** Learns from a profile's due sessions, oldest first, so that facts change in the order in which they were stated. */
export async function learnDueSessions(services: WorkflowServices, caller: Caller, dryRun: boolean) {
  const { ledger, config } = services;
  const due = await ledger.read(caller.profile, (view) => sessionsDueForLearning(view, config, SESSIONS_PER_RUN));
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
      await ledger.writeDerived(caller.profile, (view) => markLearningFailed(view, id, failures));
    }
  }
  return { sessions: due.length, commits, problems };
}
