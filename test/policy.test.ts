import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cliIn, pathsOf, reasonFor, setUp } from './support/docket.ts';
import { folderWith, git, repositoryWith } from './support/scratch.ts';

const LAPTOP = { api: 'openai', baseUrl: 'http://127.0.0.1:9/v1', model: 'small' };

test.each(['docket.yaml', 'docket.yml'])('%s applies whichever folder a build starts from', async (name) => {
  const { owner } = await setUp();
  const top = folderWith({
    [`app/${name}`]: 'forbidden: [vault]\nredaction: { values: [bluebird] }',
    'app/lib/vault/walrus.txt': 'walrus plans',
    'app/lib/walrus.ts': 'const walrus = "bluebird";',
    'vault/walrus.txt': 'walrus menu',
  });
  for (const project of [top, join(top, 'app'), join(top, 'app/lib')]) {
    const { text } = await owner.context.build({ summary: 'walrus', project });
    expect(text).toContain('const walrus');
    expect(text).not.toMatch(/plans|bluebird/);
    expect(text.includes('menu')).toBe(project === top);
  }
});

test('a subfolder that must stay local is left out of a packet for a remote model', async () => {
  const { owner } = await setUp();
  const project = folderWith({ 'hr/docket.yaml': 'privacy: local_only', 'hr/pay.txt': 'walrus', 'a.txt': 'walrus' });
  expect(pathsOf(await owner.context.build({ summary: 'walrus', project }))).toContain('hr/pay.txt');
  const remote = await owner.context.build({ summary: 'walrus', project, privacy: 'remote_allowed' });
  expect(pathsOf(remote)).toEqual(['a.txt']);
  expect(reasonFor(remote, 'hr/pay.txt')).toBe('local_only');
});

test('an agent gets localOnly content only for a local model, and not from an earlier packet', async () => {
  const { owner, agent } = await setUp({ config: { localOnly: ['hr'], models: { laptop: LAPTOP } } });
  const task = { summary: 'walrus', project: folderWith({ 'hr/pay.txt': 'walrus' }) };
  await expect(agent.context.build({ ...task, local: true })).rejects.toMatchObject({ code: 'forbidden' });
  expect(pathsOf(await agent.context.build({ ...task, model: 'laptop' }))).toEqual(['hr/pay.txt']);
  const { id } = await owner.context.build({ ...task, local: true });
  await expect(agent.context.get(id)).rejects.toMatchObject({ code: 'forbidden' });
  await expect(agent.context.diff(id, id)).rejects.toMatchObject({ code: 'forbidden' });
});

test('a diff does not show a file that was moved from a forbidden path', async () => {
  const { owner } = await setUp({ config: { forbidden: ['vault'] } });
  const project = repositoryWith({ 'vault/plans.txt': 'walrus plans\n' });
  git(project, 'mv', 'vault/plans.txt', 'plans.txt');
  const packet = await owner.context.build({ summary: 'review the plans', project, diff: true });
  expect(packet.text).not.toContain('walrus');
  expect(reasonFor(packet, 'plans.txt')).toBe('forbidden_path');
});

test('a packet that would be empty by policy is refused', async () => {
  const { code, stdout, stderr } = await cliIn(folderWith({ '.env': 'A=1' }))(['context', '--file', '.env']);
  expect({ code, stdout }).toEqual({ code: 3, stdout: '' });
  expect(stderr).toContain('.env: it is a forbidden path');
});
