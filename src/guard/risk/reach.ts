import { posix } from 'node:path';
import type { Assessment } from './assessment.ts';
import { projectOf } from './places.ts';
import { hasWildcard, pathMatches, patternMatches } from './wildcards.ts';

/** The filters of a recursive read, which determine the files that it skips. */
export interface Reach {
  skipsIgnored?: boolean;
  skipsHidden?: boolean;
  /** File name patterns. If there are any, no other file is read. */
  only?: string[];
  skippedFiles?: string[];
  skippedFolders?: string[];
}

const namesOf = (path: string): string[] => path.split('/').filter(Boolean);

/** Only simple patterns can rule a file out, because the others are matched only approximately. */
const isPlain = (pattern: string): boolean => !/[[{/\\]/.test(pattern);

/**
 * Finds the first restricted file that a path's wildcards match or, if `filters` is set, that lies below the path. The
 * result is relative to the project's root.
 */
export function barredFileMet(absolute: string, reach: Reach | undefined, assessment: Assessment): string | undefined {
  if (!reach && !hasWildcard(absolute)) return undefined;
  const { surroundings } = assessment;
  const project = projectOf(surroundings);
  const start = namesOf(absolute);
  const pattern = reach ? [...start, '**'] : start;
  const { skipsIgnored, skipsHidden, only = [], skippedFiles = [], skippedFolders = [] } = reach ?? {};
  const isAmong = (patterns: string[], name: string) =>
    patterns.some((one) => isPlain(one) && patternMatches(one, name));
  const filters = only.length + skippedFiles.length + skippedFolders.length;

  return surroundings.barredFiles?.().find(({ path, ignoredAt }) => {
    // Once the work budget is exhausted, a file that cannot be ruled out counts as reached.
    if (!assessment.spend(1 + filters + absolute.length / 20)) return true;
    const names = namesOf(posix.join(project, path));
    if (!pathMatches(pattern, names)) return false;
    // A file that is named explicitly is read, whatever the filters.
    const below = names.slice(start.length);
    const name = below.at(-1);
    if (name === undefined) return true;
    const isPassedOver =
      (skipsIgnored && ignoredAt !== undefined && namesOf(posix.join(project, ignoredAt)).length > start.length) ||
      (skipsHidden && below.some((each) => each.startsWith('.'))) ||
      (only.length > 0 && only.every(isPlain) && !isAmong(only, name)) ||
      isAmong(skippedFiles, name) ||
      below.slice(0, -1).some((folder) => isAmong(skippedFolders, folder));
    return !isPassedOver;
  })?.path;
}
