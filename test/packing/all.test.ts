import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { githubToken } from '../support/credentials.ts';
import { cliIn, pathsOf, reasonFor, referenceCount, setUp } from '../support/docket.ts';
import { folderWith, scratch, writeFiles } from '../support/scratch.ts';

const FILES = {
  'README.md': '# Code\n\n```sh\nmake\n```\n',
  'docs/guide.md': 'Read on.\n',
  'src/long.ts': Array.from({ length: 1500 }, (_, line) => `export const value${line} = ${line};\n`).join(''),
  'src/short.ts': `export const token = '${githubToken()}';\n`,
};

test('`all` packs every file in scope, past the default budget, and reports what it left out', async () => {
  const { owner } = await setUp();
  const project = folderWith({ ...FILES, '.env': 'A=1\n', 'logo.png': Buffer.from([137, 0, 0, 1]) });
  const packet = await owner.context.build({ project, all: true });
  expect(pathsOf(packet)).toEqual(Object.keys(FILES));
  expect(packet.tokens).toBeGreaterThan(8000);
  expect(packet.tokens).toBe(referenceCount(packet.text));
  expect(packet.text).not.toContain(githubToken());
  expect([reasonFor(packet, '.env'), reasonFor(packet, 'logo.png')]).toEqual(['forbidden_path', 'binary']);
  const scoped = await owner.context.build({ project, all: true, include: ['src/**'], exclude: ['long.ts'] });
  expect(pathsOf(scoped)).toEqual(['src/short.ts']);
});

test("exceeding the task's budget, the project's budget or the model's window fails the build and cuts nothing", async () => {
  const models = { small: { api: 'openai', baseUrl: 'http://127.0.0.1:1/v1', model: 'm', contextWindow: 8192 } };
  const { owner } = await setUp({ config: { models } });
  const project = folderWith(FILES);
  const { tokens } = await owner.context.build({ project, all: true });
  const build = (more = {}) => owner.context.build({ project, all: true, ...more });
  const refusal = { code: 'over_budget', details: { needed: tokens } };
  await expect(build({ maxTokens: tokens - 1 })).rejects.toMatchObject(refusal);
  await expect(build({ model: 'small' })).rejects.toMatchObject(refusal);
  expect((await build({ maxTokens: tokens })).tokens).toBe(tokens);
  writeFiles(project, { 'docket.yaml': 'taskTypes: { general: { maxTokens: 9000 } }\n' });
  await expect(build()).rejects.toMatchObject({ code: 'over_budget', details: { maxTokens: 9000 } });
});

test('a pack that is written into the project is not packed again', async () => {
  const project = folderWith(FILES);
  const docket = cliIn(project);
  const first = await docket(['context', '--all']);
  expect(first.stderr).toMatch(/Tokens by folder\n +[\d,]+ +\d+% +src\/ \(2 files\)/);
  expect(await docket(['context', '--all', '--output', 'pack.md'])).toMatchObject({ code: 0, stdout: '' });
  expect(readFileSync(join(project, 'pack.md'), 'utf8')).toBe(first.stdout);
  await docket(['context', '--all', '--format', 'xml', '-o', 'pack.xml']);
  await docket(['context', '--map', '--json', '-o', 'map.json']);
  const again = await docket(['context', '--all']);
  expect(again.stdout).toBe(first.stdout);
  expect(again.stderr).toContain('Left out: 3 generated');
  expect(readdirSync(project).filter((name) => name.endsWith('.tmp'))).toEqual([]);
  expect((await docket(['packet', 'show', 'last', '--receipt'])).stdout).toContain('Tokens by folder');
}, 60_000);

test('--output refuses a place where it cannot write', async () => {
  const docket = cliIn(folderWith(FILES));
  for (const [output, cause] of [
    ['src', 'it is a folder'],
    ['nowhere/pack.md', 'its folder does not exist'],
  ]) {
    const { code, stderr } = await docket(['context', '--all', '--output', output]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(`Cannot write to ${output}: ${cause}`)]);
  }
});

test.skipIf(process.platform !== 'linux')('--copy fills the clipboard, or prints where there is none', async () => {
  const docket = cliIn(folderWith(FILES));
  const args = ['context', '--file', 'docs/guide.md', '--copy'];
  const without = await docket(args, { env: { PATH: scratch() } });
  expect(without.stdout).toContain('Read on.');
  expect(without.stderr).toContain('There is no clipboard');
  const bin = folderWith({ 'wl-copy': '#!/bin/sh\n/bin/cat > "$0.out"\n' });
  chmodSync(join(bin, 'wl-copy'), 0o755);
  expect(await docket(args, { env: { PATH: bin, WAYLAND_DISPLAY: 'test' } })).toMatchObject({ code: 0, stdout: '' });
  expect(readFileSync(join(bin, 'wl-copy.out'), 'utf8')).toBe(without.stdout);
});

test('--remote with the name of a repository is refused, unless that is a path of the project', async () => {
  const docket = cliIn(folderWith(FILES));
  for (const words of [['owner/name'], ['file:///srv/name'], ['owner/name', 'explain it']]) {
    const { code, stderr } = await docket(['context', '--remote', ...words]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('--all --project')]);
  }
  expect((await docket(['context', '--remote', 'docs/guide.md'])).code).toBe(0);
}, 60_000);

test.each([
  [['--style', 'xml'], '--format xml'],
  [['--ignore=docs/**'], '--exclude GLOB'],
])("Repomix's %s is refused with Docket's own flag", async (flags, own) => {
  const { code, stderr } = await cliIn(folderWith({}))(['context', '--all', ...flags]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(own)]);
});

test('an empty scope fails and keeps the earlier output, and a glob that matches nothing is noted', async () => {
  const project = folderWith({ 'a.ts': '1;\n', 'b.ts': '2;\n' });
  const output = join(folderWith({ 'pack.md': 'earlier' }), 'pack.md');
  const docket = cliIn(project);
  const empty = await docket(['context', '--all', '--include', 'a.ts,b.ts', '-o', output]);
  expect(empty).toMatchObject({ code: 2, stderr: expect.stringContaining('a comma does not separate') });
  expect(readFileSync(output, 'utf8')).toBe('earlier');
  const { stderr } = await docket(['context', '--all', '--include', 'a.ts', '--include', 'doc/**']);
  expect(stderr).toContain('No file in scope matches doc/**.');
});
