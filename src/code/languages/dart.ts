import { posix } from 'node:path';
import { childrenOf, type SyntaxNode } from '../../base/index.ts';
import { firstExisting, packageFor, packagesOf, resolveFrom } from './imports.ts';
import type { Declared, Import, Language, ModuleFiles, ProjectLayout, Span } from './language.ts';
import { declares, forTypes, pick, select, wholeNode } from './rules.ts';

const SIGNATURE = /^(function|getter|setter|(\w+_)?constructor)_signature$/;

/** Finds a declaration's type. The grammar has no node for it, so it spans from the first type name to the name. */
function typeBefore(node: SyntaxNode, name: Span): Span | undefined {
  const first = pick(node, ':type_identifier');
  return first && first.startIndex < name.startIndex
    ? { startIndex: first.startIndex, endIndex: name.startIndex }
    : undefined;
}

/** Reads a function. Its body is a sibling of its signature, and no node contains just those two. */
function callable(node: SyntaxNode): Declared[] {
  const signature = [node, ...childrenOf(node)].find(({ type }) => SIGNATURE.test(type));
  const name = select(signature, ':identifier').at(-1);
  if (!signature || !name) return [];
  const next = node.type === 'lambda_expression' ? pick(node, 'body') : node.nextNamedSibling;
  const body = next?.type === 'function_body' ? next : undefined;
  const extent = { startIndex: node.startIndex, endIndex: (body ?? node).endIndex };
  const kind = signature.type.includes('constructor') ? 'constructor' : 'function';
  return [{ kind, name, extent, body, type: typeBefore(signature, name) }];
}

/**
 * Reads a function only at the top level. A nested signature is handled by the node around it, and finding a sibling is
 * slow deep in the tree.
 */
const topLevelCallable = (node: SyntaxNode): Declared[] =>
  node.tree.rootNode.firstNamedChildForIndex(node.startIndex)?.id === node.id ? callable(node) : [];

function variable(node: SyntaxNode, typed = node): Declared[] {
  const name = pick(node, 'name :identifier');
  const first = childrenOf(node).find(({ startIndex }) => name && startIndex > name.startIndex);
  const value = first && { startIndex: first.startIndex, endIndex: node.endIndex };
  return name ? [{ kind: 'variable', name, type: typeBefore(typed, name), value, isMinor: true }] : [];
}

const member = (node: SyntaxNode): Declared[] => [
  ...callable(node),
  ...select(node, '*/:initialized_identifier */:static_final_declaration').flatMap((field) => variable(field, node)),
];

function typeDeclaration(node: SyntaxNode): Declared[] {
  const lists = ['superclass', 'superclass/:mixins', 'interfaces'];
  const bases = lists.flatMap((list) => select(node, `${list}/:type_identifier`));
  return declares('class', { name: 'name :identifier', body: 'body :class_body' })(node).map((declared) => ({
    ...declared,
    bases,
  }));
}

/**
 * Reads an import, export or part directive. A library's parts see each other's names, so `part` imports everything.
 */
function readImports(statement: string): Import[] {
  const [, keyword, module, rest = ''] = /(import|export|part)\b[^'"]*['"]([^'"]*)['"]([\s\S]*)/.exec(statement) ?? [];
  if (module === undefined) return [];
  const prefix = /\bas\s+(\w+)/.exec(rest)?.[1];
  const shown = prefix ? undefined : /\bshow\s+([^;]*)/.exec(rest)?.[1]?.match(/[\w$]+/g);
  const imports = shown?.map((name) => ({ module, path: [name], as: name })) ?? [
    { module, path: [], as: prefix ?? '*' },
  ];
  if (keyword === 'import') return imports;
  const exports = imports.map((imported) => ({ ...imported, isExport: true }));
  return keyword === 'part' ? [...imports, ...exports] : exports;
}

function resolve(module: string, from: string, project: ProjectLayout): ModuleFiles {
  if (!module.includes(':')) return firstExisting([resolveFrom(from, module)], project) ?? 'unknown';
  const own = packageFor(module.replace(/^package:/, ''), packagesOf(project, 'pubspec.yaml', /^name:\s*(\w+)/m));
  return own ? (firstExisting([posix.join(own.folder, 'lib', own.rest)], project) ?? 'unknown') : 'outside';
}

export const dart: Language = {
  name: 'dart',
  family: 'dart',
  extensions: 'dart',
  grammar: 'dart',
  identifier: /[\w\u00c0-\uffff][\w$\u00c0-\uffff]*/g,
  syntax: {
    declarations: {
      ...forTypes('class_definition mixin_declaration', typeDeclaration),
      ...forTypes('method_signature lambda_expression', callable),
      ...forTypes('function_signature getter_signature setter_signature', topLevelCallable),
      ...forTypes('initialized_variable_definition static_final_declaration initialized_identifier', variable),
      declaration: member,
      enum_declaration: declares('enum'),
      enum_constant: declares('field'),
      extension_declaration: declares('extension', { name: 'class' }),
      type_alias: declares('type', { name: ':type_identifier' }),
      formal_parameter: (node) => variable(node).map((declared) => ({ ...declared, kind: 'parameter' })),
      type_parameter: declares('parameter', { name: ':type_identifier' }),
      for_loop_parts: declares('local', { type: ':type_identifier' }),
    },
    scopes: 'block function_expression for_statement',
    prose: 'comment documentation_comment string_literal',
    interpolations: 'template_substitution',
    keys: { label: ':identifier' },
    imports: forTypes('import_or_export part_directive part_of_directive', wholeNode),
  },
  names: {
    reach: 'file',
    accessors: '. ..',
    self: 'this',
    base: 'super',
    implicitSelf: true,
    openTypes: true,
    constructsByCall: true,
    wrappers: 'Future FutureOr',
  },
  modules: { readImports, resolve },
};
