import {
  type Caller,
  type Config,
  DAY,
  groupBy,
  HOUR,
  MINUTE,
  messageOf,
  plural,
  SECOND,
  shortId,
} from '../base/index.ts';
import { auditDocuments, folderRows, syncFolders } from '../documents/index.ts';
import { lastEntry, readHead, type View, verifyLedger } from '../ledger/index.ts';
import { erase, holdInForce, nextPastRetention, pastRetention } from '../lineage/index.ts';
import {
  auditMemory,
  commitUpkeep,
  nextCompaction,
  nextDecay,
  nextSummary,
  planCompaction,
  planDecay,
  planSummaries,
  type SummaryPlan,
  type UpkeepPlan,
} from '../memory/index.ts';
import { profilesWithDueSessions } from '../sessions/index.ts';
import { learnDueSessions, summariseEpisodes, type WorkflowServices } from '../workflows/index.ts';
import { jobStates } from './job-states.ts';

export type JobServices = WorkflowServices;

/** The result of running a job. It is stored on the ledger, so it may hold ids and counts but no user text. */
export interface JobOutcome {
  status: 'ran' | 'failed' | 'skipped';
  summary: string;
  items?: string[];
  commits?: string[];
  problems?: string[];
  /** True if the job found nothing to do. A scheduled run then stores no receipt. */
  isIdle?: boolean;
}

export interface ScheduledJob {
  name: string;
  description: string;
  /** The time between two runs, in milliseconds. */
  every: number;
  /** True if the job is due for all profiles at once, at the start of each period in UTC. */
  isAligned?: true;
  /** True if the job erases data, which cannot be undone. */
  erases?: true;
  /**
   * Returns the earliest time at which the job has work if the profile does not change, or Infinity if it never will.
   * The job is not due before that time.
   */
  workAt(services: JobServices, profile: string): Promise<number>;
  run(services: JobServices, caller: Caller, dryRun: boolean): Promise<JobOutcome>;
}

const NEVER = Number.POSITIVE_INFINITY;

const nowIf = (hasWork: boolean): number => (hasWork ? 0 : NEVER);

const whenMemoryHasWork =
  (next: (view: View, config: Config) => Promise<number>): ScheduledJob['workAt'] =>
  async ({ ledger, config }, profile) =>
    config.features.memory ? ledger.read(profile, (view) => next(view, config)) : NEVER;

/**
 * Creates a `workAt` for a job that has work whenever the ledger has an entry that the job's last run did not see. Job
 * receipts do not count as such entries.
 */
const afterAChange =
  (name: string): ScheduledJob['workAt'] =>
  ({ ledger }, profile) =>
    ledger.read(profile, async (view) => {
      const latest = await lastEntry(view, '!=', 'job.run');
      const last = await jobStates(view).where('name', '=', name).executeTakeFirst();
      // An entry written while the job ran has a lower number than the job's receipt, so its time is checked too.
      return nowIf(latest !== undefined && (latest.seq > (last?.last_seq ?? 0) || latest.at > (last?.last_at ?? 0)));
    });

/**
 * Creates a job that plans edits to memory and commits them. `improve` may change the plan first, and returns the
 * problems that it met. It runs outside any transaction, because it may wait for a model.
 */
function upkeep<Plan extends UpkeepPlan>(
  message: string,
  plan: (view: View, config: Config) => Promise<Plan>,
  improve?: (services: JobServices, caller: Caller, plan: Plan) => Promise<string[]>,
): ScheduledJob['run'] {
  return async (services, caller, dryRun) => {
    const { ledger, config } = services;
    if (!config.features.memory) return { status: 'skipped', summary: 'features.memory is off' };
    const planned = await ledger.read(caller.profile, (view) => plan(view, config));
    const { summary, items, edits } = planned;
    const isIdle = dryRun || edits.length === 0;
    const problems = isIdle ? [] : await improve?.(services, caller, planned);
    const commits = isIdle
      ? []
      : await ledger.write(caller, (journal) => commitUpkeep(journal, config, message, edits));
    return { status: 'ran', summary, items, commits, problems, isIdle: commits.length === 0 && !problems?.length };
  };
}

/**
 * Replaces each day's summary with one written by a model, if the config has a `summarizer` role. There is no fallback
 * to the default model, because a job must not call a model unexpectedly.
 */
async function summariseByModel(services: JobServices, caller: Caller, { days }: SummaryPlan): Promise<string[]> {
  const problems: string[] = [];
  for (const { edit, episodes } of services.config.roles.summarizer ? days : []) {
    try {
      edit.content = await summariseEpisodes(services, caller, episodes);
    } catch (error) {
      problems.push(`${messageOf(error)}. Sentences of the episodes were used instead.`);
    }
  }
  return problems;
}

const audit: ScheduledJob['run'] = async ({ ledger, config }, { profile }) => {
  const { fault, size } = await verifyLedger(ledger, profile);
  const memoryProblems = await ledger
    .read(profile, (view) => auditMemory(view, config))
    .catch((error) => [messageOf(error)]);
  const documentProblems = await ledger.read(profile, auditDocuments).catch((error) => [messageOf(error)]);
  const problems = [
    ...new Set([...(fault && fault.kind !== 'missing' ? [fault.message] : []), ...memoryProblems, ...documentProblems]),
  ];
  if (problems.length > 0) return { status: 'failed', summary: plural(problems.length, 'problem'), problems };
  return {
    status: 'ran',
    summary: `memory, its index and ${plural(size, 'ledger entry', 'ledger entries')} are sound`,
  };
};

