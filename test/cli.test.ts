import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { githubToken } from './support/credentials.ts';
import { sqlite } from './support/databases.ts';
import { CLI, cliIn, pathsOf, referenceCount } from './support/docket.ts';
import { folderWith, git, repositoryWith, scratch, writeFiles } from './support/scratch.ts';

const files = {
  'src/cookie.ts': `export function parseCookie(header: string) {\n  return header || '${githubToken()}';\n}\n`,
  'src/größe.ts': 'export const size = 1;\n',
  '.env': 'A=1\n',
};

test('context prints the text on stdout and one summary on stderr, and writes nothing into the project', async () => {
  const project = repositoryWith(files);
  const docket = cliIn(project);
  const { stdout, stderr, code } = await docket(['context', 'cookies are dropped']);
  expect(code).toBe(0);
  expect(stdout).toContain('## src/cookie.ts:1-3\n```ts\nexport function parseCookie');
  const [, id] = stderr.match(
    `^1 item from 1 file · ${referenceCount(stdout)} of 8,000 tokens · 1 secret masked · 1 left out · packet (\\w+)\n$`,
  );
  expect(git(project, 'status', '--short', '--ignored')).toBe('');

  writeFiles(project, { 'src/cookie.ts': 'changed' });
  expect((await docket(['packet', 'show', id])).stdout).toBe(stdout);
  expect((await docket(['packet', 'show', id, '--receipt'])).stdout).toMatch(/\.env +forbidden_path/);
  expect((await docket(['packet', 'why', id, 'src/größe.ts'])).stdout).toMatch(
    /not in the packet \(no_match\).*applied again/s,
  );
  await docket(['context', 'size', '--task-id', 'sizes']);
  expect((await docket(['packet', 'diff', id, 'last'])).stdout).toMatch(
    /- +src\/cookie\.ts:1-3.*\+ +src\/größe\.ts:1-1/s,
  );
  expect((await docket.json(['packet', 'list', '--task', 'sizes'])).items).toMatchObject([{ summary: 'size' }]);
  expect((await docket.json(['packet', 'list', '--profile', 'other'])).items).toEqual([]);
});

test('the hash is the same in any locale and time zone, and from a flag, stdin or a spec', async () => {
  const docket = cliIn(repositoryWith(files));
  const spec = join(folderWith({ 'task.yaml': 'summary: COOKIE SIZE\nmax_tokens: 50\n' }), 'task.yaml');
  const packets = [
    await docket.json(['context', 'COOKIE SIZE', '--max-tokens', '2k']),
    await docket.json(['context', '-', '--max-tokens', '2,000'], { input: '\ufeffCOOKIE SIZE\r\n' }),
    await docket.json(['context', '--spec', spec, '--max-tokens', '2000'], {
      env: { LC_ALL: 'tr_TR.UTF-8', TZ: 'Asia/Kathmandu' },
    }),
  ];
  expect(packets[0].items).toHaveLength(2);
  expect(new Set(packets.map(({ hash, task }) => `${hash} ${task.maxTokens}`))).toEqual(
    new Set([`${packets[0].hash} 2000`]),
  );
});

test.each([[[]], [['-z']]])(
  '--file - reads the output of git ls-files %j, and warns about files that are left out',
  async (flags) => {
    const project = repositoryWith(files);
    const { stdout, stderr } = await cliIn(project)(['context', '--file', '-', '--json'], {
      input: git(project, 'ls-files', ...flags),
    });
    expect(pathsOf(JSON.parse(stdout))).toEqual(['src/cookie.ts', 'src/größe.ts']);
    expect(stderr).toContain('Left out .env: it is a forbidden path');
  },
);

