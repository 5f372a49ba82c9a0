import { isAbsolute, posix } from 'node:path';
import { type Config, type Folders, normalisePath } from '../base/index.ts';
import { type ProjectFiles, pathWithin, type RestrictedFile } from '../code/index.ts';
import { pathMatcher } from '../guard/index.ts';
import type { Redactor } from '../redact/index.ts';

export type RestrictionReason = 'forbidden' | 'local_only';

/** Returns the reason why a path's content must not reach a model, or undefined if the path is unrestricted. */
export type PathRestrictions = (path: string) => RestrictionReason | undefined;

export function pathRestrictionsOf(
  setting: { config: Config; folders: Folders },
  files: ProjectFiles | undefined,
): PathRestrictions {
  const [isForbidden, isLocalOnly] = [
    pathMatcher(setting, files, 'forbidden'),
    pathMatcher(setting, files, 'localOnly'),
  ];
  return (path) => (isForbidden(path) ? 'forbidden' : isLocalOnly(path) ? 'local_only' : undefined);
}

/** Returns a function that normalises a path. A path inside the project becomes relative to the project's root. */
export const fileNamerOf =
  (root: string | undefined) =>
  (path: string): string =>
    posix.normalize(normalisePath((root && isAbsolute(path) && pathWithin(root, path)) || path));

/** The user's settings. The gateway reads them from config, and the middleware from its options. */
export type InterceptionSettings = Config['gateway'];

/** The part of a policy that keeps forbidden and localOnly files from a model. */
export interface PathPolicy {
  restrictionOf: PathRestrictions;
  /** Lists the project's current forbidden and localOnly files. It is set only if the project is on this machine. */
  restrictedFiles?: (() => RestrictedFile[]) | undefined;
}

/** The rules that apply to one profile in one project. */
export interface InterceptionPolicy extends PathPolicy {
  settings: InterceptionSettings;
  redact: Redactor;
  nameOf(path: string): string;
}
