import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { git as runGit } from '../../src/code/files/git.ts';
import { githubToken } from '../support/credentials.ts';
import { reasonFor, setUp } from '../support/docket.ts';
import { commitAll, git, repositoryWith, scratch, writeFiles } from '../support/scratch.ts';

const submodule = (folder, ...args) => git(folder, '-c', 'protocol.file.allow=always', 'submodule', ...args);
const headOf = (folder) => git(folder, 'rev-parse', 'HEAD').trim();

function withSubmodule(files = { 'a.txt': 'one\n', 'b.txt': 'gone\n' }, path = 'lib') {
  const project = repositoryWith({ 'own.txt': 'own\n' });
  submodule(project, 'add', repositoryWith(files), path);
  return { project: commitAll(project), lib: join(project, path) };
}

async function diffOf(project, diff = true, options = {}) {
  const packet = await (await setUp(options)).owner.context.build({ project, diff });
  const patched = packet.items.filter(({ kind }) => kind === 'diff').map(({ path }) => path);
  return { ...packet, patched, notes: packet.receipt.notes.join('\n') };
}

describe('a diff with a submodule', () => {
  test('has its edited, new and deleted files, whatever .gitmodules says to ignore', async () => {
    const { project, lib } = withSubmodule();
    git(project, 'config', '-f', '.gitmodules', 'submodule.lib.ignore', 'all');
    expect((await diffOf(commitAll(project))).notes).toBe('There are no changes to show since HEAD.');
    writeFiles(lib, { 'a.txt': 'two\n', 'staged.txt': 'staged\n', 'untracked.txt': 'untracked\n' });
    git(lib, 'add', 'staged.txt');
    rmSync(join(lib, 'b.txt'));
    const { text, patched, notes } = await diffOf(project);
    expect(patched).toEqual(['lib/a.txt', 'lib/b.txt', 'lib/staged.txt', 'lib/untracked.txt']);
    for (const part of ['-one\n+two', 'lib/b.txt (deleted)', '-gone']) expect(text).toContain(part);
    expect(notes).toBe('');
  });

  test('starts from the commit that the base records for the submodule', async () => {
    const { project, lib } = withSubmodule();
    const before = headOf(lib);
    git(project, 'checkout', '-q', '-b', 'feature');
    commitAll(writeFiles(lib, { 'a.txt': 'two\n' }));
    const expectMoved = async (diff) => {
      const { text, patched } = await diffOf(project, diff);
      expect(patched).toEqual(['lib', 'lib/a.txt']);
      expect(text).toContain(`-Subproject commit ${before}\n+Subproject commit ${headOf(lib)}`);
      expect(text).toContain('-one\n+two');
    };
    await expectMoved('HEAD');
    commitAll(project);
    for (const diff of ['HEAD~1', 'main']) await expectMoved(diff);
    expect((await diffOf(project)).patched).toEqual([]);
  });

  test('goes into nested submodules, also from a subfolder', async () => {
    const { project, lib } = withSubmodule(undefined, 'app/lib');
    submodule(lib, 'add', repositoryWith({ 'c.txt': 'deep\n' }), 'inner');
    commitAll(lib);
    writeFiles(commitAll(project), { 'app/lib/inner/c.txt': 'deeper\n', 'own.txt': 'edited\n' });
    expect((await diffOf(project)).patched).toEqual(['app/lib/inner/c.txt', 'own.txt']);
    const { patched, text } = await diffOf(join(project, 'app'));
    expect(patched).toEqual(['lib/inner/c.txt']);
    expect(text).toContain('-deep\n+deeper');
  });

  test('notes when the submodule was added or removed', async () => {
    const { project, lib } = withSubmodule();
    writeFiles(lib, { 'a.txt': 'two\n' });
    const added = await diffOf(project, 'HEAD~1');
    expect(added.patched).toEqual(['.gitmodules', 'lib', 'lib/a.txt']);
    expect(added.notes).toContain('The submodule lib is new');
    git(project, 'rm', '-qf', 'lib');
    const removed = await diffOf(project);
    expect(removed.text).toContain('lib (deleted)');
    expect(removed.notes).toContain('The submodule lib was removed');
  });

  test('notes when the submodule is not checked out, or lacks the earlier commit', async () => {
    const { project, lib } = withSubmodule();
    git(project, 'update-index', '--cacheinfo', `160000,${'1'.repeat(40)},lib`);
    git(project, 'commit', '-qm', 'Record a commit that was never pushed');
    writeFiles(lib, { 'a.txt': 'two\n' });
    const lacking = await diffOf(project);
    expect(lacking.patched).toEqual(['lib', 'lib/a.txt']);
    expect(lacking.notes).toContain('The submodule lib lacks its earlier commit 111111111111');

    const clone = scratch();
    git(clone, 'clone', '-q', project, '.');
    expect((await diffOf(clone)).notes).toBe('There are no changes to show since HEAD.');
    const absent = await diffOf(clone, 'HEAD~1');
    expect(absent.text).toContain(`+Subproject commit ${'1'.repeat(40)}`);
    expect(absent.notes).toContain('The submodule lib is not checked out');
  });

  test('masks secrets, and obeys the forbidden and localOnly rules of both repositories', async () => {
    const paths = ['.env', 'inner.txt', 'outer.txt', 'local.txt'];
    const filled = (content) => Object.fromEntries(paths.map((path) => [path, `${content} ${path}\n`]));
    const { project, lib } = withSubmodule({
      ...filled('private'),
      'vault/plan.txt': 'private plan\n',
      'docket.yaml': 'forbidden: [inner.txt, vault]\nlocalOnly: [local.txt]',
      'keys.py': `TOKEN = "${githubToken('old')}"\n`,
    });
    commitAll(writeFiles(project, { 'docket.yaml': 'forbidden: [lib/outer.txt]' }));
    writeFiles(lib, { ...filled('private too'), 'keys.py': `TOKEN = "${githubToken('new')}"\n` });
    git(lib, 'mv', 'vault/plan.txt', 'moved.txt');
    const packet = await diffOf(project);
    expect(packet.patched).toEqual(['lib/keys.py']);
    for (const hidden of ['private', githubToken('old'), githubToken('new')]) expect(packet.text).not.toContain(hidden);
    for (const path of [...paths, 'moved.txt']) {
      expect(reasonFor(packet, `lib/${path}`)).toBe(path === 'local.txt' ? 'local_only' : 'forbidden_path');
    }
  });

  test('keeps out a file that was forbidden before the submodule moved', async () => {
    const { project } = withSubmodule();
    git(project, 'mv', 'lib', 'moved');
    writeFiles(project, { 'moved/a.txt': 'two\n', 'moved/b.txt': 'here\n' });
    const packet = await diffOf(project, true, { config: { forbidden: ['lib/a.txt'] } });
    expect(packet.patched).toEqual(['.gitmodules', 'moved', 'moved/b.txt']);
    expect(reasonFor(packet, 'moved/a.txt')).toBe('forbidden_path');
  });
});

