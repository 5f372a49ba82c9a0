import { setTimeout as sleep } from 'node:timers/promises';
import { callerFactory, type DocketError, MINUTE, toDocketError } from '../base/index.ts';
import { withOneScrub } from '../lineage/index.ts';
import { type JobServices, jobsIn } from './catalogue.ts';
import { isDue, type JobReceipt, runJobIfDue } from './run-job.ts';

export interface ScheduleOptions {
  /** Stops it, once the job in hand is done. */
  signal: AbortSignal;
  onReceipt?: (receipt: JobReceipt, profile: string) => void;
  /** Called when not even a receipt could be stored. The next round tries again. */
  onError?: (error: DocketError) => void;
}

/** Runs every profile's jobs as they fall due. Any number of processes can do this on one store. */
export async function scheduleJobs(services: JobServices, options: ScheduleOptions): Promise<void> {
  const { signal, onError } = options;
  while (!signal.aborted) {
    await withOneScrub(services, (deferring) => runDueJobs(deferring, options)).catch((error) =>
      onError?.(toDocketError(error)),
    );
    await services.outbox.flush().catch((error) => onError?.(toDocketError(error)));
    await sleep(MINUTE, undefined, { signal }).catch(() => {});
  }
}

async function runDueJobs(services: JobServices, { signal, onReceipt, onError }: ScheduleOptions): Promise<void> {
  const { store, clock } = services.ledger;
  const { profiles, states } = await store.read(async (db) => ({
    profiles: await db.selectFrom('ledger_heads').select('profile').execute(),
    states: await db.selectFrom('job_states').select(['profile', 'name', 'last_at']).execute(),
  }));
  const lastRuns = new Map(states.map(({ profile, name, last_at }) => [`${name} ${profile}`, last_at]));
  // Replicas start at different places, or each would only queue behind the other.
  const start = Math.floor(Math.random() * profiles.length);
  for (const { profile } of [...profiles.slice(start), ...profiles.slice(0, start)]) {
    for (const job of jobsIn(services.config)) {
      if (signal.aborted) return;
      if (!isDue(job, lastRuns.get(`${job.name} ${profile}`), clock())) continue;
      const caller = callerFactory({ profile, role: 'system', surface: 'scheduler' })();
      // One profile's damaged ledger must not stop the others' jobs.
      const receipt = await runJobIfDue(services, caller, job).catch((error) => onError?.(toDocketError(error)));
      if (receipt) onReceipt?.(receipt, profile);
    }
  }
}
