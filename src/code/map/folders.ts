import { compareText, formatNumber, groupBy } from '../../base/index.ts';
import { oneLine } from '../../context/index.ts';

const MAX_PER_LINE = 14;

/**
 * Lists each folder's subfolders on one line, with their file counts. The first line covers every path. The others
 * cover only the product's code, largest folder first, so that the list can be truncated anywhere.
 */
export function describeFolders(paths: readonly string[], product: readonly string[]): string[] {
  const queue = subfoldersOf('', product);
  for (const { folder, inside } of queue) queue.push(...subfoldersOf(folder, inside));
  return [{ folder: '', inside: paths }, ...queue.sort(largestFirst)].flatMap(({ folder, inside }) => {
    const inner = subfoldersOf(folder, inside);
    const names = inner
      .slice(0, MAX_PER_LINE)
      .map((one) => `${one.folder.slice(folder.length, -1)} ${formatNumber(one.inside.length)}`);
    const more = inner.length > MAX_PER_LINE ? `, and ${formatNumber(inner.length - MAX_PER_LINE)} more` : '';
    return inner.length > 0 ? oneLine(`${folder || './'}: ${names.join(', ')}${more}`) : [];
  });
}

interface FolderContents {
  folder: string;
  inside: readonly string[];
}

const largestFirst = (a: FolderContents, b: FolderContents): number =>
  b.inside.length - a.inside.length || compareText(a.folder, b.folder);

const nextFolder = (parent: string, path: string): string => path.slice(0, path.indexOf('/', parent.length) + 1);

function subfoldersOf(parent: string, paths: readonly string[]): FolderContents[] {
  return [...groupBy(paths, (path) => nextFolder(parent, path))]
    .filter(([folder]) => folder !== '')
    .map(([folder, inside]) => ({ folder: endOfChain(folder, inside), inside }))
    .sort(largestFirst);
}

/** Follows a chain of single subfolders to its end, so that src/main/java is listed as one folder. */
function endOfChain(folder: string, inside: readonly string[]): string {
  const next = nextFolder(folder, inside[0] ?? '');
  return next && inside.every((path) => path.startsWith(next)) ? endOfChain(next, inside) : folder;
}
