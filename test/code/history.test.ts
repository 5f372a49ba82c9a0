import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { githubToken } from '../support/credentials.ts';
import { bytesUnder, setUp } from '../support/docket.ts';
import { folderWith, git, repositoryWith, scratch, writeFiles } from '../support/scratch.ts';

const limits = (retries, seconds = 30) =>
  `export function maxRetries() {\n  return ${retries};\n}\n${'\n'.repeat(8)}export function timeout() {\n  return ${seconds};\n}\n`;

function commit(project, message, files) {
  writeFiles(project, files);
  git(project, 'add', '-A', '--force');
  git(project, 'commit', '-q', '-m', message, '--date', '2020-02-03T23:30:00-08:00');
  return git(project, 'rev-parse', 'HEAD').trim();
}

function withHistory() {
  const project = repositoryWith({ 'app/limits.ts': limits(3), 'app/theme.ts': 'export const colour = 1;\n' });
  const raised = commit(project, 'Try harder\n\nThe upstream drops one call in four.', { 'app/limits.ts': limits(7) });
  commit(project, 'Paint it blue', { 'app/theme.ts': 'export const colour = 2;\n' });
  return { project, raised };
}

const historyOf = ({ items }) => items.filter(({ kind }) => kind === 'history');
const WHY = 'why is maxRetries 7?';

test('a history read in a worker thread ranks the same as one read in the main thread', async () => {
  const { project, raised } = withHistory();
  const { owner, home, reopen } = await setUp();
  // Only a repository with a large git index gets the thread, and only before Docket has an index of its own.
  await owner.context.build({ project, summary: WHY });
  const filler = Array.from({ length: 100 }, (_, at) => [`${'x'.repeat(200)}${at}.txt`, 'x\n']);
  commit(project, 'Add filler', Object.fromEntries(filler));
  const inPlace = await owner.context.build({ project, summary: WHY });
  rmSync(join(home, 'cache', 'code'), { recursive: true });
  const ahead = await (await reopen()).owner.context.build({ project, summary: WHY });
  expect(historyOf(ahead).map(({ id }) => id)).toContain(raised);
  expect(ahead.items).toEqual(inPlace.items);
});

describe('a why or when question', () => {
  test.each([WHY, 'when did maxRetries change?', 'who changed maxRetries'])(
    '"%s" gets the commit that wrote the lines',
    async (summary) => {
      const { project, raised } = withHistory();
      const packet = await (await setUp()).owner.context.build({ summary, project });
      expect(historyOf(packet).map(({ id }) => id)).toContain(raised);
      expect(packet.text).toContain(
        `## ${raised.slice(0, 10)} 2020-02-04 Test\n\`\`\`\nTry harder\n\nThe upstream drops one call in four.\n\nFiles: app/limits.ts\n`,
      );
      expect(packet.text).not.toContain('Paint it blue');
    },
  );

  test('finds by its message a commit whose code is gone', async () => {
    const { project } = withHistory();
    const dropped = commit(project, 'Drop the Gopher backend, which no one used', { 'app/theme.ts': '' });
    const packet = await (await setUp()).owner.context.build({
      summary: 'why was the Gopher backend removed?',
      project,
    });
    expect(historyOf(packet)).toMatchObject([{ id: dropped, reason: 'its message matches the task' }]);
  });

  test('about a target needs no other word, and works from a subfolder', async () => {
    const { project, raised } = withHistory();
    const task = { summary: 'why is this here?', target: 'maxRetries', project: join(project, 'app') };
    const packet = await (await setUp()).owner.context.build(task);
    expect(historyOf(packet).map(({ id }) => id)).toContain(raised);
    expect(packet.text).toContain('Files: limits.ts');
  });

  test('other tasks get no commits', async () => {
    const packet = await (await setUp()).owner.context.build({
      summary: 'lower maxRetries',
      project: withHistory().project,
    });
    expect(historyOf(packet)).toEqual([]);
  });
});

