// Measures the time of `docket context` on a repository, compared with Repomix packing the same repository.
import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { openDocket } from '../dist/index.js';
import { CLI, timed } from './processes.mjs';
import { median, scratch, secondsOf, usage } from './support.mjs';

const ROUNDS = 5;

/** Times the MCP tools of a running server against `rg -w`, on the first call for each symbol and on later ones. */
async function timeNavigation(project, symbols) {
  const client = new Client({ name: 'bench', version: '1' });
  const args = [CLI, 'mcp', '--project', project, '--home', scratch()];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  const call = async (name, input) => {
    const { isError, content } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(content[0].text);
  };
  // These calls build the index and start the file watcher.
  for (const query of ['first', 'second', 'third']) await call('search_code', { query });
  const times = { rg: [], search_code: [], find_references: [] };
  for (const symbol of symbols) {
    const word = symbol.split(/[.:]/).at(-1);
    const tools = {
      rg: () =>
        spawnSync('rg', ['-w', word, '.'], { cwd: project, maxBuffer: 2 ** 30 }).error && usage('speed needs rg'),
      search_code: () => call('search_code', { query: word }),
      find_references: () => call('find_references', { symbol }),
    };
    for (const [name, tool] of Object.entries(tools)) {
      const rounds = [];
      for (let round = 0; round <= ROUNDS; round++) rounds.push(1000 * (await secondsOf(tool)));
      times[name].push({ first: rounds[0], later: median(rounds.slice(1)) });
    }
  }
  await client.close();
  const medianOf = (name, call) => median(times[name].map((time) => time[call]));
  const describe = (name, call) =>
    `${medianOf(name, call).toFixed(0)} ms (${(medianOf(name, call) / medianOf('rg', 'later')).toFixed(2)}×)`;
  console.log(`rg -w: ${medianOf('rg', 'later').toFixed(0)} ms`);
  for (const name of ['search_code', 'find_references']) {
    console.log(`${name}: ${describe(name, 'first')} for a new word, ${describe(name, 'later')} again`);
  }
}

export async function run(args) {
  const { values, positionals } = parseArgs({
    args,
    options: { repomix: { type: 'string' }, word: { type: 'string', multiple: true } },
    allowPositionals: true,
  });
  const [project, task] = positionals;
  if (!values.repomix || !task) usage('speed --repomix PATH/TO/repomix.cjs [--word SYMBOL ...] PROJECT "TASK"');
  const rounds = Array.from({ length: ROUNDS }, () => {
    const context = ['context', task, '--home', scratch()];
    return {
      Repomix: timed(resolve(values.repomix), ['--output', join(scratch(), 'pack.xml')], project),
      'Docket, first run': timed(CLI, context, project),
      'Docket, later run': timed(CLI, context, project),
    };
  });
  const medianOf = (name, figure) => median(rounds.map((round) => round[name][figure]));
  for (const name of Object.keys(rounds[0])) {
    const [seconds, megabytes] = [medianOf(name, 'seconds'), medianOf(name, 'megabytes')];
    const ratio = (seconds / medianOf('Repomix', 'seconds')).toFixed(2);
    console.log(`${name}: ${seconds.toFixed(2)} s (${ratio}×), peak ${megabytes.toFixed(0)} MB`);
  }

  const docket = await openDocket({ home: scratch() });
  const build = () => docket.as({ profile: 'bench', role: 'owner' }).context.build({ summary: task, project });
  const repeats = [];
  for (let round = 0; round < 3 * ROUNDS; round++) repeats.push(await secondsOf(build));
  await docket.close();
  const repeat = median(repeats.slice(ROUNDS));
  console.log(
    `A repeat in one process: ${repeat.toFixed(2)} s (${(repeat / medianOf('Docket, later run', 'seconds')).toFixed(2)}× a later run)`,
  );

  if (values.word) await timeNavigation(project, values.word);

  // A variable such as NODE_EXTRA_CA_CERTS adds the same time to both starts, which would make the ratio look too good.
  const start = (...args) => secondsOf(() => spawnSync(process.execPath, args, { env: {} }));
  const starts = [];
  for (let round = 0; round < 6 * ROUNDS; round++) {
    starts.push([await start('-e', '0'), await start(CLI, '--help')]);
  }
  const [bare, help] = [0, 1].map((at) => 1000 * median(starts.map((pair) => pair[at])));
  console.log(`--help: ${help.toFixed(0)} ms (${(help / bare).toFixed(2)}× node -e 0)`);
}
