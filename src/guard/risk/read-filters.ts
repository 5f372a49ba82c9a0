import { posix } from 'node:path';
import type { RiskAnalysis } from './analysis.ts';
import { projectOf } from './locations.ts';
import { hasWildcard, pathMatches, patternMatches } from './wildcards.ts';

/** The filters of a recursive read, which determine the files that it skips. */
export interface ReadFilters {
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
export function restrictedFileReached(
  absolute: string,
  filters: ReadFilters | undefined,
  analysis: RiskAnalysis,
): string | undefined {
  if (!filters && !hasWildcard(absolute)) return undefined;
  const { context } = analysis;
  const project = projectOf(context);
  const start = namesOf(absolute);
  const pattern = filters ? [...start, '**'] : start;
  const { skipsIgnored, skipsHidden, only = [], skippedFiles = [], skippedFolders = [] } = filters ?? {};
  const isAmong = (patterns: string[], name: string) =>
    patterns.some((one) => isPlain(one) && patternMatches(one, name));
  const filterCount = only.length + skippedFiles.length + skippedFolders.length;

  return context.restrictedFiles?.().find(({ path, ignoredAt }) => {
    // Once the work budget is exhausted, a file that cannot be ruled out counts as reached.
    if (!analysis.spend(1 + filterCount + absolute.length / 20)) return true;
    const names = namesOf(posix.join(project, path));
    if (!pathMatches(pattern, names)) return false;
    // A file that is named explicitly is read, whatever the filters.
    const below = names.slice(start.length);
    const name = below.at(-1);
    if (name === undefined) return true;
    const isSkipped =
      (skipsIgnored && ignoredAt !== undefined && namesOf(posix.join(project, ignoredAt)).length > start.length) ||
      (skipsHidden && below.some((each) => each.startsWith('.'))) ||
      (only.length > 0 && only.every(isPlain) && !isAmong(only, name)) ||
      isAmong(skippedFiles, name) ||
      below.slice(0, -1).some((folder) => isAmong(skippedFolders, folder));
    return !isSkipped;
  })?.path;
}
