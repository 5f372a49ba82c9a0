import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { setUp } from './support/docket.ts';
import { scriptedModel } from './support/model.ts';
import { folderWith, writeFiles } from './support/scratch.ts';

const ADD = 'def add(a, b):\n    return a + b\n';
const edit = (from, to) =>
  `a.py\n<<<<<<< SEARCH\n    return a ${from} b\n=======\n    return a ${to} b\n>>>>>>> REPLACE\n`;

async function repositoryWith(files, script) {
  const project = folderWith(files);
  const server = await scriptedModel(script);
  const { owner } = await setUp({ config: server.config });
  const execute = async ({ runId }) => (await owner.runner.resume(runId, { execute: true })).result;
  return { owner, project, server, execute, read: (path) => readFileSync(join(project, path), 'utf8') };
}

it('writes no doc that was not shown, and links the others to the packets that were sent', async () => {
  const { owner, project, server, execute, read } = await repositoryWith({ 'a.py': ADD, 'b.py': ADD, 'c.py': ADD }, [
    'Adds two numbers.',
    'Adds two numbers.',
    { status: 500 },
    'Was never shown.',
  ]);
  const shown = await owner.repository.fixDocstrings({ project });
  const later = { 'b.py': ADD.replace('+', '-'), 'd.py': ADD };
  writeFiles(project, later);
  const { targets } = await execute(shown);
  expect(targets.map(({ status }) => status)).toEqual(['written', 'failed', 'failed', 'failed']);
  expect(targets[0].packetId).toBe(shown.targets[0].packetId);
  expect(['b.py', 'c.py', 'd.py'].map(read)).toEqual([later['b.py'], ADD, ADD]);
  expect(server.bodies).toHaveLength(3);
});

it('adds no header to a file that was created after the diff was shown', async () => {
  const { owner, project, execute, read } = await repositoryWith({ 'a.py': ADD }, []);
  const shown = await owner.repository.fixHeaders({ project, template: '{path}' });
  writeFiles(project, { 'b.py': ADD });
  await execute(shown);
  expect(['a.py', 'b.py'].map(read)).toEqual([`# a.py\n\n${ADD}`, ADD]);
});

it('writes the edits that were shown though the packet would now differ, unless their file changed', async () => {
  const { owner, project, server, execute, read } = await repositoryWith({ 'a.py': ADD }, [
    edit('+', '-'),
    edit('-', '*'),
  ]);
  const first = await owner.repository.generateCode('Make add subtract', { project });
  writeFiles(project, { 'b.py': 'from a import add\n' });
  expect(await execute(first)).toMatchObject({ diff: first.diff, targets: [{ status: 'written' }] });

  const second = await owner.repository.generateCode('Make add multiply', { project });
  const mine = `${read('a.py')}# Mine\n`;
  writeFiles(project, { 'a.py': mine });
  expect((await execute(second)).targets).toMatchObject([{ problem: expect.stringContaining('after the diff') }]);
  expect([read('a.py'), server.bodies.length]).toEqual([mine, 2]);
});

it('writes the tests that were shown, and still has the model fix their failures', async () => {
  const tests = (name) => `\`\`\`python\ndef test_${name}():\n    pass\n\`\`\``;
  const { owner, project, execute, read } = await repositoryWith({ 'a.py': ADD }, [tests('shown'), tests('mended')]);
  const shown = await owner.repository.generateTests('a.py', { project, out: 't.py', command: 'grep mended t.py' });
  writeFiles(project, { 'a.py': `${ADD}# Mine\n` });
  expect(await execute(shown)).toMatchObject({ runs: 2, passed: true });
  expect(read('t.py')).toContain('test_mended');
});
