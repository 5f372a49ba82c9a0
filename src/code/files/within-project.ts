import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join, posix, relative } from 'node:path';
import { DocketError, normalisePath } from '../../base/index.ts';

/** Makes a path or glob that the user typed relative to the project's root. Throws if it leads outside. */
export function withinProject(given: string, root: string): string {
  if (isAbsolute(given)) {
    for (const spelling of [given, ...(existsSync(given) ? [realpathSync.native(given)] : [])]) {
      const inner = normalisePath(relative(root, spelling));
      if (!isOutside(inner) && !isAbsolute(inner)) return `./${inner}`;
    }
    // As in .gitignore, /src may also mean the project's own src.
    if (!existsSync(given) || existsSync(join(root, given))) return `.${given}`;
  } else if (!isOutside(posix.normalize(normalisePath(given)))) return given;
  throw new DocketError('invalid_input', `${given} is outside the project ${root}`, {
    hint: 'Name a folder that holds it as the project.',
  });
}

export const isOutside = (path: string): boolean => path === '..' || path.startsWith('../');
