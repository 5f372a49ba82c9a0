import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pathsOf, reasonFor, setUp } from '../support/docket.ts';
import { commitAll, folderWith, git, repositoryWith, writeFiles } from '../support/scratch.ts';

const herons = (...paths) => Object.fromEntries(paths.map((path) => [path, 'heron\n']));

function addClone(project, path, files) {
  const clone = writeFiles(join(project, path), files);
  git(clone, 'init', '-q', '-b', 'trunk');
  return commitAll(clone);
}

function workspaceIgnoring(patterns) {
  const project = repositoryWith({ ...herons('own.txt'), '.gitignore': patterns });
  const clone = addClone(project, 'repos/team/api', { ...herons('a.txt', 'src/b.txt'), '.gitignore': 'out/\n' });
  writeFiles(clone, herons('out/built.txt'));
  addClone(project, 'repos/team/web', herons('c.txt'));
  return { project, clone };
}

const API = ['repos/team/api/a.txt', 'repos/team/api/src/b.txt'];

async function find(project, task, options) {
  const { owner } = await setUp(options);
  return pathsOf(await owner.context.build({ summary: 'heron', project, ...task })).sort();
}

describe('a root that git ignores', () => {
  test.each(['repos/', '/repos/team/*', 'api\nweb', 'repos/**', '/*\n!/own.txt'])(
    'is read when %j hides it',
    async (patterns) => {
      const { project } = workspaceIgnoring(patterns);
      expect(await find(project)).toEqual(['own.txt']);
      expect(await find(project, { roots: ['repos/team/api'] })).toEqual(API);
    },
  );

  test('is read however its path is written', async () => {
    const { project, clone } = workspaceIgnoring('repos/');
    const spellings = [clone, './repos/team/api/', 'repos//team/web/../api', 'repos/*/api', 'repos/team/{api,x}'];
    for (const root of [...spellings, 'repos/team/a*', `${project}/repos/team/a*`]) {
      expect(await find(project, { roots: [root] }), root).toEqual(API);
    }
    for (const root of ['repos/team/api/src', 'repos/team/api/src/b.txt', 'repos/**/src']) {
      expect(await find(project, { roots: [root] }), root).toEqual([API[1]]);
    }
    expect(await find(project, { roots: ['repos'] })).toEqual([...API, 'repos/team/web/c.txt']);
  });

  test('can come from docket.yaml, also from one above the project', async () => {
    const { project } = workspaceIgnoring('api\nweb');
    writeFiles(project, { 'docket.yaml': 'roots: [repos/team/api]' });
    expect(await find(project)).toEqual(API);
    expect(await find(join(project, 'repos'))).toEqual(['team/api/a.txt', 'team/api/src/b.txt']);
  });

  test('can be a plain folder or an installed package, but a wildcard opens only clones', async () => {
    const project = repositoryWith({ ...herons('lib/a.txt'), '.gitignore': 'dist/\nclone/\nout/*\n' });
    writeFiles(project, herons('lib/dist/b.txt', 'out/c.txt', 'node_modules/x/d.txt', 'node_modules/y/e.txt'));
    addClone(project, 'lib/clone', herons('f.txt'));
    expect(await find(project, { roots: ['lib/dist', 'out', 'node_modules/x'] })).toEqual([
      'lib/dist/b.txt',
      'node_modules/x/d.txt',
      'out/c.txt',
    ]);
    expect(await find(project, { roots: ['lib/*'] })).toEqual(['lib/a.txt', 'lib/clone/f.txt']);
    for (const root of ['lib', '.']) expect(await find(project, { roots: [root] })).toEqual(['lib/a.txt']);
  });

  test('includes its clones but not its ignored files if git tracks something in it', async () => {
    const project = repositoryWith({ 'repos/.gitkeep': '', '.gitignore': 'repos/*\n!.gitkeep\n' });
    addClone(writeFiles(project, herons('repos/private.txt')), 'repos/api', herons('a.txt'));
    expect(await find(project, { roots: ['repos'] })).toEqual(['repos/api/a.txt']);
  });

  test('still obeys every rule that keeps a file out', async () => {
    const { project, clone } = workspaceIgnoring('repos/');
    writeFiles(project, { '.docketignore': 'b.txt\nweb/', 'repos/docket.yaml': 'forbidden: [above.txt]' });
    writeFiles(clone, {
      ...herons('.env', 'above.txt', 'vault/c.txt', 'local.txt', 'conf/mine.txt'),
      'docket.yaml': 'forbidden: [vault]\nlocalOnly: [local.txt]',
    });
    const { owner } = await setUp({ config: { forbidden: ['conf/mine.txt'] } });
    const roots = ['repos/team/api', 'repos/team/web'];
    const packet = await owner.context.build({ summary: 'heron', project, roots });
    expect(pathsOf(packet)).toEqual([API[0]]);
    const reasonOf = async (path) => (await owner.context.why(packet.id, `repos/team/${path}`)).reason;
    for (const path of ['.env', 'above.txt', 'vault/c.txt', 'conf/mine.txt']) {
      expect(await reasonOf(`api/${path}`), path).toBe('forbidden_path');
    }
    for (const path of ['api/src/b.txt', 'api/out/built.txt', 'web/c.txt'])
      expect(await reasonOf(path)).toBe('ignored');
    expect(reasonFor(packet, 'repos/team/api/local.txt')).toBe('local_only');
    expect(await reasonOf('api/.gitignore')).toBe('no_match');
  });
});

describe('a diff with a root that git ignores', () => {
  const diffOf = async (project, root, diff = true) =>
    (await setUp()).owner.context.build({ project, roots: [root], diff });
  const patched = ({ items }) => items.filter(({ kind }) => kind === 'diff').map(({ path }) => path);

  test("has the clone's changes since a revision of the clone", async () => {
    const { project, clone } = workspaceIgnoring('repos/');
    git(clone, 'checkout', '-q', '-b', 'feature');
    commitAll(writeFiles(clone, { 'a.txt': 'committed\n' }));
    writeFiles(clone, { 'src/b.txt': 'edited\n', 'src/new.txt': 'new\n' });
    const uncommitted = [API[1], 'repos/team/api/src/new.txt'];
    expect(patched(await diffOf(project, 'repos/team/api'))).toEqual(uncommitted);
    expect(patched(await diffOf(project, 'repos/team/api', 'trunk'))).toEqual([API[0], ...uncommitted]);
    expect(patched(await diffOf(project, 'repos/team/api/src', 'trunk'))).toEqual(uncommitted);
    expect((await diffOf(project, 'repos/team/api', 'main')).receipt.notes).toContain(
      'The repository at repos/team/api/ has no commit "main", so the diff has only its uncommitted changes.',
    );
    await expect(diffOf(project, 'repos/team/api', 'nowhere')).rejects.toThrow('knows no commit');
  });

  test('works when the workspace is not a repository', async () => {
    const project = folderWith({ '.gitignore': 'api/' });
    writeFiles(addClone(project, 'api', herons('a.txt')), { 'a.txt': 'edited\n' });
    expect((await diffOf(project, 'api')).text).toContain('-heron\n+edited');
  });

  test('does not report the files of a plain ignored folder as new', async () => {
    const project = writeFiles(repositoryWith({ '.gitignore': 'dist/' }), herons('dist/a.txt'));
    const packet = await diffOf(project, 'dist');
    expect(patched(packet)).toEqual([]);
    expect(packet.receipt.notes).toContain('The diff leaves out 1 file that git ignores or that no repository holds.');
  });
});
