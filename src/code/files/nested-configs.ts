import { join, posix } from 'node:path';
import { PROJECT_CONFIG_NAMES, type ProjectConfig, readProjectConfig } from '../../base/index.ts';
import type { Entry } from './walk.ts';

export interface NestedConfig {
  /** With a slash at the end. */
  folder: string;
  config: ProjectConfig;
}

/** The docket.yaml files below the project's root. Starting above one must not be a way round it. */
export function readNestedConfigs(root: string, entries: readonly Entry[]): Promise<NestedConfig[]> {
  const endings = PROJECT_CONFIG_NAMES.map((name) => `/${name}`);
  const files = entries.filter(
    ({ path, cause }) => endings.some((ending) => path.endsWith(ending)) && cause !== 'special' && cause !== 'linkOut',
  );
  return Promise.all(
    files.map(async ({ path }) => ({
      folder: `${posix.dirname(path)}/`,
      config: await readProjectConfig(join(root, path)),
    })),
  );
}
