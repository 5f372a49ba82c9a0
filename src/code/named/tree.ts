import { plural } from '../../base/index.ts';
import { type Candidate, oneLine } from '../../context/index.ts';

interface TreeFolder {
  name: string;
  depth: number;
  folders: Map<string, TreeFolder>;
  files: string[];
  total: number;
}

/** A step that expands a folder in the outline, to show its subfolders or its files too. */
type Expansion = { folder: TreeFolder; withFiles: boolean };

/** Builds a file tree of at most `budget` tokens, or the shortest possible one. Collapsed folders show a file count. */
export function outlineOf(paths: readonly string[], budget: number, countTokens: (text: string) => number): Candidate {
  const root = buildTree(paths);
  const expansions = allExpansions(root);
  const render = (count: number): string => {
    const opened = new Map(expansions.slice(0, count).map(({ folder, withFiles }) => [folder, withFiles]));
    return renderFolder(root, '', opened).join('\n') || plural(root.total, 'file');
  };
  let [fits, tooMany] = [0, expansions.length + 1];
  while (tooMany - fits > 1) {
    const middle = Math.min(Math.floor((fits + tooMany) / 2), fits * 2 + 16);
    if (countTokens(render(middle)) <= budget) fits = middle;
    else tooMany = middle;
  }
  const reason = fits === expansions.length ? 'every file' : 'as deep as fits, with counts for the rest';
  return { kind: 'tree', trust: 'agent', heading: '', text: render(fits), score: 1, reason, required: true };
}

function buildTree(paths: readonly string[]): TreeFolder {
  const make = (name: string, depth: number): TreeFolder => ({ name, depth, folders: new Map(), files: [], total: 0 });
  const root = make('', 0);
  for (const path of paths) {
    const names = path.split('/').map(oneLine);
    let folder = root;
    folder.total++;
    for (const name of names.slice(0, -1)) {
      const inner = folder.folders.get(name) ?? make(`${name}/`, 0);
      folder.folders.set(name, inner);
      folder = inner;
      folder.total++;
    }
    folder.files.push(names.at(-1) ?? '');
  }
  return root;
}

/** Lists the expansions in the order to apply them: shallow before deep, folders before files, large before small. */
function allExpansions(root: TreeFolder): Expansion[] {
  const folders = [root];
  for (const folder of folders) {
    for (const inner of folder.folders.values()) {
      // A chain of single subfolders, such as src/main/java, is shown as one folder.
      for (let [only] = inner.folders.values(); only && only.total === inner.total; [only] = only.folders.values()) {
        Object.assign(inner, { name: inner.name + only.name, folders: only.folders, files: only.files });
      }
      inner.depth = folder.depth + 1;
      folders.push(inner);
    }
  }
  const rank = ({ folder, withFiles }: Expansion): number =>
    folder.depth + (withFiles ? (folder.depth === 0 ? 0.5 : 1.5) : 0);
  return folders
    .flatMap((folder) => [false, true].map((withFiles) => ({ folder, withFiles })))
    .sort((a, b) => rank(a) - rank(b) || b.folder.total - a.folder.total);
}

function renderFolder(folder: TreeFolder, indent: string, opened: Map<TreeFolder, boolean>): string[] {
  if (!opened.has(folder)) return [];
  const folders = [...folder.folders.values()].flatMap((inner) => {
    const lines = renderFolder(inner, `${indent}  `, opened);
    return [`${indent}${inner.name}${lines.length > 0 ? '' : ` (${plural(inner.total, 'file')})`}`].concat(lines);
  });
  if (opened.get(folder)) return folders.concat(folder.files.map((name) => indent + name));
  const hasBoth = folders.length > 0 && folder.files.length > 0;
  return hasBoth ? folders.concat(`${indent}(${plural(folder.files.length, 'file')})`) : folders;
}
