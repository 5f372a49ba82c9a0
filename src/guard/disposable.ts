import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { git, type ProjectFiles, pathWithin, realPathOf } from '../code/index.ts';

/**
 * Checks whether a path is safe to delete: git ignores it and everything below it, it holds no restricted file, and it
 * is not a repository itself.
 */
export async function isDisposable(files: ProjectFiles, absolute: string): Promise<boolean> {
  const { root } = files.project;
  const path = pathWithin(root, absolute);
  if (!path || realPathOf(absolute) !== resolve(absolute) || existsSync(join(absolute, '.git'))) return false;
  try {
    const [, kept] = await Promise.all([
      // Git exits with an error if it does not ignore the path. The slash lets `dist/` match before the folder exists.
      git(root, ['check-ignore', '-q', '--', `./${path}/`]),
      git(root, ['--literal-pathspecs', 'ls-files', '--cached', '--others', '--exclude-standard', '--', path]),
    ]);
    if (kept.length > 0) return false;
  } catch {
    return false;
  }
  return ![...files.restricted('forbidden'), ...files.restricted('localOnly')].some((file) =>
    `${file.path}/`.startsWith(`${path}/`),
  );
}
