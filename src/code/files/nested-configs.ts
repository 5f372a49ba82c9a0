import { join, posix } from 'node:path';
import { PROJECT_CONFIG_NAMES, type ProjectConfig, readProjectConfig } from '../../base/index.ts';
import type { WalkEntry } from './walk.ts';

/** A docket.yaml in a subfolder of the project. */
export interface NestedConfig {
  /** The folder that holds the file, with a slash at the end. */
  folder: string;
  config: ProjectConfig;
}

/**
 * Reads the docket.yaml files below the project's root, so that their rules also apply when Docket starts above them.
 */
export function readNestedConfigs(
  root: string,
  entries: readonly Pick<WalkEntry, 'path' | 'cause'>[],
  readConfig = readProjectConfig,
): Promise<NestedConfig[]> {
  const endings = PROJECT_CONFIG_NAMES.map((name) => `/${name}`);
  const files = entries.filter(
    ({ path, cause }) => endings.some((ending) => path.endsWith(ending)) && cause !== 'special' && cause !== 'linkOut',
  );
  return Promise.all(
    files.map(async ({ path }) => ({
      folder: `${posix.dirname(path)}/`,
      config: await readConfig(join(root, path)),
    })),
  );
}
