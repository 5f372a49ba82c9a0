import { type Dirent, readdirSync, realpathSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { compareText, type Project, prefixBetween } from '../../base/index.ts';
import type { ListingObserver } from './change-watch.ts';
import { IgnoreRules } from './ignore-rules.ts';
import type { ExclusionCause } from './left-out.ts';
import { isRepository, NO_REPOSITORY, readRepository } from './repository.ts';
import { rootMatchers } from './roots.ts';

/** A file that the walk found, or a folder that it did not enter. */
export interface WalkEntry {
  /** The path from the project's root. A folder has a slash at the end. */
  path: string;
  tracked: boolean;
  /** Why the entry is left out, if it is. */
  cause: ExclusionCause | undefined;
  /** The folder of the innermost submodule or nested clone that holds the entry, with a slash at the end. */
  repository?: string | undefined;
  /** Git ignores the entry, which is listed only because a root names it or a folder above it. */
  isUnignored?: boolean;
}

/** The ignore rules that apply in a folder. */
interface IgnoreScope {
  rules: IgnoreRules;
  /** Converts a path from the project's root into the path that the rules match against. */
  toRulePath(path: string): string;
}

interface GitScope extends IgnoreScope, Pick<WalkEntry, 'repository'> {
  isTracked(path: string): boolean;
  /** The repository's ignore rules were dropped here, because they hide an entire root. */
  isUnignored: boolean;
}

interface FolderRules {
  git: GitScope;
  docket: IgnoreScope;
}

const VERSION_CONTROL = new Set(['.git', '.hg', '.svn', '.jj']);
const INSTALLED = new Set(['node_modules', '__pycache__', '.venv', 'venv', '.tox', '.mypy_cache', '.pytest_cache']);

/**
 * Lists everything in the project, sorted by path. It does not use `git ls-files`, which reports neither pipes nor why
 * a file is left out. A folder that git ignores is entered only if one of the task's roots, as typed, leads into it.
 */
export async function walkProject(
  project: Project,
  taskRoots: readonly string[] = [],
  observer?: ListingObserver,
): Promise<WalkEntry[]> {
  const { root } = project;
  const roots = rootMatchers(project, taskRoots);
  const entries: WalkEntry[] = [];

  const visit = async (folder: string, outer: FolderRules): Promise<void> => {
    const absolute = `${root}${sep}${folder}`;
    observer?.folder(absolute);
    const children = readFolder(absolute);
    if (!children) return void entries.push({ path: folder, tracked: false, cause: 'unreadable' });
    const isNested = folder !== '' && children.some(({ name }) => name === '.git') && isRepository(absolute);
    let scope = isNested ? await nestedRepository(absolute, folder, observer) : outer.git;
    const isHiddenRoot = roots.names(folder) && scope.rules.ignoresAllIn(scope.toRulePath(folder));
    // If git tracks some of a root's files, the ignore rules are kept, since they were written to select those files.
    if (isHiddenRoot && !scope.isTracked(folder)) scope = { ...scope, rules: NO_REPOSITORY.rules, isUnignored: true };
    // A .gitignore that is a link is not read, because git does not follow such a link either.
    const hasGitignore = children.some((child) => child.name === '.gitignore' && !child.isSymbolicLink());
    // Each link is observed by itself. A policy file may be a link, and a watch on this folder does not report changes
    // to its target.
    for (const { name } of children.filter((child) => child.isSymbolicLink())) observer?.file(absolute + name);
    const hasDocketignore = children.some(({ name }) => name === '.docketignore');
    const git = hasGitignore ? withIgnoreFile(scope, `${absolute}.gitignore`, folder) : scope;
    const docket = hasDocketignore ? withIgnoreFile(outer.docket, `${absolute}.docketignore`, folder) : outer.docket;
    // A wildcard root includes the ignored clones that it matches, but not build output that it happens to match.
    const isAskedFor = (path: string): boolean =>
      roots.matchesLiterally(path) || ((isHiddenRoot || roots.reaches(path)) && isRepository(join(root, path)));

    for (const child of children) {
      if (VERSION_CONTROL.has(child.name)) continue;
      const path = child.isDirectory() ? `${folder}${child.name}/` : folder + child.name;
      // Git tracks a submodule under its name without a slash, as it does a file.
      const tracked = git.isTracked(path) || (child.isDirectory() && git.isTracked(folder + child.name));
      const isIgnored = !tracked && git.rules.ignores(git.toRulePath(path));
      let cause: ExclusionCause | undefined;
      if (docket.rules.ignores(docket.toRulePath(path))) cause = 'docketIgnored';
      else if (isIgnored && !isAskedFor(path)) cause = 'gitIgnored';
      else if (child.isSymbolicLink()) cause = resolveWithin(root, path) === undefined ? 'linkOut' : 'linkIn';
      else if (!child.isDirectory()) cause = child.isFile() ? undefined : 'special';
      else if (!tracked && INSTALLED.has(child.name) && !roots.matchesLiterally(path)) cause = 'generated';
      const isUnignored = !cause && (isIgnored || git.isUnignored);
      if (child.isDirectory() && !cause) await visit(path, { git, docket });
      else entries.push({ path, tracked, cause, repository: git.repository, isUnignored });
    }
  };

  await visit('', await rulesAtRoot(project, observer));
  return entries.sort((a, b) => compareText(a.path, b.path));
}

/** Lists the files in a folder that the walk did not enter, except those of installed packages. */
export function filesIn(root: string, folder: string): string[] {
  if (INSTALLED.has(basename(folder)) || VERSION_CONTROL.has(basename(folder))) return [];
  return (readFolder(join(root, folder)) ?? [])
    .flatMap((child) => (child.isDirectory() ? filesIn(root, `${folder}${child.name}/`) : folder + child.name))
    .sort(compareText);
}

/** Resolves the links in a project path. Returns undefined if the target is missing or outside the project. */
export function resolveWithin(root: string, path: string): string | undefined {
  try {
    const target = realpathSync.native(join(root, path));
    if (target === root) return '';
    return target.startsWith(root + sep) ? target.slice(root.length + 1).replaceAll(sep, '/') : undefined;
  } catch {
    return undefined;
  }
}

function readFolder(absolute: string): Dirent[] | undefined {
  try {
    return readdirSync(absolute, { withFileTypes: true });
  } catch {
    return undefined;
  }
}

function withIgnoreFile<Scope extends IgnoreScope>(scope: Scope, file: string, folder: string): Scope {
  return { ...scope, rules: scope.rules.with(file, scope.toRulePath(folder)) };
}

/** Reads the ignore rules of a submodule or nested clone, which inherits none from the outer repository. */
async function nestedRepository(absolute: string, folder: string, observer?: ListingObserver): Promise<GitScope> {
  const { tracked, rules } = await readRepository(absolute, absolute, observer);
  const toRulePath = (path: string) => path.slice(folder.length);
  const isTracked = (path: string) => tracked.has(toRulePath(path));
  return { rules, toRulePath, isTracked, repository: folder, isUnignored: false };
}

/** Reads the rules that the project's root inherits from its repository and from the folders above it. */
async function rulesAtRoot({ root, repository }: Project, observer?: ListingObserver): Promise<FolderRules> {
  // A watch follows a folder that is moved away, so the root's identity is checked too.
  observer?.file(root);
  const top = repository ?? root;
  const { tracked, rules } = repository ? await readRepository(top, root, observer) : NO_REPOSITORY;
  const prefix = prefixBetween(top, root);
  const parents = [...prefix.matchAll(/[^/]+\//g)].map(({ index }) => prefix.slice(0, index));
  const inherit = (base: IgnoreRules, name: string): IgnoreRules =>
    parents.reduce((outer, parent) => {
      observer?.file(join(top, parent, name));
      return outer.with(join(top, parent, name), parent);
    }, base);

  const toRulePath = (path: string) => prefix + path;
  const gitRules = inherit(rules, '.gitignore');
  // If git ignores the entire project, its rules are dropped: the project is not part of that repository, and the user
  // asked for it by name.
  const isIgnoredWhole = prefix !== '' && tracked.size === 0 && gitRules.ignores(prefix);
  return {
    git: {
      rules: isIgnoredWhole ? NO_REPOSITORY.rules : gitRules,
      toRulePath,
      isTracked: (path) => tracked.has(path),
      isUnignored: false,
    },
    docket: { rules: inherit(new IgnoreRules(false), '.docketignore'), toRulePath },
  };
}
