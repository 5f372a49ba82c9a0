import { posix } from 'node:path';
import type { Assessment } from './assessment.ts';
import { projectOf } from './places.ts';
import { hasWildcard, pathMatches, patternMatches } from './wildcards.ts';

/** What a reader of whole folders passes over. */
export interface Reach {
  skipsIgnored?: boolean;
  skipsHidden?: boolean;
  /** Patterns for names. With any `only`, no other file is read. */
  only?: string[];
  skippedFiles?: string[];
  skippedFolders?: string[];
}

const namesOf = (path: string): string[] => path.split('/').filter(Boolean);

/** Other patterns are matched only roughly, so they cannot rule a file out. */
const isPlain = (pattern: string): boolean => !/[[{/\\]/.test(pattern);

/** The first barred file, from the project's root, that a path's wildcards match or, with a reach, that lies below it. */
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
    // What there is no allowance left to rule out counts as met.
    if (!assessment.spend(1 + filters + absolute.length / 20)) return true;
    const names = namesOf(posix.join(project, path));
    if (!pathMatches(pattern, names)) return false;
    // What is named is read, whatever the filters say.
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
