// How long does `docket context` take on a repository, beside Repomix packing it?
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { CLI, timed } from './processes.mjs';
import { middle, scratch, usage } from './support.mjs';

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
}
