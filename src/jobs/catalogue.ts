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
import { readHead, type View, verifyLedger } from '../ledger/index.ts';
import { erase, holdInForce, pastRetention } from '../lineage/index.ts';
import {
  auditMemory,
  commitUpkeep,
  planCompaction,
  planDecay,
  planSummaries,
  type SummaryPlan,
  type UpkeepPlan,
} from '../memory/index.ts';
import {
  learnDueSessions,
  profilesWithDueSessions,
  summariseEpisodes,
  type WorkflowServices,
} from '../workflows/index.ts';

export type JobServices = WorkflowServices;

/** Ids and figures only, since it goes on the ledger. */
export interface Outcome {
  status: 'ran' | 'failed' | 'skipped';
  summary: string;
  items?: string[];
  commits?: string[];
  problems?: string[];
}

export interface Job {
  name: string;
  description: string;
  /** In milliseconds. */
  every: number;
  /** It falls due when its period turns, in UTC, and so for all profiles at once. */
  isAligned?: true;
  /** What it does cannot be undone. */
  erases?: true;
  /** A job that has this falls due only when there is work, so that it leaves no receipt for each idle minute. */
  hasWork?(services: JobServices, profile: string): Promise<boolean>;
  run(services: JobServices, caller: Caller, dryRun: boolean): Promise<Outcome>;
}

/** `improve` runs outside any transaction, since it may wait for a model, and gives what went wrong. */
function upkeep<Plan extends UpkeepPlan>(
  message: string,
  plan: (view: View, config: Config) => Promise<Plan>,
  improve?: (services: JobServices, caller: Caller, plan: Plan) => Promise<string[]>,
): Job['run'] {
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
    return { status: 'ran', summary, items, commits, problems };
  };
}

/** Only a role that config names is used: a job must not call the default model by surprise. */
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

const audit: Job['run'] = async ({ ledger, config }, { profile }) => {
  const { fault, size } = await verifyLedger(ledger, profile);
  const ofMemory = await ledger.read(profile, (view) => auditMemory(view, config)).catch((error) => [messageOf(error)]);
  const ofDocuments = await ledger.read(profile, auditDocuments).catch((error) => [messageOf(error)]);
  const problems = [
    ...new Set([...(fault && fault.kind !== 'missing' ? [fault.message] : []), ...ofMemory, ...ofDocuments]),
  ];
  if (problems.length > 0) return { status: 'failed', summary: plural(problems.length, 'problem'), problems };
  return {
    status: 'ran',
    summary: `memory, its index and ${plural(size, 'ledger entry', 'ledger entries')} are sound`,
  };
};

const retention: Job['run'] = async (services, caller, dryRun) => {
  const hold = await services.ledger.read(caller.profile, holdInForce);
  if (hold) return { status: 'skipped', summary: `the profile is under the legal hold ${shortId(hold.id)}` };
  const { sessions, items, packets } = await erase(
    services,
    caller,
    (view) => pastRetention(view, services.config),
    dryRun,
  );
  return {
    status: 'ran',
    summary: `${plural(sessions, 'session')}, ${plural(items.length, 'item')} and ${plural(packets, 'packet')} ${dryRun ? 'to erase' : 'erased'}`,
    items,
  };
};

/** It is aligned, because a scrub costs as much for one profile's erasures as for those of all. */
const RETENTION: Job = {
  name: 'retention',
  description: 'Erases what is past its retention period',
  every: DAY,
  isAligned: true,
  erases: true,
  run: retention,
};

const sendCheckpoint: Job['run'] = async ({ ledger, outbox }, caller, dryRun) => {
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

export const LEARN: Job = {
  name: 'learn',
  description: 'Learns facts from the sessions that have closed or fallen idle',
  every: MINUTE,
  hasWork: async ({ ledger, config }, profile) => (await profilesWithDueSessions(ledger, config, profile)).length > 0,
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

const SYNC_DOCUMENTS: Job = {
  name: 'documents',
  description: 'Brings documents in step with the folders that they were added from',
  every: 15 * MINUTE,
  hasWork: async ({ ledger }, profile) => (await ledger.read(profile, folderRows)).length > 0,
  async run(services, caller, dryRun) {
    if (dryRun) {
      const folders = await services.ledger.read(caller.profile, folderRows);
      return { status: 'ran', summary: `${plural(folders.length, 'folder')} to sync` };
    }
    const { added, updated, removed, failed } = await syncFolders(services, caller, {});
    // A receipt stays on the ledger, so it has the fixed word for each failure and no file's name.
    const problems = [...groupBy(failed, ({ reason }) => reason)].map(
      ([reason, { length }]) => `${plural(length, 'file')} not read (${reason}). \`docket document sync\` names them.`,
    );
    const summary = `${plural(added.length, 'document')} added, ${updated.length} updated, ${removed.length} removed`;
    return { status: problems.length > 0 ? 'failed' : 'ran', summary, problems };
  },
};

export const learnsByItself = ({ memory, features }: Config): boolean => memory.autoLearn && features.memory;

/** Those that config gives nothing to do are left out. */
export function jobsIn(config: Config): Job[] {
  const { retention: periods, webhook } = config;
  const every = Math.round((webhook?.checkpointHours ?? 0) * 3600) * SECOND;
  return [
    ...(learnsByItself(config) ? [LEARN] : []),
    ...ALWAYS,
    SYNC_DOCUMENTS,
    ...(Object.values(periods).some(Boolean) ? [RETENTION] : []),
    ...(webhook
      ? [{ name: 'checkpoint', description: 'Sends a signed checkpoint to the webhook', every, run: sendCheckpoint }]
      : []),
  ];
}

const ALWAYS: readonly Job[] = [
  {
    name: 'compact',
    description: 'Removes expired working items',
    every: HOUR,
    run: upkeep('Remove expired working items', planCompaction),
  },
  {
    name: 'summarise',
    description: "Summarises each past day's episodes",
    every: DAY,
    run: upkeep('Summarise a day', planSummaries, summariseByModel),
  },
  {
    name: 'decay',
    description: 'Reports or retires faded archival items',
    every: DAY,
    run: upkeep('Retire faded items', planDecay),
  },
  { name: 'audit', description: 'Checks memory, its index and the ledger', every: 6 * HOUR, run: audit },
];
