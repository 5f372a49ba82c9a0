import { lstatSync } from 'node:fs';
import { sep } from 'node:path';
import type { Project } from '../../base/index.ts';
import type { ListingObserver } from './change-watch.ts';
import type { ExclusionCause } from './left-out.ts';
import type { PathRules } from './path-rules.ts';
import { sizeLimit } from './read-source.ts';
import type { WalkEntry } from './walk.ts';

export interface ListedFile {
  path: string;
  /**
   * The file's size and timestamps. Empty if the file changed so recently that another write could leave them the same.
   */
  stamp: string;
}

/** The files of a project after the path rules have been applied. */
export interface Listing {
  /** Every entry that the walk found. An entry that retrieval may not use has a cause. */
  entries: WalkEntry[];
  /** The files that retrieval may read, sorted by path. */
  files: ListedFile[];
}

/** Applies the path rules and the size limit to a walk's entries, and sets the cause on each one that is left out. */
export function listProject(
  project: Project,
  entries: WalkEntry[],
  rules: PathRules,
  maxFileBytes: number,
  observer?: ListingObserver,
): Listing {
  const files: ListedFile[] = [];
  // This is the real time and not the injected clock, because it is compared with file timestamps.
  const now = Date.now();
  const inspect = (path: string): ExclusionCause | undefined => {
    try {
      const absolute = project.root + sep + path;
      let stats = lstatSync(absolute);
      // A file with several hard links is observed by itself, because a write through another link raises no event in
      // this folder.
      if (observer && stats.nlink > 1) {
        observer.file(absolute);
        stats = lstatSync(absolute);
      }
      const { size, mtimeMs, ctimeMs } = stats;
      if (size > sizeLimit(path, maxFileBytes)) return 'tooLarge';
      files.push({ path, stamp: isSettled(ctimeMs, now) ? `${size} ${mtimeMs} ${ctimeMs}` : '' });
      return undefined;
    } catch {
      return 'unreadable';
    }
  };
  for (const entry of entries) {
    const blockingCause = rules.blockingCause(entry.path);
    if (blockingCause === 'forbidden') entry.cause = blockingCause;
    else entry.cause ??= blockingCause ?? rules.skippingCause(entry.path) ?? inspect(entry.path);
  }
  return { entries, files };
}

/**
 * Checks that a file's timestamp is old enough to trust. Two writes within one tick of the file system's clock get the
 * same time, and a time in whole seconds indicates a coarse clock.
 */
const isSettled = (changedAt: number, now: number): boolean =>
  Math.abs(now - changedAt) > (changedAt % 1000 === 0 ? 2500 : 50);
