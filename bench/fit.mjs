// Fits the models of code ranking. docs/ranking.md describes the method.
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { bundleInternals } from './ranking/bundle.mjs';
import { readTasks } from './ranking/work-trees.mjs';
import { usage, RANKING_WORK as work } from './support.mjs';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export async function run(args) {
  const options = { 'git-dir': { type: 'string' }, 'measure-only': { type: 'boolean' } };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const gitDirs = values['git-dir'];
  if (!gitDirs || positionals.length === 0)
    usage("fit --git-dir 'PATH/{owner}/{name}.git' [--measure-only] TASKS.jsonl ...");

  // Tasks that `npm run bench -- tasks` generated are the only ones with `hasSource`.
  const tasks = readTasks(positionals).map((task) => ({ ...task, isGenerated: 'hasSource' in task }));
  await bundleInternals(join(work, 'bundle'));
  rmSync(join(work, 'rows'), { recursive: true, force: true });
  const waiting = [...new Set(tasks.map(({ repo }) => repo))];
  const measureSome = async () => {
    const worker = fork(here('ranking/measure.mjs'), { execArgv: [] });
    worker.on('exit', (code) => code && process.exit(code));
    for (let repo = waiting.shift(); repo; repo = waiting.shift()) {
      worker.send({ repo, tasks: tasks.filter((task) => task.repo === repo), gitDirs, work });
      await once(worker, 'message');
      console.log(`measured ${repo}`);
    }
    worker.disconnect();
  };
  await Promise.all(Array.from({ length: availableParallelism() }, measureSome));

  if (values['measure-only']) return;
  execFileSync('python3', ['-B', here('ranking/fit.py'), work, here('../src/code/ranking/models.json')], {
    stdio: 'inherit',
  });
}
