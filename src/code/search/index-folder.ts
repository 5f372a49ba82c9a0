import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hmac, makePrivateFolder } from '../../base/index.ts';

// This version is part of the file's name. Raise it when the tables or the terms change, and the index is rebuilt.
const FORMAT = 3;
const PROJECT_NOTE = 'project';

/**
 * Returns the path of a project's index, and creates its folder. The path includes every setting that affects the
 * index's content.
 */
export function indexPath(cache: string, root: string, key: Buffer, maxFileBytes: number): string {
  const folder = join(cache, 'code', hmac(key, root).toString('hex').slice(0, 24));
  makePrivateFolder(folder);
  if (!existsSync(join(folder, PROJECT_NOTE))) writeFileSync(join(folder, PROJECT_NOTE), root);
  return join(folder, `index-${FORMAT}-${maxFileBytes}.db`);
}

export function removeIndex(path: string): void {
  for (const suffix of ['', '-wal', '-shm']) rmSync(path + suffix, { force: true });
}

/** Removes the indexes of projects whose folder is gone. */
export function pruneIndexes(cache: string): void {
  const all = join(cache, 'code');
  for (const name of existsSync(all) ? readdirSync(all) : []) {
    try {
      const root = readFileSync(join(all, name, PROJECT_NOTE), 'utf8');
      if (root !== '' && !existsSync(root)) rmSync(join(all, name), { recursive: true, force: true });
    } catch {
      // The error is ignored, because another process is creating or removing this index.
    }
  }
}
