import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import { normalisePath } from '../base/index.ts';

/** Makes an absolute path relative to `root`. Returns undefined if the path is outside `root`. */
export function pathWithin(root: string, absolute: string | undefined): string | undefined {
  const path = absolute === undefined ? '..' : relative(root, absolute);
  return isAbsolute(path) || normalisePath(path).split('/')[0] === '..' ? undefined : normalisePath(path);
}

/**
 * Resolves the links in the part of a path that exists. Returns undefined for a dangling link, because a write would
 * follow it to an unchecked place.
 */
export function realPathOf(absolute: string): string | undefined {
  if (existsSync(absolute)) return realpathSync.native(absolute);
  if (isLink(absolute) || dirname(absolute) === absolute) return undefined;
  const folder = realPathOf(dirname(absolute));
  return folder && join(folder, basename(absolute));
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}
