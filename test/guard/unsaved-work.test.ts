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

it('asks before a command overwrites a file that git could not bring back', async () => {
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

it('counts every file as unsaved outside a repository', async () => {
  expect(await discardingOf([': > a.txt', ': > b.txt'], folderWith({ 'a.txt': 'a' }))).toEqual([': > a.txt']);
});
