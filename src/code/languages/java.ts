import type { SyntaxNode } from '../../base/index.ts';
import { dottedImport } from './imports.ts';
import type { DeclarationRule, Declared, Language } from './language.ts';
import { binds, declares, forTypes, pick, select, wholeNode } from './rules.ts';

const typeDeclaration =
  (kind: Declared['kind']): DeclarationRule =>
  (node) => {
    const bases = [...select(node, 'superclass/*'), ...select(node, 'interfaces/*/* :extends_interfaces/*/*')];
    const components = select(node, 'parameters/:formal_parameter').flatMap((component) =>
      declares('field', { type: 'type' })(component).map((field) => ({ ...field, extent: component })),
    );
    return [...declares(kind)(node).map((declared) => ({ ...declared, bases })), ...components];
  };

function variables(node: SyntaxNode): Declared[] {
  const type = pick(node, 'type');
  return select(node, 'declarator').flatMap((declarator): Declared[] => {
    const name = pick(declarator, 'name');
    return name ? [{ kind: 'variable', name, type, value: pick(declarator, 'value'), isMinor: true }] : [];
  });
}

export const java: Language = {
  name: 'java',
  family: 'jvm',
  extensions: 'java',
  grammar: 'java',
  checksEdits: true,
  syntax: {
    declarations: {
      ...forTypes('class_declaration record_declaration', typeDeclaration('class')),
      ...forTypes('interface_declaration annotation_type_declaration', typeDeclaration('interface')),
      ...forTypes('field_declaration constant_declaration local_variable_declaration', variables),
      ...forTypes(
        'enhanced_for_statement resource',
        declares('local', { type: 'type', value: ':object_creation_expression' }),
      ),
      enum_declaration: typeDeclaration('enum'),
      method_declaration: declares('method', { type: 'type' }),
      annotation_type_element_declaration: declares('method', { type: 'type', isMinor: true }),
      constructor_declaration: declares('constructor'),
      enum_constant: declares('field'),
      formal_parameter: declares('parameter', { type: 'type' }),
      spread_parameter: declares('parameter', { name: ':variable_declarator/name' }),
      catch_formal_parameter: declares('parameter', { type: ':catch_type' }),
      type_parameter: declares('parameter', { name: ':type_identifier', type: ':type_bound/*' }),
      lambda_expression: (node) =>
        pick(node, 'parameters')?.type === 'formal_parameters' ? [] : binds('parameter', 'parameters')(node),
      instanceof_expression: declares('local', { type: 'right' }),
    },
    scopes: 'block lambda_expression for_statement enhanced_for_statement catch_clause try_with_resources_statement',
    containers: 'class_body',
    prose: 'line_comment block_comment string_literal character_literal package_declaration',
    keys: { element_value_pair: 'key' },
    imports: { import_declaration: wholeNode },
  },
  names: {
    reach: 'package',
    accessors: '. ::',
    self: 'this',
    base: 'super',
    implicitSelf: true,
    overloads: true,
    separateFunctions: true,
  },
  modules: {
    readImports: (statement) => [dottedImport(statement.replace(/^import\s+(static\s+)?|;/g, ''))],
    packagePattern: /^package\s+([\w.]+)/gm,
    packagesAreFolders: true,
  },
};
