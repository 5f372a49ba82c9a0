import { setFlagsFromString } from 'node:v8';
import { type Docket, type DocketClient, openDocket } from '../../index.ts';
import type { GlobalOptions } from './output.ts';
import { indexProgress } from './progress.ts';

// A command ends before optimised parsers would pay off, and Node waits for the optimiser before it exits.
setFlagsFromString('--liftoff-only');

/** Which store and whose data, from the flags or else the environment. */
export const placeOf = ({ home, profile }: GlobalOptions) => ({
  home,
  database: process.env.DOCKET_DATABASE_URL || undefined,
  profile: profile ?? (process.env.DOCKET_PROFILE || 'default'),
});

/** Opens Docket for one command, and closes it however the command ends. */
export async function withDocket<Result>(
  options: GlobalOptions,
  work: (docket: Docket) => Promise<Result>,
): Promise<Result> {
  const { home, database } = placeOf(options);
  const docket = await openDocket({ home, database, onIndexProgress: indexProgress() });
  try {
    return await work(docket);
  } finally {
    await docket.close();
  }
}

/** Acts as the profile's owner, unless the command has --agent. */
export function withClient<Result>(
  options: GlobalOptions,
  work: (client: DocketClient) => Promise<Result>,
): Promise<Result> {
  const profile = placeOf(options).profile;
  const role = options.agent === undefined ? 'owner' : 'agent';
  return withDocket(options, (docket) => work(docket.as({ profile, role, actor: options.agent, surface: 'cli' })));
}
