import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import * as z from 'zod';
import { githubToken, password } from '../support/credentials.ts';
import { bytesUnder, CLI, cliIn, setUp } from '../support/docket.ts';
import { failure } from '../support/memory.ts';
import { folderWith } from '../support/scratch.ts';

async function toolsIn(files, guard = {}, options = {}) {
  const parts = await setUp({
    config: { guard: { allowCommands: ['node *'], ...guard }, localOnly: ['hr/'] },
    ...options,
  });
  const project = folderWith(files);
  return {
    ...parts,
    project,
    call: (name, input, client = parts.owner) => client.tools.call(name, input, { project }),
  };
}

function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return !existsSync(`/proc/${pid}/stat`) || !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}

const SPAWNER = `const { pid } = require('child_process').spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { stdio: 'inherit' });
require('fs').writeFileSync('pid', String(pid));`;

it('reads, lists and writes within the project, masking secrets and restoring them on write', async () => {
  const { call, project, home, agent } = await toolsIn({
    'src/a.ts': `const token = '${githubToken()}';\r\n`,
    '.env': 'A=1',
    'hr/pay.md': 'Pay',
  });
  const { output, trust } = await call('read_file', { path: 'src/a.ts' });
  expect({ output, trust }).toEqual({ output: expect.stringContaining('[REDACTED'), trust: 'external' });
  await call('write_file', { path: 'src/a.ts', content: `// Top\n${output}\n` });
  expect(readFileSync(join(project, 'src/a.ts'), 'utf8')).toBe(`// Top\r\nconst token = '${githubToken()}';\r\n`);
  await expect(call('write_file', { path: 'b.ts', content: output })).rejects.toMatchObject({ code: 'model_error' });
  expect((await call('list_files', {})).output).toBe('hr/pay.md\nsrc/a.ts');
  expect((await call('list_files', {}, agent)).output).toBe('src/a.ts');
  await expect(call('read_file', { path: '.env' })).rejects.toMatchObject({ code: 'approval_required' });
  for (const command of ['cat hr/pay.md', 'git show HEAD:hr/pay.md'])
    await expect(call('run_command', { command }, agent)).rejects.toMatchObject(failure('forbidden', 'localOnly'));
  expect((await call('build_packet', { task: 'the token' })).output).toContain('## src/a.ts');
  expect(bytesUnder(home).includes(githubToken())).toBe(false);
});

it('follows no symbolic link out of the project, and detects a forbidden file behind one', async () => {
  const { call, project } = await toolsIn({ '.env': 'A=1' });
  const outside = folderWith({ 'b.txt': 'Outside' });
  symlinkSync(outside, join(project, 'out'));
  symlinkSync(join(outside, 'new.txt'), join(project, 'dangling'));
  symlinkSync('.env', join(project, 'harmless.txt'));
  for (const path of ['../x', 'out/b.txt', 'out/new/c.txt', 'dangling', join(outside, 'b.txt')]) {
    await expect(call('write_file', { path, content: 'x' })).rejects.toMatchObject(
      failure('forbidden', 'out of the project'),
    );
    await expect(call('read_file', { path })).rejects.toMatchObject({ code: 'forbidden' });
  }
  await expect(call('read_file', { path: 'harmless.txt' })).rejects.toMatchObject({ code: 'approval_required' });
  await expect(call('run_command', { command: 'cat harmless.txt' })).rejects.toMatchObject({
    code: 'approval_required',
  });
});

it("runs a command without the user's keys, and caps and redacts its output", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('INNOCENT_NAME', password());
  vi.stubEnv('WANTED', 'yes');
  const script = `console.log(Object.keys(process.env).join(), '${githubToken()}', 'x '.repeat(1500000), 'End'); process.exitCode = 3;`;
  const { call } = await toolsIn({ 'a.cjs': script }, { passEnv: ['WANTED'] });
  const result = await call('run_command', { command: 'node a.cjs' });
  expect(result).toMatchObject({
    ok: false,
    exitCode: 3,
    truncated: true,
    output: expect.stringMatching(/WANTED.*\[REDACTED[\s\S]*End\n$/),
  });
  expect(result.output).not.toContain('INNOCENT_NAME');
  expect(result.output.length).toBeLessThan(66_000);
});

it('ends the whole process group at the time limit', async () => {
  const { call, project } = await toolsIn({ 'a.cjs': SPAWNER }, { toolSeconds: 3 });
  expect(await call('run_command', { command: 'node a.cjs' })).toMatchObject({ ok: false, timedOut: true });
  await expect.poll(() => isRunning(Number(readFileSync(join(project, 'pid'), 'utf8')))).toBe(false);
});

it('ends the command and records the run on Ctrl-C', async () => {
  const project = folderWith({ 'a.cjs': SPAWNER });
  const docket = cliIn(project, folderWith({ 'config.yaml': 'guard: { allowCommands: [node a.cjs] }' }));
  const child = spawn(
    process.execPath,
    [CLI, 'tools', 'call', 'run_command', '--arg', 'command=node a.cjs', '--home', docket.home],
    { cwd: project, env: { PATH: process.env.PATH } },
  );
  const pid = () => Number(existsSync(join(project, 'pid')) && readFileSync(join(project, 'pid'), 'utf8'));
  await expect.poll(pid, { timeout: 60_000 }).toBeGreaterThan(0);
  child.kill('SIGINT');
  expect((await once(child, 'exit'))[0]).toBe(130);
  expect(await docket.json(['history', 'show', 'last'])).toMatchObject({ status: 'cancelled' });
  await expect.poll(() => isRunning(pid())).toBe(false);
});

it("validates the input of a user's own tool, limits its time and redacts its output", async () => {
  const tool = (name, run, more) => ({
    name,
    description: name,
    risk: 0,
    input: z.object({ id: z.int() }),
    run,
    ...more,
  });
  const tools = [
    tool('ticket', ({ id }) => ({ id, password: password() })),
    tool('broken', () => Promise.reject(new Error(`No ${githubToken()}`))),
    tool('stuck', () => new Promise(() => {}), { timeoutSeconds: 0.1 }),
  ];
  const { call } = await toolsIn({}, {}, { tools });
  expect(JSON.parse((await call('ticket', { id: 7 })).output)).toEqual({
    id: 7,
    password: expect.stringContaining('[REDACTED'),
  });
  await expect(call('ticket', { id: 'x' })).rejects.toMatchObject(failure('invalid_input', 'id: expected number'));
  expect(await call('broken', { id: 1 })).toMatchObject({ ok: false, output: expect.stringContaining('No [REDACTED') });
  expect(await call('stuck', { id: 1 })).toMatchObject({ ok: false, timedOut: true });
  await expect(setUp({ tools: [tool('read_file', () => {})] })).rejects.toMatchObject(
    failure('invalid_input', 'taken'),
  );
});

it('leaves a pattern with a Unicode property out of the offered schema, but still enforces it', async () => {
  const input = z.object({ word: z.string().regex(/^\p{L}+$/u), id: z.string().regex(/^[0-9]+$/) });
  const { owner, call } = await toolsIn({}, {}, { tools: [{ name: 'spell', description: '', input, run: () => '' }] });
  const offers = JSON.stringify(await owner.tools.list());
  expect([offers.includes('\\p{'), offers.includes('[0-9]')]).toEqual([false, true]);
  await expect(call('spell', { word: '1', id: '1' })).rejects.toMatchObject(failure('invalid_input', 'word'));
});
