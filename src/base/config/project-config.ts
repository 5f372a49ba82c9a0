import { existsSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { readDocument } from '../documents.ts';
import { DocketError } from '../errors.ts';
import { normalisePath } from '../globs.ts';
import { foldersUp, repositoryOf } from '../repositories.ts';
import type { ProjectConfig } from './schema.ts';

export interface Project {
  /** Absolute, with links resolved. */
  root: string;
  /** The top of the git work tree that holds it, if any. */
  repository: string | undefined;
  /** Each docket.yaml in the project's folder or above it. `prefix` leads from the file to the project. */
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

  // Running in a subfolder must not be a way round policy. Scope, though, is set only from within the repository.
  const own = foldersUp(root, repository ?? root);
  const configs: Project['configs'] = [];
  for (const folder of foldersUp(root)) {
    for (const file of PROJECT_CONFIG_NAMES.map((name) => join(folder, name))) {
      if (!existsSync(file) || !statSync(file).isFile()) continue;
      const config = await readConfig(file);
      const scope = own.includes(folder) ? {} : { roots: [], include: [] };
      configs.push({ prefix: prefixBetween(folder, root), config: { ...config, ...scope } });
    }
  }
  return { root, repository, configs };
}

/** For the project that a session or an item belongs to, which may be a mere name, or on another machine. */
export const openProjectIfHere = async (path: string | null | undefined): Promise<Project | undefined> =>
  path && isAbsolute(path) && existsSync(path) && statSync(path).isDirectory() ? openProject(path) : undefined;

/** What stands before a path within `inner` when it is spelt from `outer`. */
export const prefixBetween = (outer: string, inner: string): string =>
  outer === inner ? '' : `${normalisePath(relative(outer, inner))}/`;

export async function readProjectConfig(file: string): Promise<ProjectConfig> {
  // The schemas are loaded late, because a hook that has a project's rules in its cache needs none of them.
  return (await import('./check-project-config.ts')).checkProjectConfig(await readDocument(file));
}
