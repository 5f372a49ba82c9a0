import { setFlagsFromString } from 'node:v8';
import { type DocketClient, openDocket } from '../../index.ts';
import type { GlobalOptions } from './output.ts';
import { indexProgress } from './progress.ts';

// A command ends before optimised parsers would pay off, and Node waits for the optimiser before it exits.
setFlagsFromString('--liftoff-only');

/** Opens Docket as the profile's owner for one command, and closes it however the command ends. */
export async function withClient<Result>(options: GlobalOptions, work: (client: DocketClient) => Promise<Result>) {
  const docket = await openDocket({
    home: options.home,
    database: process.env.DOCKET_DATABASE_URL || undefined,
    onIndexProgress: indexProgress(),
  });
  try {
    const profile = options.profile ?? (process.env.DOCKET_PROFILE || 'default');
    return await work(docket.as({ profile, role: 'owner', surface: 'cli' }));
  } finally {
    await docket.close();
  }
}
