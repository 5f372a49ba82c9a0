import type { SyntaxNode } from '../../base/index.ts';
import { nearest } from './imports.ts';
import type { Declared, Import, Language, ModuleFiles, ProjectLayout } from './language.ts';
import { binds, declares, pick, select } from './rules.ts';

const REQUIRE = /^(?:local\s+)?(\w+)\s*=\s*require\s*\(?\s*['"]([^'"]+)['"]\s*\)?((?:\.\w+)*)$/;
const MAX_REQUIRE_LENGTH = 300;

const isRequire = (node: SyntaxNode): boolean =>
  node.endIndex - node.startIndex < MAX_REQUIRE_LENGTH && REQUIRE.test(node.text);

/** Reads an assignment. Without `local`, it only declares something if its value is a function or a table. */
function assignment(node: SyntaxNode | undefined, isLocal: boolean): Declared[] {
  if (!node || isRequire(node)) return [];
  const values = select(node, ':expression_list/value');
  return select(node, ':variable_list/name').flatMap((name, at): Declared[] => {
    const value = values[at];
    if (name.type === 'bracket_index_expression') return [];
    if (value?.type === 'function_definition') return [{ kind: 'function', name, body: pick(value, 'body') }];
    if (name.type !== 'identifier') return [];
    const body = value?.type === 'table_constructor' ? value : undefined;
    return isLocal || body ? [{ kind: 'variable', name, value, body, isMinor: !body }] : [];
  });
}

/** Reads a `require` or a top-level `return`. A module is the value that its file returns. */
function readImports(statement: string): Import[] {
  const returned = /^return\s+(\w+)/.exec(statement)?.[1];
  if (returned) return [{ path: [returned], as: 'default', isExport: true }];
  const [, as, module, members = ''] = REQUIRE.exec(statement) ?? [];
  return as ? [{ module, path: ['default', ...members.split('.').slice(1)], as }] : [];
}

function resolve(module: string, from: string, project: ProjectLayout): ModuleFiles {
  const path = module.replaceAll('.', '/');
  return nearest([...project.endingWith(`${path}.lua`), ...project.endingWith(`${path}/init.lua`)], from) ?? 'outside';
}

export const lua: Language = {
  name: 'lua',
  family: 'lua',
  extensions: 'lua',
  grammar: 'lua',
  syntax: {
    declarations: {
      function_declaration: declares('function'),
      variable_declaration: (node) => [
        ...assignment(pick(node, ':assignment_statement'), true),
        ...binds('local', ':variable_list')(node),
      ],
      assignment_statement: (node) => assignment(node, false),
      field: (node) =>
        pick(node, 'value')?.type === 'function_definition' ? declares('function', { body: 'value/body' })(node) : [],
      parameters: binds('parameter', 'name'),
      for_generic_clause: binds('local', ':variable_list'),
      for_numeric_clause: binds('local', 'name'),
    },
    scopes: 'block function_definition for_statement',
    containers: 'table_constructor',
    prose: 'comment string',
    keys: { field: 'name' },
    imports: {
      assignment_statement: (node) => (isRequire(node) ? node : undefined),
      chunk: (node) => select(node, ':return_statement').find((last) => /^return\s+\w+;?$/.test(last.text)),
    },
    leadInStart: (lines, line) => (/^\s*--/.test(lines[line - 1] ?? '') ? line : undefined),
  },
  names: {
    reach: 'project',
    accessors: '. :',
    self: 'self',
    openTypes: true,
    bareCalls: true,
    definitionHint: /\bfunction\s|^[\w.]*$/,
    isPrivate: (head) => /\blocal\b/.test(head),
  },
  modules: { readImports, resolve },
};
