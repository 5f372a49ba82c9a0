import { posix } from 'node:path';
import { childrenOf, type SyntaxNode } from '../../base/index.ts';
import { firstExisting, nearest, renamedItems, resolveFrom } from './imports.ts';
import type { Declared, Import, Language, ModuleFiles, ProjectLayout } from './language.ts';
import { binds, declares, forTypes, joinLineComments, namesInPattern, pick, wholeNode } from './rules.ts';

function assignment(node: SyntaxNode): Declared[] {
  const left = pick(node, 'left');
  const parts = { type: pick(node, 'type'), value: pick(node, 'right'), isMinor: true };
  if (left?.type === 'identifier') return [{ kind: 'variable', name: left, ...parts }];
  const name = pick(left, 'attribute');
  if (name) return pick(left, 'object')?.text === 'self' ? [{ kind: 'field', name, ...parts, isOnSelf: true }] : [];
  return namesInPattern(left).map((name) => ({ kind: 'variable', name, isMinor: true }));
}

const parameters = (node: SyntaxNode): Declared[] =>
  childrenOf(node).flatMap((parameter): Declared[] => {
    const name =
      parameter.type === 'identifier' ? parameter : namesInPattern(parameter.firstNamedChild ?? undefined)[0];
    return name ? [{ kind: 'parameter', name, type: pick(parameter, 'type') }] : [];
  });

function readImports(statement: string): Import[] {
  const [, module, list = ''] =
    /^(?:from\s*([\w.\u00c0-\uffff]+)\s*)?\bimport\b([\s\S]*)/.exec(statement.replace(/[()\\]/g, ' ')) ?? [];
  return renamedItems(list).map(({ name, as }) => {
    if (module) return { module, path: name === '*' ? [] : [name], as };
    // `import a.b` binds `a`.
    const [top = name] = name.split('.');
    return as === name ? { module: top, path: [], as: top } : { module: name, path: [], as };
  });
}

const filesOf = (base: string): string[] => [posix.join(base, '__init__.py'), `${base}.py`, `${base}.pyi`];

/**
 * Finds the module at a path. A folder without `__init__.py` is a package too, and is represented by the path of that
 * missing file.
 */
function moduleAt(base: string, project: ProjectLayout): string[] | undefined {
  const isPackage = () => project.filesIn(base).some((path) => path.endsWith('.py'));
  return firstExisting(filesOf(base), project) ?? (isPackage() ? filesOf(base).slice(0, 1) : undefined);
}

function resolve(module: string, from: string, project: ProjectLayout): ModuleFiles {
  const dots = /^\.*/.exec(module)?.[0].length ?? 0;
  const path = module.slice(dots).replaceAll('.', '/');
  if (dots > 0)
    return moduleAt(resolveFrom(from, '../'.repeat(dots - 1) + path).replace(/\/$/, ''), project) ?? 'unknown';
  // An absolute import starts at a folder that is not itself inside a package.
  const rooted = filesOf(path).flatMap((suffix) =>
    project
      .endingWith(suffix)
      .filter((file) => file === suffix || !project.has(`${file.slice(0, -suffix.length)}__init__.py`)),
  );
  return nearest(rooted, from) ?? moduleAt(path, project) ?? moduleAt(`src/${path}`, project) ?? 'outside';
}

export const python: Language = {
  name: 'python',
  family: 'python',
  extensions: 'py pyi pyw',
  grammar: 'python',
  checksEdits: true,
  syntax: {
    prepare: (text) => joinLineComments(text, '#'),
    declarations: {
      function_definition: (node) =>
        declares(pick(node, 'name')?.text === '__init__' ? 'constructor' : 'function', { type: 'return_type' })(node),
      class_definition: (node) =>
        declares('class')(node).map((declared) => ({
          ...declared,
          bases: childrenOf(pick(node, 'superclasses')).filter(({ type }) => type !== 'keyword_argument'),
        })),
      type_alias_statement: declares('type', {
        name: 'left/:identifier left/*/:identifier',
        type: 'right',
        isMinor: true,
      }),
      assignment,
      ...forTypes('parameters lambda_parameters', parameters),
      ...forTypes('for_statement for_in_clause', binds('local', 'left')),
      as_pattern: binds('local', 'alias/*', { value: '*' }),
      named_expression: binds('local', 'name', { value: 'value' }),
    },
    scopes: 'lambda list_comprehension set_comprehension dictionary_comprehension generator_expression',
    prose: 'comment string_content',
    keys: { keyword_argument: 'name' },
    imports: forTypes('import_statement import_from_statement', wholeNode),
    quotesTypes: true,
  },
  names: {
    reach: 'file',
    accessors: '.',
    self: 'self cls Self',
    base: 'super',
    runsClassBodies: true,
    hoistsLocals: true,
    constructsByCall: true,
    wrappers: 'Optional Type type ClassVar Final Annotated Awaitable',
  },
  modules: {
    readImports,
    resolve,
    submodule: (name, path, project) =>
      path.endsWith('__init__.py') ? moduleAt(resolveFrom(path, name), project)?.[0] : undefined,
    reexportsImports: true,
  },
};
