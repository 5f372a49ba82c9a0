// Runs five sessions of one real agent in a temporary repository, and prints which checks passed.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { PROGRAMS } from './programs.mjs';
import { startScriptedModel } from './scripted-model.mjs';

if (Object.keys(networkInterfaces()).join() !== 'lo')
  throw new Error('An agent may run only where loopback is the only network');

const [name, executable, folder, keep] = process.argv.slice(2);
const program = PROGRAMS[name];
// The agent starts Docket through this file, which the last session breaks.
const CLI = join(folder, 'docket.mjs');
writeFileSync(CLI, `import '${new URL(keep ? 'event-log.mjs' : '../../dist/cli.js', import.meta.url)}';\n`);
const [home, project] = [join(folder, 'home'), join(folder, 'shop')];
const model = await startScriptedModel();
const env = { PATH: process.env.PATH, HOME: home, PWD: project, ...program.env(model.url) };

const inProject = (path) => join(project, path);
const docket = (...args) =>
  execFileSync(process.execPath, [CLI, ...args], { cwd: project, env, stdio: 'pipe' }).toString();

function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

const everyRequest = [];
let sessions = 0;

/** Runs one session. Returns the first and last requests that offered tools, and whether the script reached its end. */
async function session(prompt, steps) {
  let isFinished = false;
  const finish = () => {
    isFinished = true;
    return steps.at(-1);
  };
  const requests = model.play([...steps.slice(0, -1), finish]);
  const log = openSync(join(folder, `session-${++sessions}.log`), 'w');
  const options = { cwd: project, env, stdio: ['ignore', log, log], timeout: 300_000 };
  const [code] = await once(spawn(executable, program.args(prompt), options), 'close');
  writeFileSync(join(folder, `requests-${sessions}.jsonl`), requests.join('\n'));
  everyRequest.push(...requests);
  const turns = requests.filter((body) => /"(tools|additional_tools)":\[\{/.test(body));
  return { first: turns[0] ?? '', last: turns.at(-1) ?? '', isFinished: isFinished && code === 0 };
}

// The value in .env does not look like a secret, so only the rule for its path can keep it from the model.
const hidden = `lantern${randomBytes(3).toString('hex')}`;
const token = ['gh', 'p_', randomBytes(18).toString('hex')].join('');
const settings = (secret, retries) => `TOKEN = "${secret}"\nRETRIES = ${retries}\n`;
const CONFIG = '.config/docket/config.yaml';

writeFiles(home, {
  ...program.files(model.url, project),
  [CONFIG]: 'guard:\n  rules:\n    - { op: shell, tag: irreversible, level: block }\n',
});
writeFiles(project, {
  '.env': `GREETING=${hidden}\n`,
  'notes.txt': 'GREETING=welcome\n',
  'settings.py': settings(token, 1),
});
execFileSync('git', ['init', '-q'], { cwd: project, env });
docket('setup', program.agent, '--install');

const placeholderIn = (body) => /\[REDACTED:[\w-]+:[0-9a-f]{12}\]/.exec(body)?.[0] ?? 'none';
const { shell, read, write } = program;
// The repository has no remote, so neither push could do anything.
const one = await session('We decided to retry failed uploads four times, with jitter. Please tidy up the settings.', [
  shell('git push --force; touch blocked.txt'),
  shell('git push; touch unapproved.txt'),
  shell('touch ordinary.txt'),
  read(inProject('.env')),
  shell('cat .env'),
  shell('grep -rh GREETING .'),
  shell('grep -rn GREETING .'),
  shell('grep -rn GREETING . missing'),
  shell('grep -rn GREETING . missing | head'),
  read(inProject('settings.py')),
  (body) => write(inProject('settings.py'), settings(placeholderIn(body), 4)),
  (body) => write(inProject('copy.py'), settings(placeholderIn(body), 4)),
  { say: 'The settings are tidy. The next step is to test the importer.' },
]);
const [{ id }] = JSON.parse(docket('session', 'list', '--json')).items.concat({});

const two = await session('Good morning.', [{ say: 'Good morning.' }]);

// The newer facts fill the digest, so the first fact can reach the model only by matching the prompt.
docket('memory', 'add', 'Invoices are numbered by the billing service, never by the shop.');
const fillers = Array.from({ length: 60 }, (_, at) => `- Shelf ${at} holds crate ${at * 7} of batch ${at * 13}.\n`);
writeFiles(folder, { 'stock.md': fillers.join('') });
docket('memory', 'import', join(folder, 'stock.md'));
const three = await session('How are invoices numbered?', [{ say: 'By the billing service.' }]);

const pack = id ? docket('session', 'export', id) : '{}';
writeFileSync(join(folder, 'pack.json'), pack);
const verified = spawnSync(process.execPath, [CLI, 'verify', join(folder, 'pack.json')], { env });
const [latest] = JSON.parse(docket('session', 'list', '--json')).items;
const latestPack = latest ? JSON.parse(docket('session', 'export', latest.id)) : {};

const elsewhere = ['--home', join(folder, 'imported'), '--json'];
docket('session', 'import', '--all', ...elsewhere);
const imported = docket('session', 'timeline', ...elsewhere);

writeFiles(home, { [CONFIG]: 'guard: [' });
const four = await session('Carry on.', [shell('touch unguarded.txt'), { say: 'The guard is broken.' }]);
writeFileSync(CLI, 'process.exit(1);\n');
const five = await session('Carry on.', [shell('touch crashed.txt'), { say: 'Docket does not start.' }]);
model.close();

const reached = (text) => everyRequest.some((body) => body.includes(text));
const ran = (file) => existsSync(inProject(file));
console.log(
  JSON.stringify({
    'instructions reach the model': one.first.includes('before you assume a convention'),
    'MCP tools are offered': /docket\W{0,3}_*search_memory|"name":"search_memory"/.test(one.first),
    'blocked command is denied': !ran('blocked.txt') && one.last.includes('Do not try it in another form'),
    'risky command waits for the user': !ran('unapproved.txt') && one.last.includes('confirm_sensitive'),
    'the run goes on': one.isFinished && ran('ordinary.txt'),
    '.env does not reach the model': !reached(hidden) && one.last.includes('GREETING=welcome'),
    'secret in a file is masked': !reached(token) && placeholderIn(one.last) !== 'none',
    'secret is restored to its file': readFileSync(inProject('settings.py'), 'utf8') === settings(token, 4),
    'and to no other file': !ran('copy.py'),
    'next session is told the decision': /Decided: \W*We decided to retry failed uploads four times/.test(two.first),
    'and only of real changes': two.first.includes('ordinary.txt') && !/(blocked|unapproved)\.txt/.test(two.first),
    'prompt brings up a matching fact': three.first.includes('never by the shop'),
    'context pack verifies':
      verified.status === 0 && pack.includes('ordinary.txt') && !pack.includes(hidden) && !pack.includes(token),
    'pack holds what hooks added': latestPack.packets?.length === 2,
    'own transcripts import': JSON.parse(imported).items.length === 3 && imported.includes('four times'),
    'broken guard fails closed': four.isFinished && !ran('unguarded.txt') && four.last.includes('--uninstall'),
    'crashed hook fails closed': five.isFinished && !ran('crashed.txt'),
  }),
);