export const AUDIT: ScheduledJob = {
  name: 'audit',
  description: 'Checks memory, its index and the ledger',
  every: 6 * HOUR,
  workAt: afterAChange('audit'),
  run: audit,
};

const retention: ScheduledJob['run'] = async (services, caller, dryRun) => {
  const hold = await services.ledger.read(caller.profile, holdInForce);
  if (hold) return { status: 'skipped', summary: `the profile is under the legal hold ${shortId(hold.id)}` };
  const { sessions, items, packets, runs } = await erase(
    services,
    caller,
    (view) => pastRetention(view, services.config),
    dryRun,
  );
  return {
    status: 'ran',
    summary: `${plural(sessions, 'session')}, ${plural(items.length, 'item')}, ${plural(packets, 'packet')} and ${plural(runs, 'run')} ${dryRun ? 'to erase' : 'erased'}`,
    items,
    isIdle: sessions + items.length + packets + runs === 0,
  };
};

/**
 * Retention runs for all profiles at once, because scrubbing the database files costs as much after one erasure as
 * after many.
 */
const RETENTION: ScheduledJob = {
  name: 'retention',
  description: 'Erases what is past its retention period',
  every: DAY,
  isAligned: true,
  erases: true,
  workAt: ({ ledger, config }, profile) =>
    ledger.read(profile, async (view) => ((await holdInForce(view)) ? NEVER : nextPastRetention(view, config))),
  run: retention,
};

const sendCheckpoint: ScheduledJob['run'] = async ({ ledger, outbox }, caller, dryRun) => {
  const waiting = await ledger.write(caller, async (journal) => {
    const checkpoint = (await readHead(journal)).checkpoint();
    const earlier = await outbox.waiting(journal);
    if (checkpoint && !dryRun) await outbox.add(journal, 'ledger.checkpoint', { checkpoint });
    return earlier;
  });
  outbox.nudge();
  const problems = [...new Set(waiting.flatMap(({ problem }) => problem ?? []))];
  if (problems.length > 0)
    return { status: 'failed', summary: `${plural(waiting.length, 'earlier event')} still to send`, problems };
  return { status: 'ran', summary: dryRun ? 'a checkpoint to send' : 'a checkpoint queued for the webhook' };
};

export const LEARN: ScheduledJob = {
  name: 'learn',
  description: 'Learns facts from the sessions that are closed or idle',
  every: MINUTE,
  // Only sessions that are due now count as work. The BackgroundLearner picks up those that become idle later.
  workAt: async ({ ledger, config }, profile) =>
    nowIf((await profilesWithDueSessions(ledger, config, profile)).length > 0),
  async run(services, caller, dryRun) {
    const { sessions, commits, problems } = await learnDueSessions(services, caller, dryRun);
    return {
      status: problems.length > 0 ? 'failed' : 'ran',
      summary: `${plural(sessions, 'session')} ${dryRun ? 'to learn' : 'read'}`,
      commits,
      problems,
    };
  },
};

const SYNC_DOCUMENTS: ScheduledJob = {
  name: 'documents',
  description: 'Syncs documents with the folders that they were added from',
  every: 15 * MINUTE,
  workAt: async ({ ledger }, profile) => nowIf((await ledger.read(profile, folderRows)).length > 0),
  async run(services, caller, dryRun) {
    if (dryRun) {
      const folders = await services.ledger.read(caller.profile, folderRows);
      return { status: 'ran', summary: `${plural(folders.length, 'folder')} to sync` };
    }
    const { added, updated, removed, failed } = await syncFolders(services, caller, {});
    // A receipt stays on the ledger forever, so it lists each failure's reason code and no file names.
    const problems = [...groupBy(failed, ({ reason }) => reason)].map(
      ([reason, { length }]) => `${plural(length, 'file')} not read (${reason}). \`docket document sync\` names them.`,
    );
    const summary = `${plural(added.length, 'document')} added, ${updated.length} updated, ${removed.length} removed`;
    const isIdle = added.length + updated.length + removed.length + failed.length === 0;
    return { status: problems.length > 0 ? 'failed' : 'ran', summary, problems, isIdle };
  },
};

export const isAutoLearnOn = ({ memory, features }: Config): boolean => memory.autoLearn && features.memory;

/** Returns the jobs that the config enables. */
export function enabledJobs(config: Config): ScheduledJob[] {
  const { retention: periods, webhook } = config;
  const every = Math.round((webhook?.checkpointHours ?? 0) * 3600) * SECOND;
  return [
    ...(isAutoLearnOn(config) ? [LEARN] : []),
    ...STANDARD_JOBS,
    SYNC_DOCUMENTS,
    ...(Object.values(periods).some(Boolean) ? [RETENTION] : []),
    ...(webhook
      ? [
          {
            name: 'checkpoint',
            description: 'Sends a signed checkpoint to the webhook',
            every,
            workAt: afterAChange('checkpoint'),
            run: sendCheckpoint,
          },
        ]
      : []),
  ];
}

const STANDARD_JOBS: readonly ScheduledJob[] = [
  {
    name: 'compact',
    description: 'Removes expired working items',
    every: HOUR,
    workAt: whenMemoryHasWork(nextCompaction),
    run: upkeep('Remove expired working items', planCompaction),
  },
  {
    name: 'summarise',
    description: "Summarises each past day's episodes",
    every: DAY,
    workAt: whenMemoryHasWork(nextSummary),
    run: upkeep('Summarise a day', planSummaries, summariseByModel),
  },
  {
    name: 'decay',
    description: 'Reports or retires faded archival items',
    every: DAY,
    workAt: whenMemoryHasWork(nextDecay),
    run: upkeep('Retire faded items', planDecay),
  },
  AUDIT,
];