describe('commits obey policy', () => {
  test('none comes from after HEAD or from another branch, even if it is cached', async () => {
    const { owner } = await setUp();
    const { project, raised } = withHistory();
    commit(project, 'Explain why maxRetries is 7: a later thought', { 'app/theme.ts': '' });
    expect((await owner.context.build({ summary: WHY, project })).text).toContain('a later thought');
    git(project, 'checkout', '-q', '--detach', raised);
    const { text } = await owner.context.build({ summary: WHY, project });
    expect(text).toContain('Try harder');
    expect(text).not.toContain('a later thought');
  });

  test('a secret in a message is masked, and the cache holds no word of it', async () => {
    const { owner, home } = await setUp();
    const { project } = withHistory();
    commit(project, `Set maxRetries for ${githubToken()}`, { 'app/limits.ts': limits(8) });
    const { text } = await owner.context.build({ summary: WHY, project });
    expect(text).toContain('Set maxRetries for [REDACTED:');
    expect(bytesUnder(home).includes(githubToken())).toBe(false);
    expect(bytesUnder(join(home, 'cache')).toString('latin1')).not.toMatch(/upstream|harder|limits\.ts/i);
  });

  test.each([
    ['forbidden_path', '.env', {}, ''],
    ['forbidden_path', 'vault/plan.txt', { 'docket.yaml': 'forbidden: [vault/plan.txt]\n' }, 'app'],
    ['local_only', 'app/pay.txt', { 'docket.yaml': 'localOnly: [pay.txt]\n' }, ''],
  ])('a commit that changes a restricted file is left out as %s (%s)', async (reason, path, config, folder) => {
    const project = writeFiles(withHistory().project, config);
    const id = commit(project, 'Tie maxRetries to the merger', { [path]: 'x\n', 'app/limits.ts': limits(9) });
    const packet = await (await setUp()).owner.context.build({ summary: WHY, project: join(project, folder) });
    expect(packet.text).not.toContain('merger');
    expect(packet.receipt.excluded).toContainEqual(expect.objectContaining({ kind: 'history', id, reason }));
  });

  test('an included commit that changes a localOnly file marks the packet as localOnly', async () => {
    const { project } = withHistory();
    commit(project, 'Tie maxRetries to the merger', { 'pay.txt': 'x\n', 'app/limits.ts': limits(9) });
    const { owner } = await setUp({ config: { localOnly: ['pay.txt'] } });
    const packet = await owner.context.build({ summary: WHY, project, local: true });
    expect(packet).toMatchObject({ text: expect.stringContaining('merger'), receipt: { localOnly: true } });
  });
});

describe('a project with little or no history', () => {
  test('a folder without git gets its code and a note', async () => {
    const packet = await (await setUp()).owner.context.build({
      summary: WHY,
      project: folderWith({ 'limits.ts': limits(7) }),
    });
    expect(packet.text).toContain('return 7');
    expect(packet.receipt.notes).toEqual(['The project has no git history, so no commit can be shown.']);
  });

  test('a shallow clone does not blame its oldest commit, and is read again once it is deepened', async () => {
    const { owner } = await setUp();
    const project = scratch();
    git(project, 'clone', '-q', '--depth', '1', pathToFileURL(withHistory().project).href, '.');
    const shallow = await owner.context.build({ summary: WHY, project });
    expect(historyOf(shallow)).toEqual([]);
    expect(shallow.receipt.notes).toEqual(['The clone is shallow, so its older commits were not searched.']);
    git(project, 'fetch', '-q', '--unshallow');
    expect((await owner.context.build({ summary: 'why does the upstream drop calls?', project })).text).toContain(
      'Try harder',
    );
  });

  test('a damaged history is noted, and the code is still shown', async () => {
    const { project, raised } = withHistory();
    rmSync(join(project, '.git/objects', raised.slice(0, 2), raised.slice(2)));
    const packet = await (await setUp()).owner.context.build({ summary: WHY, project });
    expect(packet.text).toContain('return 7');
    expect(packet.receipt.notes.join()).toContain('git could not read it');
  });
});

test('of two files that match equally, the one that similar commits changed comes first, with a cold or a warm cache', async () => {
  const handler = (step) => `export function handle(order) {\n  return order + ${step};\n}\n`;
  const project = repositoryWith({ 'a.ts': handler(0), 'b.ts': handler(0) });
  const { owner, reopen } = await setUp();
  const task = { summary: 'the order total is rounded down', project };
  expect((await owner.context.build(task)).items[0].path).toBe('a.ts');
  commit(project, 'Speed up the start', { 'a.ts': handler(1) });
  commit(project, 'Round the total of an order', { 'b.ts': handler(1) });
  const warm = await (await reopen()).owner.context.build(task);
  expect(warm.items[0].path).toBe('b.ts');
  expect((await (await setUp()).owner.context.build(task)).text).toBe(warm.text);
});
