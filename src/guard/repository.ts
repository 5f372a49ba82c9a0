/** Answers the questions about a project's files that a rating needs git for. */
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { groupBy } from '../base/index.ts';
import { git } from '../code/index.ts';
import { filesOverwritten } from './overwritten-files.ts';
import type { Surroundings } from './risk/index.ts';

/** Each answer starts a process. Further folders of one action count as unsaved, so that a long script cannot stall the guard. */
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
  // `H` marks a file in the index. Any other mark means that it has changed since, or that git does not watch it.
  if (entries.some((entry) => /^[^H]/.test(entry))) return true;
  const saved = new Set(entries.map((entry) => entry.slice(2)));
  return files.some((file) => !saved.has(basename(file)) && !OUTPUT.test(relative(root, file)));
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
