import { isAbsolute, posix } from 'node:path';
import { type Config, type Folders, normalisePath } from '../base/index.ts';
import { type BarredFile, type ProjectFiles, pathWithin } from '../code/index.ts';
import { pathMatcher } from '../guard/index.ts';
import type { Redactor } from '../redact/index.ts';

export type BarReason = 'forbidden' | 'local_only';

/** Says why the content of a path must not reach a model, or gives undefined if it may. */
export type BarredPaths = (path: string) => BarReason | undefined;

export function barredPathsOf(
  setting: { config: Config; folders: Folders },
  files: ProjectFiles | undefined,
): BarredPaths {
  const [isForbidden, isLocalOnly] = [
    pathMatcher(setting, files, 'forbidden'),
    pathMatcher(setting, files, 'localOnly'),
  ];
  return (path) => (isForbidden(path) ? 'forbidden' : isLocalOnly(path) ? 'local_only' : undefined);
}

/** Gives every spelling of a path one name: its path from the project's root, where it lies in the project. */
export const fileNamerOf =
  (root: string | undefined) =>
  (path: string): string =>
    posix.normalize(normalisePath((root && isAbsolute(path) && pathWithin(root, path)) || path));

/** What the user has asked for. The gateway takes these from config, and the middleware from its options. */
export type Settings = Config['gateway'];

/** The rules that hold for one profile in one project. */
export interface Policy {
  settings: Settings;
  redact: Redactor;
  barred: BarredPaths;
  /** The barred files that the project has now, where the project is on this machine. */
  barredFiles?: (() => BarredFile[]) | undefined;
  nameOf(path: string): string;
}
