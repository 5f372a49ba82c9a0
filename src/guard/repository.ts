/** This file uses git to answer the questions that a rating has about a project's files. */
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { groupBy } from '../base/index.ts';
import { git } from '../code/index.ts';
import { filesOverwritten } from './overwritten-files.ts';
import type { RatingContext } from './risk/index.ts';

/**
 * The most git queries for one rating, each of which starts a process. Beyond this many, files count as unsaved, so
 * that a long script cannot stall the guard.
 */
const MAX_GIT_QUERIES = 40;
/** Matches logs and build output, which commands overwrite all the time and which can be regenerated. */
const OUTPUT = /\.(log|out|err|tmp|pid)$|(^|[\\/])(dist|build|target|coverage|node_modules|te?mp|\.cache)[\\/]/;

/**
 * Creates the git queries for one rating. Their answers are cached, so the result must not be reused for another
 * rating.
 */
export function repositoryAt(root: string): NonNullable<RatingContext['repository']> {
  const answers = new Map<string, Promise<boolean>>();
  /**
   * Runs a query and caches its answer. If git fails, as it does outside a repository, the answer is true, which makes
   * the guard ask the user.
   */
  function ask(key: string, question: () => Promise<boolean>): Promise<boolean> {
    const answer =
      answers.get(key) ?? (answers.size < MAX_GIT_QUERIES ? question().catch(() => true) : Promise.resolve(true));
    answers.set(key, answer);
    return answer;
  }
  return {
    async holdsUnsavedFile(path, source) {
      const files = filesOverwritten(path, source)?.map((file) => realpathSync.native(file));
      if (!files) return !OUTPUT.test(`${relative(root, path)}/`);
      for (const [folder, some] of groupBy(files, dirname))
        if (await ask(some.join('\0'), () => hasUnsaved(folder, some, root))) return true;
      return false;
    },
    isPathToGit: (name, folder) => ask(`${folder}\0${name}`, () => isPathToGit(name, folder)),
  };
}

async function hasUnsaved(folder: string, files: string[], root: string): Promise<boolean> {
  const names = files.map((file) => basename(file));
  const listing = ['--literal-pathspecs', 'ls-files', '-vz', '--cached', '--modified', '--', ...names];
  const entries = String(await git(folder, listing).catch(() => '')).split('\0');
  // `H` marks an unchanged file in the index. Any other mark means that the file has changed, or that git does not
  // check it.
  if (entries.some((entry) => /^[^H]/.test(entry))) return true;
  const saved = new Set(entries.map((entry) => entry.slice(2)));
  return files.some((file) => !saved.has(basename(file)) && !OUTPUT.test(relative(root, file)));
}

/** Checks whether git would read a name as a path. Git reads it as a revision if it can. */
async function isPathToGit(name: string, folder: string): Promise<boolean> {
  const succeeds = (...args: string[]) =>
    git(folder, args).then(
      () => true,
      () => false,
    );
  if (await succeeds('rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`)) return false;
  return existsSync(`${folder}/${name}`) || succeeds('ls-files', '--error-unmatch', '--', name);
}
