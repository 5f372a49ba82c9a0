import type { SyntaxNode } from '../../base/index.ts';
import type { DeclarationRule, Declared, Import, Language } from './language.ts';
import { declares, forTypes, pick, select, wholeNode } from './rules.ts';

const typeDeclaration =
  (kind: Declared['kind']): DeclarationRule =>
  (node) => [
    ...declares(kind, { bases: ':base_list/*' })(node),
    ...select(node, ':parameter_list/:parameter').flatMap((parameter) =>
      declares('field', { type: 'type' })(parameter).map((field) => ({ ...field, extent: parameter })),
    ),
  ];

function variables(node: SyntaxNode): Declared[] {
  const type = pick(node, 'type');
  return select(node, ':variable_declarator').flatMap((declarator): Declared[] => {
    const [name, value] = select(declarator, '*');
    return name ? [{ kind: 'variable', name, type, value, isMinor: true }] : [];
  });
}

function readImports(statement: string): Import[] {
  const [, isStatic, alias, dotted] =
    /using\s+(static\s+)?(?:(\w+)\s*=\s*)?(?:global::)?([\w.]+)/.exec(statement) ?? [];
  if (!dotted) return [];
  const names = dotted.split('.');
  const path = isStatic || alias ? names.splice(-1) : [];
  return [{ module: names.join('.'), path, as: alias ?? '*' }];
}

export const csharp: Language = {
  name: 'csharp',
  family: 'csharp',
  extensions: 'cs',
  grammar: 'c-sharp',
  checksEdits: true,
  syntax: {
    declarations: {
      ...forTypes('class_declaration record_declaration', typeDeclaration('class')),
      ...forTypes('method_declaration local_function_statement', declares('function', { type: 'returns type' })),
      ...forTypes('declaration_pattern declaration_expression catch_declaration', declares('local', { type: 'type' })),
      struct_declaration: typeDeclaration('struct'),
      interface_declaration: typeDeclaration('interface'),
      enum_declaration: declares('enum'),
      delegate_declaration: declares('type'),
      constructor_declaration: declares('constructor'),
      property_declaration: declares('property', { type: 'type' }),
      enum_member_declaration: declares('field'),
      variable_declaration: variables,
      parameter: declares('parameter', { type: 'type' }),
      type_parameter: declares('parameter'),
      implicit_parameter: declares('parameter', { name: '.' }),
      foreach_statement: declares('local', { name: 'left', type: 'type' }),
    },
    scopes: 'block lambda_expression for_statement foreach_statement catch_clause using_statement',
    prose:
      'comment string_literal verbatim_string_literal raw_string_literal string_content character_literal preproc_arg',
    keys: { argument: 'name', initializer_expression: ':assignment_expression/left' },
    imports: { using_directive: wholeNode },
  },
  identifier: /[\w\u00c0-\uffff]+/g,
  names: {
    reach: 'package',
    accessors: '.',
    self: 'this',
    base: 'base',
    implicitSelf: true,
    implicitValues: /^(value|field)$/,
    openTypes: true,
    overloads: true,
    wrappers: 'Task ValueTask Nullable',
    definitionHint: /^(?!\s+$)[^=]*[\w>\]?)]\s+$/,
    isExtension: (parameters) => /^\(\s*this\s/.test(parameters),
  },
  modules: { readImports, packagePattern: /^[ \t]*namespace\s+([\w.]+)/gm, seesOuterPackages: true },
};
