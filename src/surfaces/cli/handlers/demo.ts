import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { closeCore, openCore } from '../../../core.ts';
import { DEMO_PRICES, DEMO_PROFILE } from '../demo/context.ts';
import { fillDemo } from '../demo/fill.ts';
import { writeProject } from '../demo/project.ts';
import { printStatus } from '../output.ts';
import { type ConsoleOptions, serveConsole } from './serve.ts';

const MINUTES_PER_DAY = 24 * 60;

/**
 * Serves the console on made-up data. It ignores the user's home, database and profile, so that this data cannot mix
 * with theirs.
 */
export async function demo(options: ConsoleOptions): Promise<void> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'docket-demo-')));
  try {
    const project = await writeProject(join(folder, 'teashop'));
    const clock = { behind: 0, now: () => Date.now() - clock.behind };
    const config = {
      guard: { approvalMinutes: MINUTES_PER_DAY },
      prices: DEMO_PRICES,
      budgets: [{ profile: DEMO_PROFILE, per: 'month' as const, cost: 2 }],
      server: { projects: { teashop: { path: project, profiles: [DEMO_PROFILE] } } },
    };
    const core = await openCore({ home: join(folder, 'home'), clock, config }, 'normal');
    try {
      await fillDemo(core, project, clock);
      printStatus('This is made-up data in a scratch folder, which is removed when you stop.');
      await serveConsole(core, { ...options, profile: DEMO_PROFILE });
    } finally {
      await closeCore(core);
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
