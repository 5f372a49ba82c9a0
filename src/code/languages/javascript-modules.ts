import { posix } from 'node:path';
import { firstExisting, foldersAbove, packageFor, packagesOf, renamedItems, resolveFrom } from './imports.ts';
import type { Import, ModuleFiles, ProjectLayout } from './language.ts';

const EXTENSIONS = ['.ts', '.tsx', '.d.ts', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '.vue', '.svelte'];
const MAX_EXTENDED_CONFIGS = 5;

/** Reads an ES import or export, a `require`, a dynamic import, or an assignment to `module.exports`. */
export function readImports(statement: string): Import[] {
  const module = /(?:from|require\s*\(|import\s*\()\s*['"]([^'"]*)['"]/.exec(statement)?.[1];
  const list = /\{([^}]*)\}/.exec(statement)?.[1]?.replace(/\btype\s+(?!as\s)(?=[\w$])/g, '');
  const lastName = /([\w$]+);?$/.exec(statement.slice(-200))?.[1];
  const assigned = /^(?:module\.)?exports(?:\.([\w$]+))?\s*=/.exec(statement);
  if (assigned || /^(@[\s\S]*)?export\s*(default\b|=)/.test(statement)) {
    const path = lastName ? [lastName] : ['default'];
    return [{ module, path, as: assigned?.[1] ?? 'default', isExport: true }];
  }

  const isExport = /^export\b/.test(statement);
  const isDeclarator = !isExport && !/^import\b/.test(statement);
  const named = renamedItems(list?.replace(/=[^,]*/g, '') ?? '', isDeclarator ? /\s*:\s*/ : undefined).map(
    ({ name, as }): Import => ({ module, path: [name], as, isExport }),
  );
  if (module === undefined) return named;
  if (isDeclarator) {
    const as = /^[\w$]+/.exec(statement)?.[0];
    const whole = /\brequire\b/.test(statement) ? ['default'] : [];
    return as ? [{ module, path: lastName ? [lastName] : whole, as }] : named;
  }
  const star = /^[^'"]*\*\s*(?:as\s+([\w$]+))?/.exec(statement);
  const byDefault = /^import\s+(?:type\s+)?([\w$]+)\s*(?:,|=|from\b)/.exec(statement)?.[1];
  return [
    ...(byDefault ? [{ module, path: ['default'], as: byDefault }] : []),
    ...(star ? [{ module, path: [], as: star[1] ?? '*', isExport }] : []),
    ...named,
  ];
}

/**
 * Finds a module's file. Tries a relative path, the `paths` of the nearest tsconfig, the project's own packages, and
 * common aliases.
 */
export function resolveModule(module: string, from: string, project: ProjectLayout): ModuleFiles {
  const fileAt = (...bases: string[]) => firstExisting(bases.flatMap(candidateFiles), project);
  if (module.startsWith('.')) return fileAt(resolveFrom(from, module)) ?? 'unknown';
  const mapped = fileAt(...mappedPaths(module, from, project));
  if (mapped) return mapped;
  const own = packageFor(module, packagesOf(project, 'package.json', /"name"\s*:\s*"([^"]+)"/));
  if (own) return fileAt(...['src', 'lib', '.'].map((root) => posix.join(own.folder, root, own.rest))) ?? 'unknown';
  if (!/^([@~]\/|[#$/])/.test(module)) return 'outside';
  const rest = module.replace(/^[@~#$]?\/?/, '');
  const roots = foldersAbove(from).flatMap((folder) => [posix.join(folder, 'src'), folder]);
  return fileAt(...roots.map((root) => posix.join(root, rest))) ?? 'unknown';
}

/** Lists the files that an import path may refer to. TypeScript sources may be imported by the name of their output. */
function candidateFiles(path: string): string[] {
  const stem = path.replace(/\.[cm]?jsx?$|\/$/, '');
  return [path, ...[stem, posix.join(path, 'index')].flatMap((base) => EXTENSIONS.map((ending) => base + ending))];
}

/**
 * Maps an import through `baseUrl`, `paths` and `extends` in the nearest tsconfig or jsconfig. These files allow
 * comments and trailing commas, so the settings are found with regular expressions.
 */
function mappedPaths(module: string, from: string, project: ProjectLayout): string[] {
  let config = foldersAbove(from)
    .flatMap((folder) => [posix.join(folder, 'tsconfig.json'), posix.join(folder, 'jsconfig.json')])
    .find((path) => project.has(path));
  const paths: string[] = [];
  for (let depth = 0; config && depth < MAX_EXTENDED_CONFIGS; depth++) {
    const text = project.read(config)?.replace(/^[ \t]*\/[/*].*/gm, '') ?? '';
    const baseUrl = /"baseUrl"\s*:\s*"([^"]*)"/.exec(text)?.[1];
    const base = resolveFrom(config, baseUrl ?? '.');
    const table = /"paths"\s*:\s*\{([^}]*)\}/.exec(text)?.[1] ?? '';
    for (const [, prefix = '', star, targets = ''] of table.matchAll(/"([^"*]*)(\*?)"\s*:\s*\[([^\]]*)\]/g)) {
      if (star ? !module.startsWith(prefix) : module !== prefix) continue;
      for (const [, target = ''] of targets.matchAll(/"([^"]*)"/g)) {
        paths.push(posix.join(base, target.split('*').join(module.slice(prefix.length))));
      }
    }
    if (baseUrl !== undefined) paths.push(posix.join(base, module));
    const extended = /"extends"\s*:\s*"(\.[^"]*?)(?:\.json)?"/.exec(text)?.[1];
    config = extended && resolveFrom(config, `${extended}.json`);
  }
  return paths;
}
