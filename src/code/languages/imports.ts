import { posix } from 'node:path';
import type { Import, ProjectLayout } from './language.ts';

/** Splits an import list such as `a, b as c` into each item's original and local name. */
export function renamedItems(list: string, renamer = /\s+as\s+/): { name: string; as: string }[] {
  return list.split(',').flatMap((item) => {
    const [name, as] = item.trim().split(renamer);
    return name ? { name, as: as ?? name } : [];
  });
}

/** Reads a JVM import such as `a.b.Outer.Inner`, where the package ends before the first capitalised name. */
export function dottedImport(dotted: string, as?: string): Import {
  const names = dotted.split('.').map((name) => name.trim());
  const isWildcard = /^[*_]$/.test(names.at(-1) ?? '');
  if (isWildcard) names.pop();
  const firstType = names.findIndex((name) => /^[A-Z]/.test(name));
  const length = firstType >= 0 ? firstType : names.length - (isWildcard ? 0 : 1);
  const module = names.slice(0, length).join('.');
  return { module, path: names.slice(length), as: isWildcard ? '*' : (as ?? names.at(-1) ?? '') };
}

/** Resolves a relative path that is written in the file `from`. */
export const resolveFrom = (from: string, relative: string): string => posix.join(posix.dirname(from), relative);

/** Lists a file's folder and the folders above it, ending with `.`. */
export function foldersAbove(path: string): string[] {
  const folders = [posix.dirname(path)];
  for (let folder = folders[0] ?? '.'; /[^./]/.test(folder); folders.push(folder)) folder = posix.dirname(folder);
  return folders;
}

/** Counts the leading folders that two paths share. */
export function sharedDepth(a: string, b: string): number {
  const others = b.split('/');
  const firstDifference = a.split('/').findIndex((name, at) => name !== others[at]);
  return firstDifference < 0 ? others.length : firstDifference;
}

/** Returns the path nearest to `from` as a one-item list, or undefined if there are no paths. */
export function nearest(paths: readonly string[], from: string): string[] | undefined {
  const [best] = paths.toSorted((a, b) => sharedDepth(b, from) - sharedDepth(a, from) || a.length - b.length);
  return best === undefined ? undefined : [best];
}

/** Returns the first path that exists as a one-item list, or undefined if none does. */
export function firstExisting(paths: readonly string[], project: ProjectLayout): string[] | undefined {
  const found = paths.find((path) => project.has(path));
  return found === undefined ? undefined : [found];
}

const packagesByProject = new WeakMap<ProjectLayout, Map<string, [name: string, folder: string][]>>();

/** Lists the project's packages with their folders. The first group of `pattern` finds the name in each manifest. */
export function packagesOf(project: ProjectLayout, manifest: string, pattern: RegExp): [string, string][] {
  const known = packagesByProject.get(project) ?? new Map<string, [string, string][]>();
  const packages =
    known.get(manifest) ??
    project.endingWith(manifest).flatMap((path): [string, string][] => {
      const name = pattern.exec(project.read(path) ?? '')?.[1];
      return name ? [[name, posix.dirname(path)]] : [];
    });
  packagesByProject.set(project, known.set(manifest, packages));
  return packages;
}

/**
 * Finds the package whose name is the longest prefix of an import path. Returns its folder and the rest of the path.
 */
export function packageFor(module: string, packages: [string, string][]): { folder: string; rest: string } | undefined {
  const [best] = packages
    .filter(([name]) => `${module}/`.startsWith(`${name}/`))
    .sort(([a], [b]) => b.length - a.length);
  return best && { folder: best[1], rest: module.slice(best[0].length + 1) };
}
