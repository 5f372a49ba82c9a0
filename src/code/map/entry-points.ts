import { posix } from 'node:path';
import { compareText, isRecord, tryParseJson } from '../../base/index.ts';
import type { Workspace } from '../workspace.ts';
import { depthOf } from './product-files.ts';

/** A file where a program starts, or from which a library exports its API. */
export interface EntryPoint {
  path: string;
  role: 'program' | 'library';
}

const PROGRAM =
  /(?:^|\/)(?:main\.(?:go|rs|c|cc|cpp|py|dart|zig|swift)|__main__\.py|manage\.py|Program\.cs|Main\.(?:java|kt|scala)|src\/bin\/[^/]+\.rs)$|^(?:src\/)?(?:main|cli|server|app)\.\w+$/;
const LIBRARY = /(?:^|\/)src\/lib\.rs$|^(?:src\/)?(?:\w+\/__init__\.py|index\.\w+)$|^lib\/[^/]+\.(?:rb|ex|dart)$/;
const JVM_APPLICATION = /(?:Application|App)\.(?:java|kt)$/;

/** Finds where programs start and what a library exports, from manifests and from each language's conventions. */
export function findEntryPoints(
  workspace: Workspace,
  files: readonly string[],
  manifests: readonly string[],
): EntryPoint[] {
  const roles = new Map<string, EntryPoint['role']>();
  for (const path of files) {
    const hasMain = JVM_APPLICATION.test(path) && /\b(?:void|fun) main\(/.test(workspace.open(path)?.text ?? '');
    if (hasMain || PROGRAM.test(path)) roles.set(path, 'program');
    else if (LIBRARY.test(path)) roles.set(path, 'library');
  }
  const byStem = new Map(files.map((path) => [stemOf(path), path]));
  for (const manifest of manifests) {
    const text = workspace.open(manifest)?.text ?? '';
    for (const { path: target, role } of declaredIn(posix.basename(manifest), text)) {
      // A manifest names the built file, but the map should name its source.
      const stem = stemOf(posix.normalize(target));
      const inner = stem.replace(/^(?:dist|build|lib|out)\/(?:(?:cjs|esm|types)\/)?/, '');
      const path = [`src/${inner}`, stem, inner]
        .map((spelling) => byStem.get(posix.join(posix.dirname(manifest), spelling)))
        .find(Boolean);
      // A Python package that also has a script still counts as a library.
      if (path && !path.endsWith('__init__.py')) roles.set(path, role);
    }
  }
  return [...roles]
    .map(([path, role]) => ({ path, role }))
    .sort((a, b) => depthOf(a.path) - depthOf(b.path) || compareText(a.path, b.path));
}

const stemOf = (path: string): string => path.replace(/(?:\.d)?\.\w+$/, '').replace(/\/__init__$/, '');

function declaredIn(name: string, text: string): EntryPoint[] {
  if (name === 'pyproject.toml') {
    const scripts = /^\[(?:project|tool\.poetry)\.scripts\]([^[]*)/m.exec(text)?.[1] ?? '';
    return [...scripts.matchAll(/= *["']([\w.]+):/g)].map(([, module = '']) => ({
      path: module.replaceAll('.', '/'),
      role: 'program',
    }));
  }
  const manifest = name === 'package.json' ? tryParseJson(text) : undefined;
  if (!isRecord(manifest)) return [];
  const { bin, main, exports } = manifest;
  const subpaths = isRecord(exports) && Object.keys(exports).some((key) => key.startsWith('.')) ? exports : undefined;
  return [
    ...stringsIn([main, subpaths ? subpaths['.'] : exports]).map((path) => ({ path, role: 'library' as const })),
    ...stringsIn(bin).map((path) => ({ path, role: 'program' as const })),
  ];
}

const MAX_CONDITION_DEPTH = 5;

function stringsIn(value: unknown, depth = 0): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || value === null || depth > MAX_CONDITION_DEPTH) return [];
  return Object.values(value).flatMap((inner) => stringsIn(inner, depth + 1));
}
