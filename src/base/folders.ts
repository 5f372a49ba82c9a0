import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { DocketError, messageOf } from './errors.ts';

export interface Folders {
  /** The folder of the store and the keys. */
  data: string;
  /** The folder of code indexes and downloads, which can be deleted at any time. */
  cache: string;
  config: string;
}

/** Returns Docket's folders: inside `home` if one is given, and otherwise the operating system's usual ones. */
export function resolveFolders(home: string | undefined = process.env.DOCKET_HOME): Folders {
  if (!home) return envPaths('docket', { suffix: '' });
  const root = resolve(home);
  return { data: root, cache: join(root, 'cache'), config: root };
}

export function makePrivateFolder(path: string): void {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch (cause) {
    throw new DocketError('storage_error', `Cannot create the folder ${path}: ${messageOf(cause)}`, {
      hint: 'Name a folder that you can write to with --home or DOCKET_HOME.',
      cause,
    });
  }
}
