import { posix } from 'node:path';
import type { SyntaxNode } from '../../base/index.ts';
import { packageFor, packagesOf } from './imports.ts';
import type { Declared, Import, Language, ModuleFiles, ProjectLayout } from './language.ts';
import { binds, declares, declaresEach, forTypes, pick, select, wholeNode } from './rules.ts';

const signature = { type: 'result/:parameter_declaration/type result' };

function method(node: SyntaxNode): Declared[] {
  const [receiver] = pick(node, 'receiver')?.descendantsOfType('type_identifier') ?? [];
  return declares(
    'method',
    signature,
  )(node).map((declared) => ({ ...declared, qualifiers: receiver ? [receiver] : [] }));
}

/** Reads a type declaration. Embedded fields and interfaces count as bases, because their members are promoted. */
function typeSpec(node: SyntaxNode): Declared[] {
  const [name, type] = [pick(node, 'name'), pick(node, 'type')];
  if (!name) return [];
  if (type?.type === 'interface_type') return [{ kind: 'interface', name, bases: select(type, ':type_elem') }];
  if (type?.type !== 'struct_type') return [{ kind: 'type', name, type }];
  const embedded = select(type, '*/:field_declaration').filter((field) => !pick(field, 'name'));
  return [{ kind: 'struct', name, bases: embedded.flatMap((field) => select(field, 'type')) }];
}

function shortDeclaration(node: SyntaxNode): Declared[] {
  const values = select(node, 'right/*');
  return select(node, 'left/:identifier').map((name, at) => ({ kind: 'local', name, value: values[at] }));
}

function readImports(statement: string): Import[] {
  const [, alias, module = ''] = /^(\S+\s)?\s*["`](.*)["`]/.exec(statement) ?? [];
  const name = posix.basename(module.replace(/[/.]v\d+$/, '')).replace(/^go-|[-.]go$/, '');
  return [{ module, path: [], as: alias?.trim().replace('.', '*') ?? name }];
}

function resolve(module: string, _from: string, project: ProjectLayout): ModuleFiles {
  const packages = packagesOf(project, 'go.mod', /^module\s+"?([^\s"]+)/m);
  const own = packageFor(module, packages);
  // Without a go.mod in scope, use the longest suffix of the import path that is a folder in the project.
  const tails = packages.length > 0 ? [] : [...module.matchAll(/\//g)].map(({ index }) => module.slice(index + 1));
  const files = (own ? [posix.join(own.folder, own.rest)] : tails)
    .map((folder) => project.filesIn(folder).filter((path) => path.endsWith('.go')))
    .find((paths) => paths.length > 0);
  return files ?? (own ? 'unknown' : 'outside');
}

export const go: Language = {
  name: 'go',
  family: 'go',
  extensions: 'go',
  grammar: 'go',
  checksEdits: true,
  syntax: {
    declarations: {
      function_declaration: declares('function', signature),
      method_declaration: method,
      method_elem: declares('method', { ...signature, isMinor: true }),
      type_spec: typeSpec,
      type_alias: declares('type', { type: 'type', isMinor: true }),
      field_declaration: declaresEach('field', { type: 'type' }),
      ...forTypes('const_spec var_spec', declaresEach('variable', { type: 'type', value: 'value/*', isMinor: true })),
      parameter_declaration: declaresEach('parameter', { type: 'type' }),
      ...forTypes('variadic_parameter_declaration type_parameter_declaration', declaresEach('parameter')),
      short_var_declaration: shortDeclaration,
      ...forTypes('range_clause receive_statement', binds('local', 'left')),
      type_switch_statement: binds('local', 'alias'),
    },
    scopes: `block func_literal function_type method_elem if_statement for_statement expression_switch_statement
      type_switch_statement expression_case type_case communication_case`,
    prose: 'comment interpreted_string_literal raw_string_literal rune_literal package_clause',
    keys: { keyed_element: 'key/:identifier' },
    imports: { import_spec: wholeNode },
  },
  names: { reach: 'folder', accessors: '.', openTypes: true, structuralInterfaces: true, keysMayBeNames: true },
  modules: { readImports, resolve },
};
