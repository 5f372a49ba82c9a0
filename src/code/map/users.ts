import { posix } from 'node:path';
import { groupBy, splitWords } from '../../base/index.ts';
import type { CodeFile } from '../graph/code-file.ts';
import type { ProjectLayout } from '../languages/language.ts';
import type { CodeSymbol } from '../outline/symbol.ts';
import type { Declaration } from '../outline/syntax.ts';
import { isDistinctive } from './central-files.ts';

/** A symbol that may appear on the map, with its file and declaration. */
export interface MapSymbol {
  code: CodeFile;
  declaration: Declaration;
  symbol: CodeSymbol;
}

/** A file that uses a symbol. `certainty` is below 1 if the name could also refer to something else. */
export interface SymbolUser {
  code: CodeFile;
  words: ReadonlySet<string>;
  certainty: number;
}

const BY_NAME_ALONE = 0.3;
const BY_PLAIN_NAME = 0.1;

/**
 * Finds the files that use each top-level symbol. A file counts if its code mentions the name and its imports reach it.
 */
export function findUsers(
  files: readonly CodeFile[],
  symbols: readonly MapSymbol[],
  layout: ProjectLayout,
): Map<MapSymbol, SymbolUser[]> {
  const byName = groupBy(symbols, exportedNameOf);
  const users = new Map(symbols.map((symbol): [MapSymbol, SymbolUser[]] => [symbol, []]));
  for (const code of files) {
    const words = wordsInCode(code);
    const reachOf = reachFrom(code, layout);
    for (const word of words) {
      const named = byName.get(word)?.filter((other) => other.code.language.family === code.language.family) ?? [];
      if (named.some((other) => other.code === code)) continue;
      const reaches = named.map((symbol) => reachOf(symbol, word));
      const best = Math.max(0, ...reaches);
      const meant = best > 0 ? named.filter((_, at) => reaches[at] === best) : [];
      const certainty = best / new Set(meant.map((other) => other.code)).size;
      for (const symbol of meant) users.get(symbol)?.push({ code, words, certainty });
    }
  }
  return users;
}

/** Whether a name is private to its package in Go, where that is shown by a lower-case first letter. */
export const isUnexported = ({ language }: CodeFile, name: string): boolean =>
  language.name === 'go' && /^[a-z]/.test(name) && name !== 'main';

/** Returns the name that other files use for a symbol: `BaseServer` after `export { Server as BaseServer }`. */
function exportedNameOf({ code, symbol: { name } }: MapSymbol): string {
  const renamed = code
    .imports()
    .find(({ isExport, module, path }) => isExport && module === undefined && path[0] === name);
  return renamed && renamed.as !== 'default' ? renamed.as : name;
}

function wordsInCode({ file: { text }, syntax }: CodeFile): Set<string> {
  const words = new Set<string>();
  let done = 0;
  for (const { startIndex, endIndex } of [...syntax.prose, { startIndex: text.length, endIndex: text.length }]) {
    for (const word of splitWords(text.slice(done, startIndex))) words.add(word);
    done = endIndex;
  }
  return words;
}

/** Returns a function that rates, from 0 to 1, how certainly a name in this file refers to a given symbol. */
function reachFrom(code: CodeFile, layout: ProjectLayout): (symbol: MapSymbol, name: string) => number {
  const { path } = code.file;
  const { modules, names } = code.language;
  const wholeModules = new Set<string>();
  const byName = new Map<string, readonly string[] | 'outside' | 'unknown'>();
  const dotted = new Set<string>();
  for (const { module, path: members, as } of code.imports()) {
    const files = (module !== undefined && modules?.resolve?.(module, path, layout)) || 'unknown';
    dotted.add([module ?? [], members].flat().join('.'));
    for (const name of [...members, as]) byName.set(name, files);
    if (typeof files === 'string') continue;
    const submodule = members[0] && files[0] && modules?.submodule?.(members[0], files[0], layout);
    if (submodule) wholeModules.add(submodule);
    if (members.length === 0) for (const file of files) wholeModules.add(file);
  }
  return ({ code: home, declaration }, name) => {
    const imported = byName.get(name);
    if (imported === 'outside' || home.isPrivate(declaration)) return 0;
    if (modules?.packagePattern && !modules.resolve) {
      const packageName = home.packageAt(declaration.startIndex);
      if (imported) return dotted.has(`${packageName}.${name}`) ? 1 : 0;
      if (dotted.has(packageName) || packageName === code.packageAt(code.file.text.length)) return 1;
    } else if (imported) {
      // A name that is imported from another file of the project may be a re-export of this symbol.
      return imported !== 'unknown' && imported.includes(home.file.path) ? 1 : 0.8;
    }
    if (wholeModules.has(home.file.path)) return isUnexported(home, name) ? 0 : 1;
    // A use inside one package gets a low weight, because it reveals less about the project than a use across packages.
    if (names.reach === 'folder') return posix.dirname(path) === posix.dirname(home.file.path) ? 0.2 : 0;
    if (isDistinctive(name)) return BY_NAME_ALONE;
    // In Rust a plain name such as `Error` does not count, because it is usually the end of a path into another crate.
    return /^[A-Z]/.test(name) && !modules?.hasRootedPaths ? BY_PLAIN_NAME : 0;
  };
}
