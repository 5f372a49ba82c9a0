// Runs the real coding agents against a scripted model, and times the hooks.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { PROGRAMS } from './agents/programs.mjs';
import { timeHooks } from './agents/timings.mjs';
import { scratch, usage } from './support.mjs';

const SCENARIO = fileURLToPath(new URL('agents/scenario.mjs', import.meta.url));
const USAGE = 'agents [--programs FOLDER] [--only NAME] [--keep FOLDER] [--no-agents] [--no-timings]';

export async function run(args) {
  const [text, flag] = [{ type: 'string' }, { type: 'boolean' }];
  const options = { programs: text, only: text, keep: text, 'no-agents': flag, 'no-timings': flag };
  const { values } = parseArgs({ args, options });
  const names = Object.keys(PROGRAMS).filter((name) => name === (values.only ?? name));
  if (names.length === 0) usage(`${USAGE}\nNAME is one of: ${Object.keys(PROGRAMS).join('; ')}`);
  const folders = values.programs ? [resolve(values.programs)] : process.env.PATH.split(delimiter);

  const outcomes = {};
  for (const name of values['no-agents'] ? [] : names) {
    const program = folders.map((folder) => join(folder, PROGRAMS[name].command)).find(existsSync);
    if (program) outcomes[name] = runIsolated(name, program, values.keep);
    else console.error(`${name} was skipped: there is no ${PROGRAMS[name].command} in ${values.programs ?? 'PATH'}.`);
  }
  const checks = [...new Set(Object.values(outcomes).flatMap(Object.keys))];
  const rowOf = (check) => Object.fromEntries(Object.entries(outcomes).map(([name, all]) => [name, all[check]]));
  if (checks.length > 0) console.table(Object.fromEntries(checks.map((check) => [check, rowOf(check)])));
  if (Object.values(outcomes).flatMap(Object.values).includes(false)) process.exitCode = 1;
  if (!values['no-timings']) await timeHooks();
}

/** Runs the scenario for one agent in a network namespace that has only loopback, with an empty environment. */
function runIsolated(name, program, keep) {
  console.error(`Running ${name}`);
  const folder = keep ? resolve(keep, name.toLowerCase().replace(/\W+/g, '-')) : scratch();
  mkdirSync(folder, { recursive: true });
  const PATH = [dirname(process.execPath), '/usr/local/bin', '/usr/bin', '/bin', '/usr/sbin', '/sbin'].join(delimiter);
  const scenario = [process.execPath, SCENARIO, name, program, folder, keep ? 'keep' : ''];
  const { status, stdout, error } = spawnSync(
    'unshare',
    [
      process.getuid() === 0 ? '-n' : '-rn',
      'sh',
      '-c',
      'ip link set lo up && exec env -i PATH="$PATH" "$@"',
      'sh',
      ...scenario,
    ],
    { env: { PATH }, stdio: ['ignore', 'pipe', 'inherit'], encoding: 'utf8' },
  );
  if (status !== 0)
    throw new Error(`${name} could not be run, which needs Linux with unshare and ip`, { cause: error });
  return JSON.parse(stdout);
}
