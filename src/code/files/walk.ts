import { type Dirent, readdirSync, realpathSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { compareText, type Project, prefixBetween } from '../../base/index.ts';
import { IgnoreRules } from './ignore-rules.ts';
import type { Cause } from './left-out.ts';
import { isRepository, NO_REPOSITORY, readRepository } from './repository.ts';

export interface Entry {
  /** A folder that was not entered has a slash at the end. */
  path: string;
  tracked: boolean;
  /** Set where the walk itself rules it out. */
  cause: Cause | undefined;
}

/** One repository's view of a folder. `spell` gives a path of the project as that repository's rules know it. */
interface Ignoring {
  rules: IgnoreRules;
  spell(path: string): string;
}

interface Place {
  git: Ignoring & { isTracked(path: string): boolean };
  docket: Ignoring;
}

const VERSION_CONTROL = new Set(['.git', '.hg', '.svn', '.jj']);
const INSTALLED = new Set(['node_modules', '__pycache__', '.venv', 'venv', '.tox', '.mypy_cache', '.pytest_cache']);

/** Everything in the project, by path. It walks by itself, because git reports neither pipes nor why a file is out. */
export async function walkProject(project: Project, _roots: readonly string[] = []): Promise<Entry[]> {
  const { root } = project;
  const entries: Entry[] = [];

  const visit = async (folder: string, outer: Place): Promise<void> => {
    const absolute = `${root}${sep}${folder}`;
    const children = readFolder(absolute);
    if (!children) return void entries.push({ path: folder, tracked: false, cause: 'unreadable' });
    const has = (name: string) => children.some((child) => child.name === name);
    let { git, docket } = outer;
    if (folder !== '' && has('.git') && isRepository(absolute)) git = await nestedRepository(absolute, folder);
    // Git follows no link to a .gitignore.
    if (children.some((child) => child.name === '.gitignore' && !child.isSymbolicLink()))
      git = { ...git, rules: git.rules.with(`${absolute}.gitignore`, git.spell(folder)) };
    if (has('.docketignore')) {
      docket = { ...docket, rules: docket.rules.with(`${absolute}.docketignore`, docket.spell(folder)) };
    }
    for (const child of children) {
      if (VERSION_CONTROL.has(child.name)) continue;
      const path = child.isDirectory() ? `${folder}${child.name}/` : folder + child.name;
      // A submodule is tracked under its name, as a file is.
      const tracked = git.isTracked(path) || (child.isDirectory() && git.isTracked(folder + child.name));
      let cause: Cause | undefined;
      if (docket.rules.ignores(docket.spell(path))) cause = 'docketIgnored';
      else if (!tracked && git.rules.ignores(git.spell(path))) cause = 'gitIgnored';
      else if (child.isSymbolicLink()) cause = resolveWithin(root, path) === undefined ? 'linkOut' : 'linkIn';
      else if (!child.isDirectory()) cause = child.isFile() ? undefined : 'special';
      else if (!tracked && INSTALLED.has(child.name)) cause = 'generated';
      if (child.isDirectory() && !cause) await visit(path, { git, docket });
      else entries.push({ path, tracked, cause });
    }
  };

  await visit('', await startingPlace(project));
  return entries.sort((a, b) => compareText(a.path, b.path));
}

/** The files in a folder that the walk did not enter, apart from those of installed packages. */
export function filesIn(root: string, folder: string): string[] {
  if (INSTALLED.has(basename(folder)) || VERSION_CONTROL.has(basename(folder))) return [];
  return (readFolder(join(root, folder)) ?? [])
    .flatMap((child) => (child.isDirectory() ? filesIn(root, `${folder}${child.name}/`) : folder + child.name))
    .sort(compareText);
}

/** Where a path of the project leads once its links are resolved, or undefined if that is outside or nowhere. */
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

async function nestedRepository(absolute: string, folder: string): Promise<Place['git']> {
  const { tracked, rules } = await readRepository(absolute, absolute);
  const spell = (path: string) => path.slice(folder.length);
  return { rules, spell, isTracked: (path) => tracked.has(spell(path)) };
}

async function startingPlace({ root, repository }: Project): Promise<Place> {
  const top = repository ?? root;
  const { tracked, rules } = repository ? await readRepository(top, root) : NO_REPOSITORY;
  const prefix = prefixBetween(top, root);
  const parents = [...prefix.matchAll(/[^/]+\//g)].map(({ index }) => prefix.slice(0, index));
  const inherit = (base: IgnoreRules, name: string): IgnoreRules =>
    parents.reduce((outer, parent) => outer.with(join(top, parent, name), parent), base);

  const spell = (path: string) => prefix + path;
  const gitRules = inherit(rules, '.gitignore');
  // A folder that git ignores whole is not part of that repository, and the user asked for it by name.
  const standsApart = prefix !== '' && tracked.size === 0 && gitRules.ignores(prefix);
  return {
    git: { rules: standsApart ? NO_REPOSITORY.rules : gitRules, spell, isTracked: (path) => tracked.has(path) },
    docket: { rules: inherit(new IgnoreRules(false), '.docketignore'), spell },
  };
}
