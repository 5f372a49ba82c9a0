import { existsSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { readDocument } from '../documents.ts';
import { DocketError } from '../errors.ts';
import { normalisePath } from '../globs.ts';
import { folderAndParents, repositoryOf } from '../repositories.ts';
import type { ProjectConfig } from './project-schema.ts';

/** A folder of code, with the docket.yaml files that apply to it. */
export interface Project {
  /** The folder's absolute path, with symbolic links resolved. */
  root: string;
  /** The root of the git work tree that contains the folder, if there is one. */
  repository: string | undefined;
  /**
   * Every docket.yaml in the project's folder or above it. `prefix` is the path from that file's folder to the project.
   */
  configs: { prefix: string; config: ProjectConfig }[];
}

export const PROJECT_CONFIG_NAMES = ['docket.yaml', 'docket.yml'];

export async function openProject(path: string, readConfig = readProjectConfig): Promise<Project> {
  if (!existsSync(path)) throw new DocketError('not_found', `There is no project folder ${path}`);
  if (!statSync(path).isDirectory()) {
    throw new DocketError('invalid_input', `The project ${path} is not a folder`, {
      hint: 'Name its folder as the project, and the file with --file.',
    });
  }
  const root = realpathSync.native(path);
  const repository = repositoryOf(root);

  // Policy comes from every parent folder, so that running in a subfolder cannot bypass it. `roots` and `include` count
  // only from files inside the repository.
  const own = folderAndParents(root, repository ?? root);
  const configs: Project['configs'] = [];
  for (const folder of folderAndParents(root)) {
    for (const file of PROJECT_CONFIG_NAMES.map((name) => join(folder, name))) {
      if (!existsSync(file) || !statSync(file).isFile()) continue;
      const config = await readConfig(file);
      const scope = own.includes(folder) ? {} : { roots: [], include: [] };
      configs.push({ prefix: prefixBetween(folder, root), config: { ...config, ...scope } });
    }
  }
  return { root, repository, configs };
}

/**
 * Opens the project of a session or an item. Returns undefined if it is only a name, or a folder on another machine.
 */
export const openProjectIfLocal = async (path: string | null | undefined): Promise<Project | undefined> =>
  path && isAbsolute(path) && existsSync(path) && statSync(path).isDirectory() ? openProject(path) : undefined;

/** Returns the prefix that turns a path relative to `inner` into a path relative to `outer`. */
export const prefixBetween = (outer: string, inner: string): string =>
  outer === inner ? '' : `${normalisePath(relative(outer, inner))}/`;

export async function readProjectConfig(file: string): Promise<ProjectConfig> {
  // The schemas are imported lazily, because a hook that has a project's rules in its cache does not need them.
  return (await import('./check-project-config.ts')).checkProjectConfig(await readDocument(file));
}
