/** This file works out which files a write would replace, including through wildcards and copies of whole folders. */
import { readdirSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hasWildcard, nameMatches } from './risk/index.ts';

const MAX_PATHS = 2000;

/** Returns a path's stats, or undefined if it cannot be inspected. Such a path cannot be overwritten either. */
function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Expands wildcards. A name such as `[id].tsx` is taken literally if that file exists. */
function* expand(path: string): Generator<string> {
  if (!hasWildcard(path) || statsOf(path)) return yield path;
  for (const folder of expand(dirname(path))) {
    for (const name of namesIn(folder)) if (nameMatches(basename(path), name)) yield join(folder, name);
  }
}

/**
 * Lists the paths that a copy would write over. Copying a folder onto another replaces only the files that both have.
 */
function* collidingPaths(target: string, source: string | undefined): Generator<string> {
  yield target;
  if (source === undefined || !statsOf(target)?.isDirectory()) return;
  const taken = new Set(namesIn(target));
  for (const name of namesIn(source))
    if (taken.has(name)) yield* collidingPaths(join(target, name), join(source, name));
}

function* candidates(target: string, source: string | undefined): Generator<string> {
  if (source === undefined) return yield* expand(target);
  // In `cp docs/*.md site`, the target is `site/*.md`, and each source file keeps its own name.
  const takesName = basename(target) === basename(source);
  for (const one of expand(source))
    yield* collidingPaths(takesName ? join(dirname(target), basename(one)) : target, one);
}

/** Returns the non-empty files that would be replaced, or undefined if there are too many paths to check. */
export function filesOverwritten(target: string, source?: string): string[] | undefined {
  const paths: string[] = [];
  for (const path of candidates(target, source)) if (paths.push(path) > MAX_PATHS) return undefined;
  return paths.filter((path) => {
    const stats = statsOf(path);
    return stats?.isFile() && stats.size > 0;
  });
}
