import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { DocketError } from './errors.ts';
import { tryReadLines } from './text.ts';

/** Returns `folder` and its parents, up to `top` or to the root of the file system. */
export function folderAndParents(folder: string, top?: string): string[] {
  const parent = dirname(folder);
  return folder === top || parent === folder ? [folder] : [folder, ...folderAndParents(parent, top)];
}

/** Returns the root of the git work tree that contains `folder`, if there is one. */
export const repositoryOf = (folder: string): string | undefined =>
  folderAndParents(folder).find((above) => existsSync(join(above, '.git')));

// Git sets these variables inside a hook, where they would point every call at that hook's repository.
const REDIRECTING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)$/;

/** Lists the environment variables that a call of git may inherit. */
export const gitEnvironment = (): [name: string, value: string | undefined][] =>
  Object.entries(process.env).filter(([name]) => !REDIRECTING.test(name));

/**
 * Returns the folder with a work tree's HEAD and index. In a linked work tree or a submodule, .git is a file that names
 * it.
 */
export function gitFolderOf(top: string): string {
  const [pointer] = tryReadLines(join(top, '.git'));
  return resolve(top, pointer?.replace(/^gitdir: /, '') ?? '.git');
}

/** Returns the git folder that all work trees of a repository share. */
export function commonGitFolder(top: string): string {
  const gitFolder = gitFolderOf(top);
  return resolve(gitFolder, tryReadLines(join(gitFolder, 'commondir'))[0] ?? '.');
}

/** Returns the main work tree of the folder's repository, or else the folder itself, which need not exist. */
export function mainFolderOf(folder: string): string {
  if (!existsSync(folder)) return folder;
  const root = realpathSync.native(folder);
  const top = repositoryOf(root);
  if (!top) return root;
  const common = commonGitFolder(top);
  return basename(common) === '.git' && !isUnregisteredWorkTree(top) ? dirname(common) : top;
}

/**
 * Whether a folder's .git points to a repository that does not list it as a work tree. Anybody can write such a
 * pointer.
 */
export function isUnregisteredWorkTree(folder: string): boolean {
  const top = repositoryOf(folder);
  if (!top) return false;
  const common = commonGitFolder(top);
  if (basename(common) !== '.git' || dirname(common) === top) return false;
  return !linkedTrees(common).some((tree) => existsSync(tree) && realpathSync.native(tree) === top);
}

function linkedTrees(common: string): string[] {
  const registry = join(common, 'worktrees');
  return (existsSync(registry) ? readdirSync(registry) : []).flatMap((name) =>
    tryReadLines(join(registry, name, 'gitdir'))
      .slice(0, 1)
      .map((line) => dirname(resolve(registry, name, line))),
  );
}

/** Lists the work trees of a folder's repository that git has registered, including those that have since been removed. */
export function workTreesOf(folder: string): string[] {
  const top = repositoryOf(folder);
  if (!top) return [];
  const common = commonGitFolder(top);
  return [...new Set([top, ...linkedTrees(common), ...(basename(common) === '.git' ? [dirname(common)] : [])])];
}

/**
 * Returns the path of `project` in the work tree that contains `given`. Throws unless git has registered that work
 * tree.
 */
export function pathInWorkTree(project: string, given: string): string {
  const top = repositoryOf(project);
  const other = existsSync(resolve(project, given))
    ? repositoryOf(realpathSync.native(resolve(project, given)))
    : undefined;
  if (top && other) {
    const known = workTreesOf(top).filter(existsSync);
    if (known.some((tree) => realpathSync.native(tree) === other)) return join(other, relative(top, project));
  }
  if (resolve(project, given) === project) return project;
  throw new DocketError('forbidden', `${given} is no work tree of the project ${project}`);
}
