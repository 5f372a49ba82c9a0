// How long does `docket context` take on a repository, beside Repomix packing it?
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { middle, scratch, usage } from './support.mjs';

const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
const PEAK_MEMORY = new URL('peak-memory.mjs', import.meta.url).href;
const ROUNDS = 5;

function timed(script, args, cwd) {
  const report = join(scratch(), 'peak');
  const options = { cwd, env: { ...process.env, PEAK_MEMORY_FILE: report }, stdio: ['ignore', 'ignore', 'pipe'] };
  const started = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ['--import', PEAK_MEMORY, script, ...args], options);
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0) throw new Error(`${script} failed: ${stderr}`);
  return { seconds, megabytes: Number(readFileSync(report, 'utf8')) / 1024 };
}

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
}
