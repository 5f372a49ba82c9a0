import { profilesApi } from '../../access/index.ts';
import {
  allPages,
  type CallerInput,
  type ConfigInput,
  callerFactory,
  messageOf,
  type RunOperation,
} from '../../base/index.ts';
import { type Core, closeCore, openCore } from '../../core.ts';
import type { Docket, DocketClient } from '../../docket.ts';
import { isDamage } from '../../ledger/index.ts';
import { skipWasmOptimiser } from './optimiser.ts';
import { type GlobalOptions, printStatus } from './output.ts';
import { indexProgress } from './progress.ts';
import { storeSelectionOf } from './store-selection.ts';

export { storeSelectionOf };

interface OpenOptions {
  config?: ConfigInput;
  durability?: 'normal';
  /** Whether the command is a server, which runs until it is stopped. */
  isServer?: boolean;
}

/** Opens Docket for one command, and closes it even if the command fails. */
export async function withCore<Result>(
  options: GlobalOptions,
  { config, durability, isServer }: OpenOptions,
  work: (core: Core) => Promise<Result>,
): Promise<Result> {
  if (!isServer) skipWasmOptimiser();
  const { home, database, keys } = storeSelectionOf(options);
  const core = await openCore(
    { home, database, keys, config, onIndexProgress: isServer ? undefined : indexProgress() },
    durability,
  );
  try {
    return await work(core);
  } finally {
    await closeCore(core);
  }
}

export async function withDocket<Result>(
  options: GlobalOptions,
  work: (docket: Docket) => Promise<Result>,
): Promise<Result> {
  // The import is dynamic, so that a command that only uses `withOperations` does not load every folder.
  const { docketOver } = await import('../../docket.ts');
  return withCore(options, {}, (core) => work(docketOver(core)));
}

/** Returns the caller for a command, which is the profile's owner unless the command has --agent. */
const callerOf = (options: GlobalOptions): CallerInput => ({
  profile: storeSelectionOf(options).profile,
  role: options.agent === undefined ? 'owner' : 'agent',
  actor: options.agent,
  surface: 'cli',
});

export const withClient = <Result>(
  options: GlobalOptions,
  work: (client: DocketClient) => Promise<Result>,
): Promise<Result> => withDocket(options, (docket) => work(docket.as(callerOf(options))));

/** A faster alternative to `withClient`. The command loads only the APIs that it imports, such as `contextApi(run)`. */
export const withOperations = <Result>(
  options: GlobalOptions,
  work: (run: RunOperation<Core>) => Promise<Result>,
): Promise<Result> => withCore(options, {}, (core) => work(core.runAs(callerFactory(callerOf(options)))));

export async function profileNames(core: Core): Promise<string[]> {
  const profiles = profilesApi(core.runAs(callerFactory({ profile: 'default', role: 'owner', surface: 'cli' })));
  return (await allPages((cursor) => profiles.list({ cursor, limit: 1000 }))).map(({ name }) => name);
}

/** Reads every profile as an auditor, so that each one's ledger shows the read. */
export function inEveryProfile<Result>(
  options: GlobalOptions,
  work: (client: DocketClient) => Promise<Result>,
): Promise<{ profile: string; result: Result }[]> {
  return withDocket(options, async (docket) => {
    const { profiles } = docket.as({ profile: storeSelectionOf(options).profile, role: 'owner', surface: 'cli' });
    const results = [];
    for (const { name: profile } of await allPages((cursor) => profiles.list({ cursor, limit: 1000 }))) {
      try {
        results.push({ profile, result: await work(docket.as({ profile, role: 'auditor', surface: 'cli' })) });
      } catch (error) {
        // Damage is reported and not thrown, so that one profile does not hide the results of the others.
        if (!isDamage(error)) throw error;
        printStatus(`docket: ${profile}: ${messageOf(error)}`);
        process.exitCode = 1;
      }
    }
    return results;
  });
}
