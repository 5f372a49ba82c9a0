import * as z from 'zod';
import { type Caller, isoTime, MINUTE, messageOf, newId } from '../base/index.ts';
import type { Journal } from '../ledger/index.ts';
import type { JobOutcome, JobServices, ScheduledJob } from './catalogue.ts';
import { jobStates } from './job-states.ts';

export const jobReceiptSchema = z.object({
  job: z.string(),
  status: z.enum(['ran', 'failed', 'skipped']),
  dryRun: z.boolean(),
  summary: z.string(),
  items: z.array(z.string()).describe('The ids of the items that the summary refers to, up to 100'),
  commits: z.array(z.string()),
  problems: z.array(z.string()),
  startedAt: z.string(),
  finishedAt: z.string(),
});
export type JobReceipt = z.infer<typeof jobReceiptSchema>;

/**
 * How long a process may hold a job before it is presumed dead. A process that is merely slow does no harm, because its
 * edits fail if the versions that they expect have changed.
 */
const LEASE = 30 * MINUTE;
const MAX_LISTED = 100;

export const nextRunAfter = ({ every, isAligned }: ScheduledJob, lastAt: number): number =>
  lastAt + every - (isAligned ? lastAt % every : 0);

const isDue = (job: ScheduledJob, lastAt: number | null | undefined, now: number): boolean =>
  nextRunAfter(job, lastAt ?? -job.every) <= now;

/** Runs a job with the `system` role, regardless of the caller's role. A dry run takes no lease and stores nothing. */
export async function runJob(
  services: JobServices,
  requester: Caller,
  job: ScheduledJob,
  { dryRun = false } = {},
): Promise<JobReceipt> {
  const run = new JobRun(services, requester, job, dryRun);
  if (dryRun) return run.receiptOf(await run.work());
  if (await run.takeLease(false)) return run.record(await run.work());
  return run.record({ status: 'skipped', summary: 'another process is running it' });
}

/** Returns the time at which a job's period has passed and it has work, or Infinity if that never happens. */
export async function dueAt(services: JobServices, profile: string, job: ScheduledJob): Promise<number> {
  const state = await services.ledger.read(profile, (view) =>
    jobStates(view).where('name', '=', job.name).executeTakeFirst(),
  );
  // If planning the job fails, the job is run anyway, so that its receipt reports the problem.
  const workAt = await job.workAt(services, profile).catch(() => 0);
  return Math.max(nextRunAfter(job, state?.last_at ?? -job.every), workAt);
}

/**
 * Runs a job if it is due. Returns undefined if it is not due, if another process is running it, or if it found nothing
 * to do.
 */
export async function runJobIfDue(
  services: JobServices,
  requester: Caller,
  job: ScheduledJob,
): Promise<JobReceipt | undefined> {
  const hasWork = (await dueAt(services, requester.profile, job)) <= services.ledger.clock();
  return hasWork ? runAfterPeriod(services, requester, job) : undefined;
}

/** Runs a job if its period has passed. Returns a receipt, unless the job did not run or its outcome is idle. */
export async function runAfterPeriod(
  services: JobServices,
  requester: Caller,
  job: ScheduledJob,
  isIdle = (outcome: JobOutcome) => outcome.isIdle === true,
): Promise<JobReceipt | undefined> {
  const run = new JobRun(services, requester, job, false);
  if (!(await run.takeLease(true))) return undefined;
  const outcome = await run.work();
  if (!isIdle(outcome)) return run.record(outcome);
  await run.release();
  return undefined;
}

/** One run of a job: takes the lease, does the work and stores the receipt. */
class JobRun {
  readonly #id = newId();
  readonly #services: JobServices;
  readonly #caller: Caller;
  readonly #job: ScheduledJob;
  readonly #dryRun: boolean;
  readonly #startedAt: number;

  constructor(services: JobServices, requester: Caller, job: ScheduledJob, dryRun: boolean) {
    this.#services = services;
    this.#caller = { ...requester, role: 'system', actor: `job:${job.name}`, sessionId: null };
    this.#job = job;
    this.#dryRun = dryRun;
    this.#startedAt = services.ledger.clock();
  }

  /**
   * Tries to take the job's lease. Whether the job is due is checked under the same lock, because two processes could
   * otherwise run it back to back.
   */
  takeLease(onlyIfDue: boolean): Promise<boolean> {
    const { name } = this.#job;
    return this.#services.ledger.write(this.#caller, async (journal) => {
      const { db, profile, now } = journal;
      const state = await jobStates(journal).where('name', '=', name).executeTakeFirst();
      if ((state && state.leased_until > now) || (onlyIfDue && !isDue(this.#job, state?.last_at, now))) return false;
      const lease = { holder: this.#id, leased_until: now + LEASE };
      await db
        .insertInto('job_states')
        .values({ profile, name, ...lease, last_seq: null, last_at: null })
        .onConflict((conflict) => conflict.columns(['profile', 'name']).doUpdateSet(lease))
        .execute();
      return true;
    });
  }

  work(): Promise<JobOutcome> {
    return this.#job
      .run(this.#services, this.#caller, this.#dryRun)
      .catch((error) => ({ status: 'failed', summary: messageOf(error) }));
  }

  release(): Promise<void> {
    return this.#services.ledger.write(this.#caller, (journal) => this.#release(journal));
  }

  record(outcome: JobOutcome): Promise<JobReceipt> {
    return this.#services.ledger.write(this.#caller, async (journal) => {
      const receipt = this.receiptOf({ ...outcome, summary: journal.profileServices.redact(outcome.summary).text });
      const json = JSON.stringify(receipt);
      const payload = await journal.payloads.putOne(json, journal.nextSeq);
      const seq = journal.append({
        type: 'job.run',
        subject: receipt.job,
        details: { status: receipt.status },
        payload,
      });
      await this.#release(journal, seq);
      return receipt;
    });
  }

  receiptOf({ status, summary, items = [], commits = [], problems = [] }: JobOutcome): JobReceipt {
    return {
      job: this.#job.name,
      status,
      dryRun: this.#dryRun,
      summary,
      commits,
      items: items.slice(0, MAX_LISTED),
      problems: problems.slice(0, MAX_LISTED),
      startedAt: isoTime(this.#startedAt),
      finishedAt: isoTime(this.#services.ledger.clock()),
    };
  }

  async #release({ db, profile }: Journal, seq?: number): Promise<void> {
    await db
      .updateTable('job_states')
      .set({ holder: null, leased_until: 0, last_seq: seq, last_at: this.#startedAt })
      .where('profile', '=', profile)
      .where('name', '=', this.#job.name)
      .where('holder', '=', this.#id)
      .execute();
  }
}
