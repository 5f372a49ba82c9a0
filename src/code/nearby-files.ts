import { statSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Config,
  type Folders,
  memoize,
  PROJECT_CONFIG_NAMES,
  type Project,
  type ProjectConfig,
} from '../base/index.ts';
import type { Redactor } from '../redact/index.ts';
import { readNestedConfigs } from './files/nested-configs.ts';
import type { WalkEntry } from './files/walk.ts';
import { createProjectFiles, type ProjectFiles } from './project-files.ts';
import { pathWithin } from './real-paths.ts';

/** What `withNearbyFiles` needs to load the rules around a folder. */
export interface Nearby {
  project: Project;
  /** The folder in which the work starts. */
  folder: string;
  readProjectConfig(file: string): Promise<ProjectConfig>;
  redactorFor(configs: ProjectConfig[]): Promise<Redactor>;
}

const MAX_FOLDERS = 10_000;

/**
 * Runs `work` with a project's rules, and avoids walking the project, which can take longer than a hook is allowed.
 * Only the docket.yaml files above `folder`, and above each path that `work` asks about, are loaded. `work` runs again
 * whenever it discovers another docket.yaml or asks for a list of files, so it must have no side effects.
 */
export async function withNearbyFiles<Result>(
  setting: { config: Config; folders: Folders },
  { project, folder, readProjectConfig, redactorFor }: Nearby,
  work: (files: ProjectFiles) => Promise<Result>,
): Promise<Result> {
  const foundConfigs: Pick<WalkEntry, 'path' | 'cause'>[] = [];
  const findConfigsIn = memoize((inner: string) => {
    for (const path of PROJECT_CONFIG_NAMES.map((name) => inner + name))
      if (isFile(join(project.root, path))) foundConfigs.push({ path, cause: undefined });
    return true;
  }, MAX_FOLDERS);
  const findConfigsAbove = (path: string): string => {
    for (const { index } of `${path}/`.matchAll(/(?<=[^/])\//g)) findConfigsIn(`${path.slice(0, index)}/`);
    return path;
  };
  const filesOver = async (entries: WalkEntry[], configFiles: typeof foundConfigs) => {
    const nested = await readNestedConfigs(project.root, configFiles, readProjectConfig);
    const redact = await redactorFor([...project.configs, ...nested].map(({ config }) => config));
    return createProjectFiles(setting, { project, entries, nested, redact });
  };

  findConfigsAbove(pathWithin(project.root, folder) ?? '');
  let needsList = false;
  const emptyList = () => {
    needsList = true;
    return [];
  };
  for (;;) {
    const known = foundConfigs.length;
    const files = await filesOver([], foundConfigs);
    const { rules } = files;
    const result = await work({
      ...files,
      rules: {
        ...rules,
        blockingCause: (path) => rules.blockingCause(findConfigsAbove(path)),
        isLocalOnly: (path) => rules.isLocalOnly(findConfigsAbove(path)),
      },
      paths: emptyList,
      restricted: emptyList,
    });
    if (needsList) break;
    if (foundConfigs.length === known) return result;
  }
  const entries = await (await import('./files/walk.ts')).walkProject(project);
  return work(
    await filesOver(entries, [...new Map([...foundConfigs, ...entries].map((one) => [one.path, one])).values()]),
  );
}

/** Checks for a file without throwing. Any word of a command may be passed, so the path may be too long or invalid. */
function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}
