import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { type Config, type Folders, memoize, normalisePath, once, repositoryOf } from '../../base/index.ts';
import { openProjectFiles, pathWithin } from '../../code/index.ts';
import { barredPathsOf, inspectCall, noticeOf, withoutBarredParts } from '../../interception/index.ts';
import type { ProfileKit } from '../../ledger/index.ts';
import type { ToolPolicy } from '../../sessions/index.ts';

interface Setting {
  config: Config;
  folders: Folders;
}

/** Where a conversation took place. The folder may be gone, or on another machine. */
interface Place {
  project: string | undefined;
  folder: string | undefined;
}

const LONGEST_PATH = 1000;

const topIfHere = (folder: string | undefined): string | undefined =>
  folder && isAbsolute(folder) && existsSync(folder) ? (repositoryOf(folder) ?? folder) : undefined;

/** Returns the function that gives a conversation's policy. Each project is listed once, and only if a tool was called. */
export function toolPolicies(setting: Setting, kit: ProfileKit): (place: Place) => ToolPolicy {
  const matchersOf = memoize(async (root: string | undefined) => {
    const files = root === undefined ? undefined : await openProjectFiles(setting, kit, root);
    return barredPathsOf(setting, files);
  }, 100);

  return ({ project, folder = project }) => {
    const tops = [...new Set([topIfHere(folder), topIfHere(project)])].filter((top) => top !== undefined);
    const open = once(() => Promise.all((tops.length > 0 ? tops : [undefined]).map(matchersOf)));
    /** A session names a file from the top of its repository, which holds in every work tree and after a move. */
    const nameOf = (path: string): string => {
      if (folder === undefined || /^[~$]/.test(path)) return normalisePath(path);
      const absolute = resolve(folder, path);
      return (
        [...tops, folder].map((top) => pathWithin(top, absolute)).find((inner) => inner !== undefined) ??
        normalisePath(absolute)
      );
    };
    const filesAmong = (paths: readonly string[]): string[] =>
      paths.map(nameOf).filter((path) => path !== '' && path.length <= LONGEST_PATH && !/[*\0]|^\/dev\//.test(path));

    return async (call) => {
      const matchers = await open();
      const barred = (path: string) => matchers.map((matches) => matches(nameOf(path))).find(Boolean);
      const known = await inspectCall({ barred }, call);
      return {
        reads: filesAmong(known.reads),
        writes: filesAmong(known.writes),
        filterResult: (text) =>
          known.withheld ? noticeOf(known.withheld) : withoutBarredParts(text, known, barred).text,
      };
    };
  };
}
