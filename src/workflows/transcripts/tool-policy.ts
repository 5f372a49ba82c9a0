import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { type Config, type Folders, memoize, normalisePath, once, repositoryOf } from '../../base/index.ts';
import { openProjectFiles, pathWithin } from '../../code/index.ts';
import {
  inspectCall,
  pathRestrictionsOf,
  withholdingNoticeOf,
  withoutRestrictedParts,
} from '../../interception/index.ts';
import type { ProfileServices } from '../../ledger/index.ts';
import type { ToolPolicy } from '../../sessions/index.ts';

interface PolicyServices {
  config: Config;
  folders: Folders;
}

/** The location of a conversation. The folder may no longer exist, or may be on another machine. */
interface ConversationLocation {
  project: string | undefined;
  folder: string | undefined;
}

const MAX_PATH_LENGTH = 1000;

const localRootOf = (folder: string | undefined): string | undefined =>
  folder && isAbsolute(folder) && existsSync(folder) ? (repositoryOf(folder) ?? folder) : undefined;

/**
 * Returns a function that creates the tool policy for a conversation. Each project's files are listed only once, and
 * only if a tool was called.
 */
export function toolPolicies(
  services: PolicyServices,
  profileServices: ProfileServices,
): (place: ConversationLocation) => ToolPolicy {
  const matchersOf = memoize(async (root: string | undefined) => {
    const files = root === undefined ? undefined : await openProjectFiles(services, profileServices, root);
    return pathRestrictionsOf(services, files);
  }, 100);

  return ({ project, folder = project }) => {
    const roots = [...new Set([localRootOf(folder), localRootOf(project)])].filter((top) => top !== undefined);
    const open = once(() => Promise.all((roots.length > 0 ? roots : [undefined]).map(matchersOf)));
    /**
     * Converts a path to one relative to the repository's root, which stays valid in every work tree and after a move.
     */
    const nameOf = (path: string): string => {
      if (folder === undefined || /^[~$]/.test(path)) return normalisePath(path);
      const absolute = resolve(folder, path);
      return (
        [...roots, folder].map((top) => pathWithin(top, absolute)).find((inner) => inner !== undefined) ??
        normalisePath(absolute)
      );
    };
    const filesAmong = (paths: readonly string[]): string[] =>
      paths.map(nameOf).filter((path) => path !== '' && path.length <= MAX_PATH_LENGTH && !/[*\0]|^\/dev\//.test(path));

    return async (call) => {
      const matchers = await open();
      const restrictionOf = (path: string) => matchers.map((matches) => matches(nameOf(path))).find(Boolean);
      const known = await inspectCall({ restrictionOf }, call);
      return {
        reads: filesAmong(known.reads),
        writes: filesAmong(known.writes),
        filterResult: (text) =>
          known.withheld
            ? withholdingNoticeOf(known.withheld)
            : withoutRestrictedParts(text, known, restrictionOf).text,
      };
    };
  };
}
