import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';

/** Reads files of tasks. Each task gets the name of its file as its `set`. */
export const readTasks = (files) =>
  files.flatMap((file) =>
    readFileSync(file, 'utf8')
      .trim()
      .split('\n')
      .map((line) => ({ ...JSON.parse(line), set: basename(file, '.jsonl') })),
  );

/**
 * Checks out a task's base commit, and keeps the work tree for later runs. The tree shares the repository's objects but
 * has none of its refs, so no later commit is reachable. `gitDirs` is a path that contains {owner} and {name}.
 */
export function workTreeFor({ repo, base }, gitDirs) {
  const [owner, name] = repo.split('/');
  // The trees are kept outside the project, so that the project's linters do not read their files.
  const folder = join(tmpdir(), 'docket-work-trees', `${owner}+${name}`, base.slice(0, 12));
  const done = join(folder, '.git', 'checked-out');
  if (existsSync(done)) return folder;
  mkdirSync(folder, { recursive: true });
  const git = (...args) => spawnSync('git', ['-C', folder, ...args]).status;
  git('init', '--quiet');
  const objects = resolve(gitDirs.replace('{owner}', owner).replace('{name}', name), 'objects');
  writeFileSync(join(folder, '.git/objects/info/alternates'), `${objects}\n`);
  if (git('read-tree', base) !== 0) throw new Error(`${objects} does not have the commit ${base}`);
  git('update-ref', '--no-deref', 'HEAD', base);
  // Unlike `git checkout`, this command continues when a partial copy of the repository lacks a large file.
  git('checkout-index', '--all', '--force', '--quiet', '-u');
  writeFileSync(done, '');
  return folder;
}

/** Lists a task's edited lines as [path, line]. An edit at a blank line counts for the nearest line of code above it. */
export function editedLines({ goldLines = {} }, folder) {
  return Object.entries(goldLines).flatMap(([path, numbers]) => {
    const lines = existsSync(join(folder, path)) ? readFileSync(join(folder, path), 'utf8').split('\n') : [];
    return numbers.map((number) => [path, lines.slice(0, number).findLastIndex((text) => text.trim()) + 1 || number]);
  });
}
