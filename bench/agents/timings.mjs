// Times the hooks as an agent runs them: a new process for each event, in a repository that has a config and a history.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDocket } from '../../dist/index.js';
import { CLI } from '../processes.mjs';
import { median, scratch } from '../support.mjs';

const ROUNDS = 21;
const FILES = 2000;
const AT_ONCE = 20;
// Variables such as NODE_EXTRA_CA_CERTS slow down every start of Node, which would make the ratios look too good.
const env = { PATH: process.env.PATH };

function setUp() {
  const [home, project] = [scratch(), scratch()];
  writeFileSync(
    join(home, 'config.yaml'),
    'forbidden: [secrets]\nguard:\n  rules:\n    - { tag: irreversible, level: block }\n',
  );
  for (let at = 0; at < FILES; at++) {
    mkdirSync(join(project, `src/part${at % 50}`), { recursive: true });
    writeFileSync(join(project, `src/part${at % 50}/file${at}.ts`), `export const value = ${at};\n`);
  }
  execFileSync('sh', ['-c', 'git init -q && git add .'], { cwd: project });
  const args = [CLI, 'hook', 'claude-code', '--home', home];
  const event = (name, fields) =>
    JSON.stringify({ hook_event_name: name, session_id: randomUUID(), cwd: project, ...fields });

  /** Creates a transcript in Claude Code's format, to which turns can be added. */
  function transcript() {
    const id = randomUUID();
    const path = join(scratch(), `${id}.jsonl`);
    let [parentUuid, turns] = [null, 0];
    const line = (type, content) => {
      const fields = {
        parentUuid,
        uuid: randomUUID(),
        sessionId: id,
        cwd: project,
        timestamp: new Date().toISOString(),
      };
      parentUuid = fields.uuid;
      return `${JSON.stringify({ ...fields, type, message: { role: type, content } })}\n`;
    };
    const addTurn = (resultLines = 20) => {
      const [call, file_path] = [`call-${++turns}`, join(project, `src/part1/file${turns}.ts`)];
      const result = Array.from({ length: resultLines }, (_, at) => `export const item${at} = ${turns} * ${at};`);
      const text = [
        line('user', `Let's use a queue for importer ${turns}, and look at its settings.`),
        line('assistant', [{ type: 'tool_use', id: call, name: 'Read', input: { file_path } }]),
        line('user', [{ type: 'tool_result', tool_use_id: call, content: result.join('\n') }]),
        line('assistant', [{ type: 'text', text: `Importer ${turns} has a queue now. It still needs a test.` }]),
      ].join('');
      appendFileSync(path, text);
      return text.length;
    };
    return { path, addTurn, stop: event('Stop', { session_id: id, transcript_path: path }) };
  }
  return { home, project, args, event, transcript };
}

function millisecondsOf(args, input, expected = /^(\{\})?\s*$/) {
  const started = performance.now();
  const { stdout, stderr } = spawnSync(process.execPath, args, { input, env, encoding: 'utf8' });
  if (!expected.test(stdout) || stderr) throw new Error(`A hook gave an unexpected answer: ${stdout}${stderr}`);
  return performance.now() - started;
}

/** Times each case against a bare start of Node. The cases alternate, so that other load affects them equally. */
function compare(cases) {
  const all = { 'node -e 0': () => millisecondsOf(['-e', '0']), ...cases };
  const rounds = Array.from({ length: ROUNDS }, () => Object.values(all).map((time) => time()));
  const timesOf = (at) => rounds.map((round) => round[at]);
  const ratioOf = (pick, at) => Number((pick(timesOf(at)) / pick(timesOf(0))).toFixed(2));
  const rowOf = (at) => ({
    ms: Math.round(median(timesOf(at))),
    'times node -e 0': ratioOf(median, at),
    'by the fastest runs': ratioOf((times) => Math.min(...times), at),
  });
  console.table(Object.fromEntries(Object.keys(all).map((name, at) => [name, rowOf(at)])));
}

export async function timeHooks() {
  const { home, project, args, event, transcript } = setUp();
  const docket = await openDocket({ home });
  const owner = docket.as({ profile: 'default', role: 'owner' });
  const edits = Array.from({ length: 200 }, (_, at) => ({
    op: 'insert',
    tier: 'archival',
    content: `Service ${at} listens on port ${4000 + at} and belongs to team ${at % 9}.`,
  }));
  await owner.memory.commit({ message: 'Note the services', edits });
  for (let sessions = 0; sessions < 10; sessions++) {
    const past = transcript();
    for (let turns = 0; turns < 20; turns++) past.addTurn();
    await owner.sessions.importFile(past.path);
  }

  const hook = (name, fields, expected) => () => millisecondsOf(args, event(name, fields), expected);
  const tool = (tool_name, tool_input) => ({ tool_name, tool_input });
  const before = (command, expected) => hook('PreToolUse', tool('Bash', { command }), expected);
  const file_path = join(project, 'src/part1/file1.ts');
  compare({
    'before npm test': before('npm test 2>&1 | tail -20'),
    'before a search': before('rg -n value src'),
    'before a read': hook('PreToolUse', tool('Read', { file_path })),
    'before an edit': hook('PreToolUse', tool('Edit', { file_path, old_string: '1', new_string: '2' })),
    'before a command that needs the grammar': before('echo "$(git rev-parse HEAD)"'),
    'before a wildcard, which lists the files': before('cat src/part1/*.ts'),
    'before a call that is denied': before('cat .env', /"deny"/),
    'after a read': hook('PostToolUse', {
      ...tool('Read', { file_path }),
      tool_response: { content: 'let a = 1;\n'.repeat(500) },
    }),
    "a session's start": hook('SessionStart', {}, /Decided: /),
    'a prompt': hook('UserPromptSubmit', { prompt: 'Which port does service 17 listen on?' }, /4017/),
  });

  const stops = {};
  for (const megabytes of [5, 50]) {
    const long = transcript();
    for (let bytes = 0; bytes < megabytes * 1e6; ) bytes += long.addTurn(1000);
    await owner.sessions.importFile(long.path);
    stops[`recording a turn after ${megabytes} MB`] = () => long.addTurn() && millisecondsOf(args, long.stop);
  }
  compare(stops);
  await docket.close();
  await stopAtOnce();
}

/**
 * Runs many Stop hooks at once on a store that does not exist yet. Half of them record separate sessions, and half
 * record the same session.
 */
async function stopAtOnce() {
  const { home, args, transcript } = setUp();
  const logs = Array.from({ length: AT_ONCE / 2 + 1 }, transcript);
  for (const log of logs) for (let turns = 0; turns < 5; turns++) log.addTurn();
  await Promise.all(
    Array.from({ length: AT_ONCE }, (_, at) => {
      const child = spawn(process.execPath, args, { env, stdio: ['pipe', 'ignore', 'inherit'] });
      child.stdin.end((logs[at] ?? logs.at(-1)).stop);
      return once(child, 'close');
    }),
  );
  const docket = await openDocket({ home });
  const owner = docket.as({ profile: 'default', role: 'owner' });
  const stored = (await owner.sessions.list()).items.reduce((all, { messages }) => all + messages, 0);
  const { ok } = await owner.ledger.verify();
  await docket.close();
  console.log(
    `${AT_ONCE} hooks at once stored ${stored} of ${logs.length * 20} messages. The ledger ${ok ? 'verifies' : 'is broken'}.`,
  );
  if (stored !== logs.length * 20 || !ok) process.exitCode = 1;
}
