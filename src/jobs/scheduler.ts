import { setTimeout as sleep } from 'node:timers/promises';
import { type Caller, callerFactory, DAY, type DocketError, MINUTE, toDocketError } from '../base/index.ts';
import { ledgerSizeOf, profileAfter } from '../ledger/index.ts';
import { withOneScrub } from '../lineage/index.ts';
import { AUDIT, enabledJobs, type JobServices, type ScheduledJob } from './catalogue.ts';
import { dueAt, type JobReceipt, runAfterPeriod, runJob } from './run-job.ts';
import { profilesToVisit, REPLAN_AFTER, savePlan } from './schedule.ts';

export interface ScheduleOptions {
  /** Stops the scheduler after the current job has finished. */
  signal: AbortSignal;
  onReceipt?: (receipt: JobReceipt, profile: string) => void;
  /** Called for an error that could not be stored in a receipt. The next round tries again. */
  onError?: (error: DocketError) => void;
  /** Returns the milliseconds to pause between two profiles, after `workedMs` without a pause. @internal */
  pauseAfter?: (workedMs: number) => number;
}

/**
 * A margin for finding changed profiles. Replicas' clocks differ, and a write commits some time after its entries were
 * timestamped.
 */
const CLOCK_SLACK = 15 * MINUTE;

/** Runs every profile's jobs as they become due. Any number of processes can do this on one store. */
export async function scheduleJobs(services: JobServices, options: ScheduleOptions): Promise<void> {
  const scheduler = new Scheduler(services, options);
  while (!options.signal.aborted) {
    await scheduler.runRound();
    await sleep(MINUTE, undefined, { signal: options.signal }).catch(() => {});
  }
}

/** Runs rounds. Each round visits the profiles that may have work, audits one more profile and flushes the outbox. */
export class Scheduler {
  readonly #services: JobServices;
  readonly #options: ScheduleOptions;
  #lastRoundAt = 0;
  #lastFullRoundAt = Number.NEGATIVE_INFINITY;
  /**
   * The progress of the audit through all profiles. `after` is the last profile audited, or undefined between two
   * passes.
   */
  #sweep: { startedAt: number; after: string | undefined } = { startedAt: Number.NEGATIVE_INFINITY, after: undefined };

  constructor(services: JobServices, options: ScheduleOptions) {
    this.#services = services;
    this.#options = options;
  }

  async runRound(): Promise<void> {
    await withOneScrub(this.#services, (deferring) => this.#visitProfiles(deferring)).catch(this.#report);
    await this.#auditOneMore().catch(this.#report);
    await this.#services.outbox.flush().catch(this.#report);
  }

  readonly #report = (error: unknown): void => this.#options.onError?.(toDocketError(error));

  async #visitProfiles(services: JobServices): Promise<void> {
    const { ledger, config } = services;
    const now = ledger.clock();
    // Once a day, every ledger head is compared with its plan, in case a writer's clock was off by more than
    // CLOCK_SLACK.
    const isFull = now - this.#lastFullRoundAt >= DAY;
    const profiles = await profilesToVisit(ledger, config, isFull ? 0 : this.#lastRoundAt - REPLAN_AFTER - CLOCK_SLACK);
    // Each replica starts at a random profile, so that replicas do not wait for each other's locks.
    const start = Math.floor(Math.random() * profiles.length);
    let workingSince = performance.now();
    for (const profile of [...profiles.slice(start), ...profiles.slice(0, start)]) {
      if (this.#options.signal.aborted) return;
      // An error is reported and not thrown, because one profile's damaged ledger must not stop the others' jobs.
      await this.#visit(services, profile).catch(this.#report);
      const pause = this.#options.pauseAfter?.(performance.now() - workingSince);
      if (!pause) continue;
      await sleep(pause, undefined, { signal: this.#options.signal }).catch(() => {});
      workingSince = performance.now();
    }
    this.#lastRoundAt = now;
    if (isFull) this.#lastFullRoundAt = now;
  }

  /** Runs the due jobs of one profile, and stores when its next job is due. */
  async #visit(services: JobServices, profile: string): Promise<void> {
    const { ledger, config } = services;
    const makePlan = async () => {
      const size = await ledger.store.query((db) => ledgerSizeOf(db, profile));
      const jobs: { job: ScheduledJob; at: number }[] = [];
      for (const job of enabledJobs(config)) jobs.push({ job, at: await dueAt(services, profile, job) });
      return { size, jobs };
    };
    const plan = await makePlan();
    const due = plan.jobs.filter(({ at }) => at <= ledger.clock());
    for (const { job } of due) {
      if (this.#options.signal.aborted) return;
      await this.#run(services, profile, job).catch(this.#report);
    }
    const { size, jobs } = due.length > 0 ? await makePlan() : plan;
    const wakeAt = Math.min(...jobs.map(({ at }) => at));
    await savePlan(ledger, config, profile, size, wakeAt);
  }

  async #run(services: JobServices, profile: string, job: ScheduledJob): Promise<void> {
    const receipt = await runAfterPeriod(services, callerIn(profile), job);
    if (receipt) this.#options.onReceipt?.(receipt, profile);
  }

  /**
   * Audits one more profile in each round. Tampering adds no ledger entry, so unchanged profiles need auditing too.
   * Only a failed audit stores a receipt.
   */
  async #auditOneMore(): Promise<void> {
    const { ledger } = this.#services;
    if (this.#sweep.after === undefined && ledger.clock() - this.#sweep.startedAt >= AUDIT.every)
      this.#sweep = { startedAt: ledger.clock(), after: '' };
    const { after } = this.#sweep;
    if (after === undefined || this.#options.signal.aborted) return;
    const profile = await ledger.store.query((db) => profileAfter(db, after));
    this.#sweep.after = profile;
    if (profile === undefined) return;
    const { status } = await runJob(this.#services, callerIn(profile), AUDIT, { dryRun: true });
    if (status === 'failed') await this.#run(this.#services, profile, AUDIT);
  }
}

const callerIn = (profile: string): Caller => callerFactory({ profile, role: 'system', surface: 'scheduler' })();
