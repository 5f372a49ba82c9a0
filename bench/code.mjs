// Measures how many of the lines that a change edited are in the packet built from the change's description.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { scorePacket } from '../dist/index.js';
import { bundleInternals } from './ranking/bundle.mjs';
import { editedLines, readTasks, workTreeFor } from './ranking/work-trees.mjs';
import { average, RANKING_WORK, retrievalFlags, usage } from './support.mjs';

const BUDGET = 8000;
const SHORT_PACKET = 1000;

/** Returns a task's scores. A score that does not apply to the task is left out. */
function score(task, packet, project) {
  if (!task.gold) return { 'short without an answer': packet.tokens <= SHORT_PACKET };
  const code = packet.items.filter(({ kind }) => kind === 'code');
  const lines = editedLines(task, project).map(([path, number]) => {
    const text = readFileSync(join(project, path), 'utf8').split('\n')[number - 1] ?? '';
    return { path, lines: [{ number, text }] };
  });
  const shown = scorePacket(packet, lines);
  const tests = [...new Set(packet.items.map(({ path }) => path))].filter((path) => /test/i.test(path ?? ''));
  return {
    ...(shown.length > 0 && { 'edited lines': average(shown) }),
    'first file': task.gold.includes(code[0]?.path),
    ...(task.tests?.length > 0 && { 'an edited test': tests.slice(0, 5).some((path) => task.tests.includes(path)) }),
    tokens: packet.tokens,
  };
}

/** Imports the built package. With `heldOut`, imports a build whose models were not trained on the repository. */
async function libraryFor(repo, heldOut, bundled) {
  if (!heldOut) return import('../dist/index.js');
  const fold = JSON.parse(readFileSync(join(RANKING_WORK, 'folds', 'folds.json'), 'utf8'))[repo];
  if (fold === undefined) throw new Error(`${repo} was in no fold of the last fit, so score it without --held-out`);
  const folder = join(RANKING_WORK, 'folds', String(fold));
  if (!bundled.has(fold)) await bundleInternals(folder, `${folder}.json`);
  bundled.add(fold);
  return import(pathToFileURL(join(folder, 'internals.js')));
}

function summaryOf(scores) {
  return [...new Set(scores.flatMap(Object.keys))].map((name) => {
    const values = scores.flatMap((one) => one[name] ?? []);
    const mean = average(values);
    return name === 'tokens' ? `${mean.toFixed(0)} tokens` : `${name} ${(100 * mean).toFixed(1)}% of ${values.length}`;
  });
}

export async function run(args) {
  const flags = { 'git-dir': { type: 'string' }, fill: { type: 'boolean' }, 'held-out': { type: 'boolean' } };
  const { values, positionals, config } = retrievalFlags(args, flags);
  if (!values['git-dir'] || positionals.length === 0) {
    usage("code --git-dir 'PATH/{owner}/{name}.git' [--held-out] [--fill] [--semantic] TASKS.jsonl ...");
  }
  const bundled = new Set();
  for (const file of positionals) {
    const tasks = readTasks([file]);
    const scores = [];
    for (const repo of new Set(tasks.map((task) => task.repo))) {
      const { openDocket } = await libraryFor(repo, values['held-out'], bundled);
      const docket = await openDocket({ home: join(RANKING_WORK, 'home'), config });
      const { context } = docket.as({ profile: 'bench', role: 'owner' });
      for (const task of tasks.filter((one) => one.repo === repo)) {
        const project = workTreeFor(task, values['git-dir']);
        const packet = await context.build({ summary: task.query, project, maxTokens: BUDGET, fill: values.fill });
        scores.push(score(task, packet, project));
      }
      await docket.close();
    }
    console.log(`${tasks[0].set}: ${summaryOf(scores).join(', ')}`);
  }
}
