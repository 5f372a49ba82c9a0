import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** Returns the path of the config file in a folder. If there is none yet, it returns the path of config.yaml. */
export const configPath = (folder: string): string =>
  ['config.yaml', 'config.yml'].map((name) => join(folder, name)).find(existsSync) ?? join(folder, 'config.yaml');
