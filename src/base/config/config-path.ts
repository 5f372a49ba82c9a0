import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const configPath = (folder: string): string =>
  ['config.yaml', 'config.yml'].map((name) => join(folder, name)).find(existsSync) ?? join(folder, 'config.yaml');
