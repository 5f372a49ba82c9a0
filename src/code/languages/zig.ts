import { childrenOf, type SyntaxNode } from '../../base/index.ts';
import { firstExisting, resolveFrom } from './imports.ts';
import type { Declared, Import, Language } from './language.ts';
import { binds, declares, pick } from './rules.ts';

const IMPORT = /^(?:pub\s+)?const\s+(\w+)\s*=\s*@import\("([^"]+)"\)((?:\.\w+)*);/;
/** Matches `const Parser = lib.Parser;`, which imports one name from a module that is already imported. */
const ALIAS = /^(?:pub\s+)?const\s+(\w+)\s*=\s*((?:\w+\.)+\1);/;
const MAX_IMPORT_LENGTH = 300;
const KINDS: Record<string, Declared['kind']> = {
  struct_declaration: 'struct',
  union_declaration: 'struct',
  opaque_declaration: 'struct',
  enum_declaration: 'enum',
  error_set_declaration: 'enum',
};

const isImport = (node: SyntaxNode): boolean =>
  node.endIndex - node.startIndex < MAX_IMPORT_LENGTH && [IMPORT, ALIAS].some((pattern) => pattern.test(node.text));

/**
 * Reads a variable or a type, which is a constant whose value is a struct, union or enum. Skips assignments, which have
 * the same node type.
 */
function variable(node: SyntaxNode): Declared[] {
  const [name, ...rest] = childrenOf(node);
  if (!name || name.startIndex === node.startIndex || isImport(node)) return [];
  const value = rest.at(-1);
  const kind = KINDS[value?.type ?? ''];
  return [
    kind ? { kind, name, body: value } : { kind: 'variable', name, type: pick(node, 'type'), value, isMinor: true },
  ];
}

function readImports(statement: string): Import[] {
  const [, name, dotted] = ALIAS.exec(statement) ?? [];
  if (name && dotted) return [{ path: dotted.split('.'), as: name }];
  const [, as, module, members = ''] = IMPORT.exec(statement) ?? [];
  return as ? [{ module, path: members.split('.').slice(1), as }] : [];
}

export const zig: Language = {
  name: 'zig',
  family: 'zig',
  extensions: 'zig',
  grammar: 'zig',
  identifier: /@?\w+/g,
  syntax: {
    declarations: {
      function_declaration: declares('function', { type: 'type/ok type' }),
      variable_declaration: variable,
      container_field: declares('field', { type: 'type' }),
      parameter: declares('parameter', { type: 'type' }),
      payload: binds('local', ':identifier'),
    },
    scopes: 'block for_statement while_statement if_statement switch_case',
    containers: 'struct_declaration union_declaration enum_declaration',
    prose: 'comment string multiline_string character',
    imports: { variable_declaration: (node) => (isImport(node) ? node : undefined) },
  },
  names: { reach: 'file', accessors: '.', self: '@This', implicitSelf: true, filesAreTypes: true },
  modules: {
    readImports,
    resolve(module, from, project) {
      if (module.endsWith('.zig')) return firstExisting([resolveFrom(from, module)], project) ?? 'unknown';
      // Any other module is unknown, because the build script defines it and Docket does not run that script.
      return /^(std|builtin)$/.test(module) ? 'outside' : 'unknown';
    },
    reexportsImports: true,
  },
};
