import { linkSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MIN_FILES_FOR_WORKER } from '../../src/code/search/add-files.ts';
import { pathsOf, setUp } from '../support/docket.ts';
import { folderWith, git, repositoryWith, scratch, writeFiles } from '../support/scratch.ts';

const WITH_WORD = 'export const walrus = 1;\n';
const FILES = { 'app/a.ts': WITH_WORD, 'app/deep/b.ts': 'export const other = 2;\n', 'app/built.ts': WITH_WORD };

/**
 * Builds often enough for the process to cache the project. Returns a function that lists the paths that a build finds.
 */
async function warmedUp(project) {
  const { owner, home } = await setUp();
  const find = async () => pathsOf(await owner.context.build({ summary: 'walrus', project })).sort();
  for (let round = 0; round < 3; round++) await find();
  return { find, home, owner };
}

test.each([
  ['an edit', (top) => writeFiles(top, { 'app/deep/b.ts': WITH_WORD }), ['a.ts', 'deep/b.ts']],
  ['a file in a new folder', (top) => writeFiles(top, { 'app/x/y/c.ts': WITH_WORD }), ['a.ts', 'x/y/c.ts']],
  ['a rename', (top) => renameSync(join(top, 'app/a.ts'), join(top, 'app/deep/a.ts')), ['deep/a.ts']],
  ['a removal', (top) => rmSync(join(top, 'app/a.ts')), []],
  ["a parent folder's ignore file", (top) => writeFiles(top, { '.gitignore': '' }), ['a.ts', 'built.ts']],
  ['a file that git starts to track', (top) => git(top, 'add', '-f', 'app/built.ts'), ['a.ts', 'built.ts']],
  ['a new policy above', (top) => writeFiles(top, { 'docket.yaml': 'forbidden: [a.ts]\n' }), []],
  [
    'another folder in the place of the project',
    (top) => {
      renameSync(join(top, 'app'), join(top, 'old'));
      writeFiles(top, { 'app/new.ts': WITH_WORD });
    },
    ['new.ts'],
  ],
])('a warm process sees %s at once', async (_, change, expected) => {
  const top = repositoryWith({ ...FILES, '.gitignore': 'built.ts\n' });
  const { find } = await warmedUp(join(top, 'app'));
  expect(await find()).toEqual(['a.ts']);
  change(top);
  expect(await find()).toEqual(expected);
});

test('a warm process sees writes through links from outside the project', async () => {
  const [project, outside] = [folderWith(FILES), folderWith({ rules: '' })];
  linkSync(join(project, 'app/deep/b.ts'), join(outside, 'b.ts'));
  symlinkSync(join(outside, 'rules'), join(project, '.docketignore'));
  const { find } = await warmedUp(project);
  writeFileSync(join(outside, 'b.ts'), WITH_WORD);
  expect(await find()).toContain('app/deep/b.ts');
  writeFileSync(join(outside, 'rules'), 'deep\n');
  expect(await find()).not.toContain('app/deep/b.ts');
});

test('a warm process sees a new commit, and survives the deletion of its index', async () => {
  const project = repositoryWith(FILES);
  const { owner, home } = await warmedUp(project);
  git(project, 'commit', '--amend', '-qm', 'Name it after the tusks');
  rmSync(join(home, 'cache'), { recursive: true });
  expect((await owner.context.build({ summary: 'why is walrus 1?', project })).text).toContain('the tusks');
});

test('an index that two threads built has every file', async () => {
  const project = scratch();
  mkdirSync(join(project, 'parts'));
  const count = MIN_FILES_FOR_WORKER + 500;
  // The text is long enough for the second thread to start before the first has finished.
  const body = Array.from({ length: 2000 }, (_, at) => `w${at}`).join(' ');
  for (let at = 0; at < count; at++) writeFileSync(join(project, `parts/${at}.txt`), `walrus ${body}\n`);
  const { receipt } = await (await setUp()).owner.context.build({ summary: 'walrus', project, maxTokens: 20 });
  expect(receipt.leftOut.file_limit).toBe(count - 30);
});
