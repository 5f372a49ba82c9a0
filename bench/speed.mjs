// How long does `docket context` take on a repository, beside Repomix packing it?
import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { openDocket } from '../dist/index.js';
import { CLI, timed } from './processes.mjs';
import { middle, scratch, secondsOf, usage } from './support.mjs';

const ROUNDS = 5;

export async function run(args) {
  const { values, positionals } = parseArgs({ args, options: { repomix: { type: 'string' } }, allowPositionals: true });
  const [project, task] = positionals;
  if (!values.repomix || !task) usage('speed --repomix PATH/TO/repomix.cjs PROJECT "TASK"');
  const rounds = Array.from({ length: ROUNDS }, () => {
    const context = ['context', task, '--home', scratch()];
    return {
      Repomix: timed(resolve(values.repomix), ['--output', join(scratch(), 'pack.xml')], project),
      'Docket, first run': timed(CLI, context, project),
      'Docket, later run': timed(CLI, context, project),
    };
  });
  const median = (name, figure) => middle(rounds.map((round) => round[name][figure]));
  for (const name of Object.keys(rounds[0])) {
    const [seconds, megabytes] = [median(name, 'seconds'), median(name, 'megabytes')];
    const ratio = (seconds / median('Repomix', 'seconds')).toFixed(2);
    console.log(`${name}: ${seconds.toFixed(2)} s (${ratio}×), peak ${megabytes.toFixed(0)} MB`);
  }

  const docket = await openDocket({ home: scratch() });
  const build = () => docket.as({ profile: 'bench', role: 'owner' }).context.build({ summary: task, project });
  const repeats = [];
  for (let round = 0; round < 3 * ROUNDS; round++) repeats.push(await secondsOf(build));
  await docket.close();
  const repeat = middle(repeats.slice(ROUNDS));
  console.log(
    `A repeat in one process: ${repeat.toFixed(2)} s (${(repeat / median('Docket, later run', 'seconds')).toFixed(2)}× a later run)`,
  );

  // A variable such as NODE_EXTRA_CA_CERTS slows both starts alike, which would flatter the ratio.
  const start = (...args) => secondsOf(() => spawnSync(process.execPath, args, { env: {} }));
  const starts = [];
  for (let round = 0; round < 6 * ROUNDS; round++) {
    starts.push([await start('-e', '0'), await start(CLI, '--help')]);
  }
  const [bare, help] = [0, 1].map((at) => 1000 * middle(starts.map((pair) => pair[at])));
  console.log(`--help: ${help.toFixed(0)} ms (${(help / bare).toFixed(2)}× node -e 0)`);
}
