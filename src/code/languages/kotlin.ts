import { childrenOf, type SyntaxNode } from '../../base/index.ts';
import { dottedImport } from './imports.ts';
import type { Declared, Import, Language } from './language.ts';
import { declares, forTypes, pick, select, wholeNode } from './rules.ts';

const TYPE = /^(user_type|nullable_type|function_type)$/;
const TYPE_SELECTOR = ':user_type :nullable_type :function_type';

/**
 * Splits a declaration's children at its name, because the grammar has no fields. A type before the name is an
 * extension's receiver, and a type after it is the result.
 */
function aroundName(node: SyntaxNode, nameType: string) {
  const children = childrenOf(node);
  const at = children.findIndex(({ type }) => type === nameType);
  const receiver = children.slice(0, Math.max(at, 0)).find(({ type }) => TYPE.test(type));
  const qualifiers = select(receiver, ':type_identifier :user_type/:type_identifier');
  return { name: children[at], qualifiers, after: children.slice(at + 1) };
}

function functionDeclaration(node: SyntaxNode): Declared[] {
  const { name, qualifiers, after } = aroundName(node, 'simple_identifier');
  const body = after.find(({ type }) => type === 'function_body');
  const type = after.find((child) => TYPE.test(child.type));
  const value = type || body?.firstChild?.type !== '=' ? undefined : pick(body, '*');
  return name ? [{ kind: 'function', name, qualifiers, body, type, value }] : [];
}

function property(node: SyntaxNode): Declared[] {
  const { name: variable, qualifiers, after } = aroundName(node, 'variable_declaration');
  const name = pick(variable, ':simple_identifier');
  const type = pick(variable, TYPE_SELECTOR);
  return name ? [{ kind: 'variable', name, qualifiers, type, value: after[0], isMinor: true }] : [];
}

function typeDeclaration(node: SyntaxNode): Declared[] {
  const keyword = node.children.find((child) => child?.type === 'interface' || child?.type === 'enum')?.type;
  const kind = keyword === 'interface' || keyword === 'enum' ? keyword : 'class';
  return declares(kind, {
    name: ':type_identifier',
    body: ':class_body :enum_class_body',
    bases: ':delegation_specifier',
  })(node);
}

function secondaryConstructor(node: SyntaxNode): Declared[] {
  const name = node.children.find((child) => child?.type === 'constructor');
  return name ? [{ kind: 'constructor', name, body: pick(node, ':statements') }] : [];
}

function readImports(statement: string): Import[] {
  const [, dotted, alias] = /^import\s+([^\s;]+)(?:\s+as\s+(\w+))?/.exec(statement) ?? [];
  return dotted ? [dottedImport(dotted.replace('.Companion.', '.'), alias)] : [];
}

const named = { name: ':simple_identifier', type: TYPE_SELECTOR };

export const kotlin: Language = {
  name: 'kotlin',
  family: 'jvm',
  extensions: 'kt kts',
  grammar: 'kotlin',
  identifier: /`[^`\n]+`|[\w\u00c0-\uffff]+/g,
  syntax: {
    declarations: {
      ...forTypes('class_declaration object_declaration', typeDeclaration),
      function_declaration: functionDeclaration,
      secondary_constructor: secondaryConstructor,
      property_declaration: property,
      type_alias: declares('type', { ...named, name: ':type_identifier' }),
      enum_entry: declares('field', named),
      class_parameter: (node) => declares(pick(node, ':binding_pattern_kind') ? 'field' : 'parameter', named)(node),
      ...forTypes('parameter catch_block', declares('parameter', named)),
      variable_declaration: declares('local', named),
      type_parameter: declares('parameter', { ...named, name: ':type_identifier' }),
    },
    scopes:
      'lambda_literal anonymous_function anonymous_initializer control_structure_body for_statement catch_block getter setter',
    containers: 'object_literal',
    prose: 'line_comment multiline_comment string_literal character_literal package_header',
    interpolations: 'interpolated_expression interpolated_identifier',
    imports: { import_header: wholeNode },
  },
  names: {
    reach: 'package',
    accessors: '. ::',
    self: 'this',
    base: 'super',
    implicitSelf: true,
    hiddenReceivers: true,
    implicitValues: /^(it|field)$/,
    openTypes: true,
    importsExtensions: true,
    overloads: true,
    constructsByCall: true,
    labelsArguments: true,
    passThrough: 'apply also Companion',
    definitionHint: /\b(class|interface|object|fun|va[lr]|typealias)\s[^=(]*$/,
    isPrivate: (head) => /\bprivate\b/.test(head),
  },
  modules: { readImports, packagePattern: /^package\s+([\w.]+)/gm },
};
