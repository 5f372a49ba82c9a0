/** Answers the questions about a project's files that a rating needs git for. */
import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { git } from '../code/index.ts';
import type { Surroundings } from './risk/index.ts';

/** Each answer starts a process. Further files of one action count as unsaved, so that a long script cannot stall the guard. */
const MOST_QUESTIONS = 40;
/** Commands overwrite logs and build output all the time, and running them again brings the content back. */
const OUTPUT = /\.(log|out|err|tmp|pid)$|(^|[\\/])(dist|build|target|coverage|node_modules|te?mp|\.cache)[\\/]/;

/** Makes the answers for one rating. They are remembered, so they must not outlive it. */
export function repositoryAt(root: string): NonNullable<Surroundings['repository']> {
  const answers = new Map<string, Promise<boolean>>();
  /** If git cannot answer, as outside a repository, the answer is the one that leads to a question. */
  function ask(key: string, question: () => Promise<boolean>): Promise<boolean> {
    const answer =
      answers.get(key) ?? (answers.size < MOST_QUESTIONS ? question().catch(() => true) : Promise.resolve(true));
    answers.set(key, answer);
    return answer;
  }
  return {
    async holdsUnsavedFile(path) {
      if (!hasContent(path)) return false;
      return ask(path, () => isUnsaved(realpathSync.native(path), root));
    },
    isPathToGit: (name, folder) => ask(`${folder}\0${name}`, () => isPathToGit(name, folder)),
  };
}

function hasContent(path: string): boolean {
  const stats = existsSync(path) ? statSync(path, { throwIfNoEntry: false }) : undefined;
  return stats?.isFile() === true && stats.size > 0;
}

async function isUnsaved(path: string, root: string): Promise<boolean> {
  const listing = ['--literal-pathspecs', 'ls-files', '-v', '--cached', '--modified', '--', basename(path)];
  const status = String(await git(dirname(path), listing).catch(() => ''));
  if (status === '') return !OUTPUT.test(relative(root, path));
  // `H` marks a file in the index. Any other mark means that it has changed since, or that git does not watch it.
  return /^[^H\n]/m.test(status);
}

/** Git takes a name for a revision if it can, and for a path only otherwise. */
async function isPathToGit(name: string, folder: string): Promise<boolean> {
  const succeeds = (...args: string[]) =>
    git(folder, args).then(
      () => true,
      () => false,
    );
  if (await succeeds('rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`)) return false;
  return existsSync(`${folder}/${name}`) || succeeds('ls-files', '--error-unmatch', '--', name);
}