test('a diff has the uncommitted changes of a plain nested clone', async () => {
  const project = commitAll(repositoryWith({ 'own.txt': 'own\n' }));
  git(project, 'clone', '-q', repositoryWith({ 'a.txt': 'one\n', 'b.txt': 'same\n' }), 'clone');
  writeFiles(project, { 'clone/a.txt': 'two\n' });
  expect(await diffOf(project)).toMatchObject({ patched: ['clone/a.txt'], notes: '' });
  expect(await diffOf(project, 'HEAD~1')).toMatchObject({
    patched: ['clone/a.txt'],
    notes: 'The repository at clone/ has a history of its own, so the diff has only its uncommitted changes.',
  });
});

test('git fetches nothing for a partial clone, and the diff says what it lacks', async () => {
  const origin = repositoryWith({ 'a.txt': 'one\n', 'b.txt': 'gone\n', 'c.txt': 'same\n' });
  rmSync(join(origin, 'b.txt'));
  commitAll(writeFiles(origin, { 'a.txt': 'two\n', 'new.txt': 'new\n' }));
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  const clone = scratch();
  vi.stubEnv('GIT_NO_LAZY_FETCH', '0');
  onTestFinished(() => vi.unstubAllEnvs());
  git(clone, 'clone', '-q', '-c', 'protocol.file.allow=always', '--filter=blob:none', `file://${origin}`, '.');
  writeFiles(clone, { 'c.txt': 'edited\n' });
  const missing = () => git(clone, 'rev-list', '--objects', '--missing=print', 'HEAD').match(/^\?/gm);
  expect(missing()).toHaveLength(2);

  const { text, notes } = await diffOf(clone, 'HEAD~1');
  expect(text).toContain('-same\n+edited');
  for (const path of ['a.txt', 'b.txt']) expect(notes).toContain(`The clone lacks the earlier content of ${path}`);
  expect(missing()).toHaveLength(2);
  await expect(runGit(clone, ['fetch'])).rejects.toThrow("transport 'file' not allowed");
});
