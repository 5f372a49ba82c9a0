import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { setUp } from '../support/docket.ts';
import { folderWith, git, repositoryWith, writeFiles } from '../support/scratch.ts';

// Every command here is only rated. None is run.
async function discardingOf(commands, project) {
  const { owner } = await setUp();
  const discarding = [];
  for (const command of commands) {
    const { tags, level } = await owner.guard.assess({ kind: 'shell', command }, { project });
    if (tags.includes('discards-work') && level === 'confirm_sensitive') discarding.push(command);
  }
  return discarding;
}

it('asks git whether a name is a path or a branch', async () => {
  const project = repositoryWith({ 'src/a.ts': 'a', Makefile: 'a', 'docs/a.md': 'a' });
  for (const branch of ['docs', 'fix.it']) git(project, 'branch', branch);
  const paths = [
    'git checkout src',
    'git checkout Makefile',
    'cd src && git checkout a.ts',
    'git -C src checkout a.ts',
  ];
  const branches = ['git checkout docs', 'git checkout fix.it', 'git checkout only-on-server', 'git checkout -b src'];
  expect(await discardingOf([...paths, ...branches], project)).toEqual(paths);
});

it('asks before a command overwrites a file that git could not restore', async () => {
  const project = repositoryWith({ '.gitignore': '*.db\ndist/', 'saved.txt': 'a', 'edited.txt': 'a' });
  const unsaved = {
    'data.db': 'a',
    'edited.txt': 'b',
    'notes/new.txt': 'a',
    empty: '',
    'run.log': 'a',
    'dist/a.js': 'a',
  };
  symlinkSync('data.db', join(writeFiles(project, unsaved), 'link'));
  const losing = [
    ': > data.db',
    'echo a >| edited.txt',
    'echo a > link',
    'mv -f saved.txt data.db',
    'cp other/new.txt notes',
    'ln -sf saved.txt data.db',
    'ls | tee notes/new.txt',
    'truncate -s 0 data.db',
    'cd notes && sort -o new.txt ../saved.txt',
    'python -c \'open("data.db", "w")\'',
  ];
  const keeping = [
    ': > saved.txt',
    ': > missing.txt',
    ': > empty',
    'ls > run.log',
    'cp saved.txt dist/a.js',
    'echo a >> data.db',
    'mv -n saved.txt data.db',
    'mv data.db moved.db',
    'touch data.db',
    'sed -i s/a/b/ edited.txt',
    'python -c \'open("data.db", "a")\'',
  ];
  expect(await discardingOf([...losing, ...keeping], project)).toEqual(losing);
});

it('follows wildcards and copies of folders to the files that they overwrite', async () => {
  const project = repositoryWith({ 'site/a.md': 'a', 'site/b.md': 'a', 'old/a.md': 'a', 'other/b.md': 'a' });
  writeFiles(project, { 'site/a.md': 'edited', 'backup/site/a.md': 'a', 'data.db': 'a', '[id].tsx': 'a' });
  const losing = [
    'for f in *.db; do : > $f; done',
    'truncate -s 0 s*/a.md',
    ": > '[id].tsx'",
    'cp old/* site/',
    'cp old/*.md site',
    'cp -r old/. site',
    'cp -r backup/site .',
    'cp -r backup/* .',
    'rsync -a old/ site/',
  ];
  const keeping = ['cp other/* site/', 'cp -r old site', 'cp -rn old/. site', 'rsync -a other/ site/', ': > old/*.md'];
  expect(await discardingOf([...losing, ...keeping], project)).toEqual(losing);
});

it('does not also say that a discarding command can be undone', async () => {
  const { owner } = await setUp();
  const project = repositoryWith({ 'src/a.ts': 'a' });
  const { reasons } = await owner.guard.assess({ kind: 'shell', command: 'git checkout src' }, { project });
  expect(reasons).toEqual(['git checkout can discard work that is saved nowhere else: src.']);
});

it.each([
  ['git push -h', 'allow'],
  ['git my-alias -h', 'confirm'],
  ['kubectl krew list', 'allow'],
  ['kubectl delete -h pod api', 'verify'],
  ['ruby -r./app -e wipe', 'confirm'],
  [`python -c "from pathlib import Path; p = Path('a'); p.replace('b')"`, 'confirm'],
  [`python -c "print('a'.replace('a', 'b'))"`, 'allow'],
])('rates %s as %s', async (command, level) => {
  const { owner } = await setUp();
  expect((await owner.guard.assess({ kind: 'shell', command })).level).toBe(level);
});

it('counts every file as unsaved outside a repository', async () => {
  expect(await discardingOf([': > a.txt', ': > b.txt'], folderWith({ 'a.txt': 'a' }))).toEqual([': > a.txt']);
});
