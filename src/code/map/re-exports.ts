import { CodeFile, type PlacedImport } from '../graph/code-file.ts';
import type { ProjectLayout } from '../languages/language.ts';
import { isCallable, isType } from '../outline/symbol.ts';
import type { Workspace } from '../workspace.ts';

export interface ReExports {
  /** For each entry point that defines no function or type, the names that it re-exports from other files. */
  names: Map<string, string[]>;
  /** The files that an entry point re-exports entirely, as with `export * from`. */
  wholeFiles: Set<string>;
}

/** Finds what entry points re-export. An entry point that only re-exports has no signature to show on the map. */
export async function findReExports(
  workspace: Workspace,
  entryPaths: readonly string[],
  layout: ProjectLayout,
): Promise<ReExports> {
  const names = new Map<string, string[]>();
  const wholeFiles = new Set<string>();
  const queue = new Set(entryPaths);
  // This loop also visits the files that it adds to the queue, because a set's iterator sees new entries.
  for (const path of queue) {
    const file = workspace.open(path);
    const code = file && (await CodeFile.of(file));
    if (!code) continue;
    const { resolve, reexportsImports } = code.language.modules ?? {};
    const onlyReexports = ![...code.symbols.values()].some(({ kind }) => isCallable(kind) || isType(kind));
    const filesOf = ({ module }: PlacedImport) =>
      (module !== undefined && resolve?.(module, path, layout)) || 'unknown';
    const reexported = code
      .imports()
      .filter((one) => one.isExport || (reexportsImports && onlyReexports && filesOf(one) !== 'outside'));
    for (const files of reexported.filter(({ as }) => as === '*').map(filesOf)) {
      for (const whole of typeof files === 'string' ? [] : files) {
        wholeFiles.add(whole);
        queue.add(whole);
      }
    }
    if (onlyReexports && reexported.length > 0 && entryPaths.includes(path)) {
      names.set(path, [...new Set(reexported.map(nameOf))]);
    }
  }
  return { names, wholeFiles };
}

const nameOf = ({ as, module, path }: PlacedImport): string => (as === '*' ? `all of ${path.at(-1) ?? module}` : as);
