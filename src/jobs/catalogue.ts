import { type Caller, type Config, DAY, HOUR, messageOf, plural } from '../base/index.ts';
import { type Ledger, type View, verifyLedger } from '../ledger/index.ts';
import {
  auditMemory,
  commitUpkeep,
  planCompaction,
  planDecay,
  planSummaries,
  type UpkeepPlan,
} from '../memory/index.ts';

export interface JobServices {
  config: Config;
  ledger: Ledger;
}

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
  run(services: JobServices, caller: Caller, dryRun: boolean): Promise<Outcome>;
}

function upkeep(message: string, plan: (view: View, config: Config) => Promise<UpkeepPlan>): Job['run'] {
  return async ({ ledger, config }, caller, dryRun) => {
    if (!config.features.memory) return { status: 'skipped', summary: 'features.memory is off' };
    const { summary, items, edits } = await ledger.read(caller.profile, (view) => plan(view, config));
    const isIdle = dryRun || edits.length === 0;
    const commits = isIdle
      ? []
      : await ledger.write(caller, (journal) => commitUpkeep(journal, config, message, edits));
    return { status: 'ran', summary, items, commits };
  };
}

const audit: Job['run'] = async ({ ledger, config }, { profile }) => {
  const { fault, size } = await verifyLedger(ledger, profile);
  const ofMemory = await ledger.read(profile, (view) => auditMemory(view, config)).catch((error) => [messageOf(error)]);
  const problems = [...(fault ? [fault.message] : []), ...ofMemory];
  if (problems.length > 0) return { status: 'failed', summary: plural(problems.length, 'problem'), problems };
  return {
    status: 'ran',
    summary: `memory, its index and ${plural(size, 'ledger entry', 'ledger entries')} are sound`,
  };
};

export const JOBS: readonly Job[] = [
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
    run: upkeep('Summarise a day', planSummaries),
  },
  {
    name: 'decay',
    description: 'Reports or retires faded archival items',
    every: DAY,
    run: upkeep('Retire faded items', planDecay),
  },
  { name: 'audit', description: 'Checks memory, its index and the ledger', every: 6 * HOUR, run: audit },
];
