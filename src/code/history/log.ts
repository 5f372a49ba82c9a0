import { git } from '../files/git.ts';
import type { LineRange } from '../outline/symbol.ts';

export interface LoggedCommit {
  id: string;
  /** The author date, in seconds since 1970. */
  seconds: number;
  author: string;
  message: string;
  /** The files that the commit changed, relative to the top of the repository. */
  paths: string[];
}

// This file avoids `git log`, because a repository's config can make that command run programs or change its output.

/** Returns the id of HEAD, or undefined if there is no commit yet or git cannot read the repository. */
export const readHead = (root: string): Promise<string | undefined> =>
  git(root, ['rev-parse', '--verify', '--quiet', 'HEAD^{commit}']).then(
    (output) => output.toString().trim(),
    () => undefined,
  );

/** Lists commit ids by running `git rev-list` with these arguments. */
export async function listCommits(root: string, args: readonly string[]): Promise<string[]> {
  return (await git(root, ['--literal-pathspecs', 'rev-list', ...args])).toString().split('\n').slice(0, -1);
}

/** Reads the author, date, message and changed files of each commit. */
export async function readCommits(root: string, ids: readonly string[]): Promise<LoggedCommit[]> {
  if (ids.length === 0) return [];
  // A record starts with two NULs. Git stores no NUL in a message or a path, so no commit can imitate another.
  const format = '--format=%x00%x00%H %at %an%n%B';
  const flags = ['--stdin', '--root', '--always', '-r', '-z', '--name-only', '--no-renames', '--encoding=UTF-8'];
  const output = await git(root, ['diff-tree', ...flags, format], ids.map((id) => `${id}\n`).join(''));
  return output
    .toString()
    .split(/\0\0(?=[0-9a-f]{40,64} )/)
    .slice(1)
    .map((record) => {
      const [text = '', ...paths] = record.split('\0');
      const [, id = '', seconds, author = '', message = ''] = /^(\w+) (-?\d*) ([^\n]*)\n(.*)$/s.exec(text) ?? [];
      return {
        id,
        seconds: Number(seconds),
        author,
        message: message.replaceAll('\r\n', '\n').trim(),
        paths: paths.map((path, at) => (at === 0 ? path.replace(/^\n/, '') : path)).filter(Boolean),
      };
    });
}

/** Finds the commit that last changed each of these lines of a file, as the file is at `head`. */
export async function blameLines(
  root: string,
  head: string,
  path: string,
  { start, end }: LineRange,
): Promise<{ id: string; text: string; isBoundary: boolean }[]> {
  const flags = ['--line-porcelain', '--no-textconv', '--ignore-revs-file=', '-w', `-L${start},${end}`];
  const output = await git(root, ['-c', 'blame.showRoot=false', 'blame', ...flags, head, '--', path]);
  return [...output.toString().matchAll(/^([0-9a-f]{40,64}) \d+ \d+([^\t]*)\t([^\n]*)/gm)].map(
    ([, id = '', headers = '', text = '']) => ({ id, text, isBoundary: headers.includes('\nboundary\n') }),
  );
}

/** Lists the commits that changed the number of times a word occurs in a file, newest first. */
export async function commitsChangingWord(root: string, head: string, path: string, word: string): Promise<string[]> {
  const ids = await listCommits(root, ['--no-merges', head, '--', path]);
  const flags = ['--stdin', '--root', '-r', '-s', '--no-textconv', '--format=%H', '-i', `-S${word}`];
  const output = await git(root, ['--literal-pathspecs', 'diff-tree', ...flags, '--', path], `${ids.join('\n')}\n`);
  return output.toString().match(/^[0-9a-f]{40,64}$/gm) ?? [];
}
