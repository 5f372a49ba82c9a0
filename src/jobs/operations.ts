import * as z from 'zod';
import {
  DocketError,
  isoTime,
  nameSchema,
  operationFactory,
  type Page,
  pageQueryShape,
  pageSchema,
  type RunOperation,
  SECOND,
} from '../base/index.ts';
import {
  DAMAGED,
  damagedEntriesShape,
  damageShape,
  type LedgerEntry,
  listEntries,
  markingDamage,
  readEntries,
  separateDamaged,
  type View,
  type WithDamagedEntries,
} from '../ledger/index.ts';
import { withOneScrub } from '../lineage/index.ts';
import { AUDIT, enabledJobs, type JobServices, type ScheduledJob } from './catalogue.ts';
import { jobStates } from './job-states.ts';
import { type JobReceipt, jobReceiptSchema, nextRunAfter, runAfterPeriod, runJob, runJobIfDue } from './run-job.ts';

const operation = operationFactory<JobServices>();

const jobStatusSchema = z.object({
  name: z.string(),
  description: z.string(),
  erases: z.boolean().describe('Whether the job erases data, which cannot be undone'),
  everySeconds: z.int(),
  dueAt: z.string(),
  running: z.boolean(),
  last: jobReceiptSchema.nullable(),
  ...damagedEntriesShape,
});
export type JobStatus = z.infer<typeof jobStatusSchema>;

function jobNamed(name: string, { config }: JobServices): ScheduledJob {
  const jobs = enabledJobs(config);
  const job = jobs.find((other) => other.name === name.replace('summarize', 'summarise'));
  if (job) return job;
  throw new DocketError('not_found', `There is no job "${name}"`, {
    hint: `Use one of ${jobs.map((other) => other.name).join(', ')}.`,
  });
}

async function receiptsOf(view: View, entries: readonly LedgerEntry[]): Promise<JobReceipt[]> {
  const receipts: JobReceipt[] = [];
  for (const { payload, subject: job, at, details } of entries) {
    const json = payload && (await view.payloads.committed(payload));
    const known = {
      job,
      status: details.status,
      dryRun: false,
      items: [],
      commits: [],
      problems: [],
      startedAt: at,
      finishedAt: at,
    };
    if (json) receipts.push(json === DAMAGED ? { ...known, summary: DAMAGED } : JSON.parse(json));
  }
  return receipts;
}

const list = operation({
  name: 'jobs.list',
  summary: 'Lists the jobs, each with its last receipt and the time at which it is next due.',
  role: 'system',
  readOnly: true,
  input: z.strictObject(damageShape),
  output: z.array(jobStatusSchema),
  handle: ({ ledger, config }, { profile }, input) =>
    ledger.read(profile, async (view) => {
      const states = await jobStates(view).execute();
      const seqs = states.flatMap(({ last_seq }) => last_seq ?? []);
      const { intact, damagedEntries = [] } = separateDamaged(await readEntries(view, seqs, input.markDamaged));
      const receipts = await receiptsOf(markingDamage(view, input), intact);
      return enabledJobs(config).map((job) => {
        const { name, description, every, erases = false } = job;
        const { last_at = null, last_seq, leased_until = 0 } = states.find((state) => state.name === name) ?? {};
        const dueAt = isoTime(last_at === null ? view.now : nextRunAfter(job, last_at));
        const last = receipts.find((receipt) => receipt.job === name) ?? null;
        return {
          name,
          description,
          erases,
          everySeconds: every / SECOND,
          dueAt,
          running: leased_until > view.now,
          last,
          ...(last_seq && damagedEntries.includes(last_seq) ? { damagedEntries: [last_seq] } : {}),
        };
      });
    }),
});

const runOne = operation({
  name: 'jobs.run',
  summary: 'Runs a job now. If the job fails, its receipt reports the failure and no error is raised.',
  role: 'system',
  input: z.strictObject({ name: nameSchema, dryRun: z.boolean().default(false) }),
  output: jobReceiptSchema,
  handle: (services, caller, { name, dryRun }) => runJob(services, caller, jobNamed(name, services), { dryRun }),
});

const runDue = operation({
  name: 'jobs.runDue',
  summary: 'Runs the jobs that are due and have work, and delivers pending webhook events.',
  role: 'system',
  input: z.strictObject({}),
  output: z.array(jobReceiptSchema),
  async handle(services, caller) {
    const receipts: (JobReceipt | undefined)[] = [];
    await withOneScrub(services, async (deferring) => {
      for (const job of enabledJobs(services.config)) receipts.push(await runJobIfDue(deferring, caller, job));
    });
    // Tampering adds no ledger entry, so an unchanged profile is audited too. Only a failed audit stores a receipt.
    receipts.push(await runAfterPeriod(services, caller, AUDIT, ({ status }) => status === 'ran'));
    await services.outbox.flush();
    return receipts.filter((receipt) => receipt !== undefined);
  },
});

const receipts = operation({
  name: 'jobs.receipts',
  summary: 'Lists the receipts of jobs, newest first.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({ ...pageQueryShape, ...damageShape }),
  output: pageSchema(jobReceiptSchema).extend(damagedEntriesShape),
  handle: ({ ledger }, { profile }, query) =>
    ledger.read(profile, async (view) => {
      const { items, nextCursor } = await listEntries(view, { ...query, type: 'job.run' });
      const { intact, ...damage } = separateDamaged(items);
      return { items: await receiptsOf(markingDamage(view, query), intact), nextCursor, ...damage };
    }),
});

/** Runs the profile's maintenance jobs. `docket.scheduleJobs` runs them on a schedule. */
export interface JobsApi {
  /**
   * Lists the jobs, each with its last receipt and the time at which it is next due.
   *
   * @example
   * for (const { name, dueAt } of await client.jobs.list()) console.log(name, dueAt);
   */
  list(): Promise<JobStatus[]>;
  /**
   * Runs a job now. If the job fails, the receipt reports the failure. With `dryRun`, it changes nothing and stores no
   * receipt.
   *
   * @example
   * const { status, summary } = await client.jobs.run('audit');
   */
  run(name: string, options?: { dryRun?: boolean }): Promise<JobReceipt>;
  /**
   * Runs the jobs that are due and have work, and delivers pending webhook events.
   *
   * @example
   * const receipts = await client.jobs.runDue();
   */
  runDue(): Promise<JobReceipt[]>;
  /**
   * Lists the receipts of past job runs, newest first. `limit` defaults to 50.
   *
   * @example
   * const { items } = await client.jobs.receipts({ limit: 10 });
   */
  receipts(query?: z.input<typeof receipts.input>): Promise<WithDamagedEntries<Page<JobReceipt>>>;
}

export const jobsApi = (run: RunOperation<JobServices>): JobsApi => ({
  list: () => run(list, {}),
  run: (name, options) => run(runOne, { ...options, name }),
  runDue: () => run(runDue, {}),
  receipts: (query = {}) => run(receipts, query),
});

export const JOB_OPERATIONS = [list, runOne, runDue, receipts];
