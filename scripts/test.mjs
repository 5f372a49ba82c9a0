import { spawnSync } from 'node:child_process';
import { ensureBuilt, root, tool } from './set-up.mjs';

ensureBuilt();
const { status } = spawnSync(process.execPath, tool('vitest', 'run', ...process.argv.slice(2)), {
  cwd: root,
  stdio: 'inherit',
});
process.exit(status ?? 1);