test.each([
  [['context'], 'no summary'],
  [['context', 'x', '--max-tokens', 'lots'], 'whole number'],
  [['context', 'a longer task', '--max-tokens', '3'], 'The task needs'],
  [['context', 'x', '--project', 'nowhere'], 'no project folder nowhere'],
  [['context', '--diff', `fix ${githubToken()}`], 'put the task before --diff'],
  [['context', '-', '--file', '-'], 'cannot both'],
  [['context', '--spec', 'missing.yaml'], 'no file missing.yaml'],
  [['packet', 'show', 'abcdef'], 'no packet abcdef'],
  [['contxt'], 'Did you mean context'],
])('%j exits with 2 and prints the cause', async (args, cause) => {
  const { stdout, stderr, code } = await cliIn(repositoryWith(files))(args);
  expect({ stdout, code }).toEqual({ stdout: '', code: 2 });
  expect(stderr).toContain(cause);
  expect(stderr).not.toContain(githubToken());
});

test('with --json an error is JSON on stderr', async () => {
  const { stderr } = await cliIn(scratch())(['context', 'a longer task', '--max-tokens', '3', '--json']);
  expect(JSON.parse(stderr).error).toMatchObject({ code: 'over_budget', details: { maxTokens: 3 } });
});

test('redact changes only the secrets, and uses the same placeholders as packets', async () => {
  const docket = cliIn(repositoryWith(files));
  const [placeholder] = (await docket(['context', 'cookie'])).stdout.match(/\[REDACTED:.*\]/);
  const { stdout } = await docket(['redact'], { input: `é\r\n\0auth ${githubToken()}\r\nend` });
  expect(stdout).toBe(`é\r\n\0auth ${placeholder}\r\nend`);
  expect((await docket.json(['redact', 'src/cookie.ts'])).findings).toHaveLength(1);
});

test('ledger verify exits with 1 and names the entry', async () => {
  const folder = scratch();
  const docket = cliIn(folder);
  for (const task of ['one', 'two']) await docket(['context', task]);
  writeFiles(folder, { 'saved.json': (await docket(['ledger', 'checkpoint'])).stdout });
  expect(await docket(['ledger', 'verify', '--checkpoint', 'saved.json'])).toMatchObject({ code: 0 });
  expect((await docket(['ledger', 'list'])).stdout).toMatch(/^2 .* packet\.built/m);
  await (await sqlite.create(docket.home)).sql('delete from ledger_entries where seq = 1');
  expect(await docket(['ledger', 'verify'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Entry 1 was removed'),
  });
});

test('output piped into head ends quietly', () => {
  const project = folderWith({ 'long.txt': 'a line of text\n'.repeat(50_000) });
  const script = 'set -o pipefail; "$0" "$1" context --file long.txt --max-tokens 900k --home "$2" | head -n 1';
  const { stdout, stderr, status } = spawnSync('bash', ['-c', script, process.execPath, CLI, scratch()], {
    cwd: project,
    encoding: 'utf8',
  });
  expect({ stdout, status }).toEqual({ stdout: '# Code\n', status: 0 });
  expect(stderr).not.toContain('EPIPE');
});

test('every command has examples and the common options in its help', async () => {
  const docket = cliIn(scratch());
  const commands = [[]];
  for (const command of commands) {
    const { stdout, code } = await docket([...command, '--help']);
    expect(code).toBe(0);
    for (const text of ['Examples:', '--json', '--profile', '--home'])
      expect(stdout, command.join(' ')).toContain(text);
    const names =
      stdout
        .split(/Commands:|Everyday:/)[1]
        ?.split('Examples:')[0]
        .match(/^ {2}[a-z-]+/gm) ?? [];
    commands.push(...names.map((name) => [...command, name.trim()]).filter((path) => path.at(-1) !== 'help'));
  }
  expect(commands).toContainEqual(['packet', 'why']);
});

test('paths that a shell expanded after --file are treated as files, not as the task', async () => {
  const docket = cliIn(folderWith({ 'a.py': 'a = 1', 'b.py': 'b = 1', 'c.py': 'c = 1' }));
  const { task } = await docket.json(['context', '--file', 'a.py', 'b.py', 'c.py', 'Rename them']);
  expect(task).toMatchObject({ files: ['a.py', 'b.py', 'c.py'], summary: 'Rename them' });
  expect(await docket(['context', 'rename', 'them'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('quotes'),
  });
  expect(JSON.parse((await docket(['context', '--frob', '--json'])).stderr).error.code).toBe('invalid_input');
});
