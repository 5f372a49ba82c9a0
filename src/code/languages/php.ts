import type { SyntaxNode } from '../../base/index.ts';
import { renamedItems } from './imports.ts';
import type { DeclarationRule, Declared, Import, Language } from './language.ts';
import { declares, forTypes, pick, select, wholeNode } from './rules.ts';

const typeDeclaration =
  (kind: Declared['kind']): DeclarationRule =>
  (node) => {
    const lists = ['body/:use_declaration/*', ':base_clause/*', ':class_interface_clause/*'];
    const bases = lists.flatMap((list) => select(node, list));
    return declares(kind)(node).map((declared) => ({ ...declared, bases }));
  };

/** Reads a property declaration. It is written `$name` but used as `->name`, so the name omits the dollar sign. */
const properties = (node: SyntaxNode): Declared[] =>
  select(node, ':property_element/name/*').map((name) => ({ kind: 'field', name, type: pick(node, 'type') }));

const parameter = declares('parameter', { type: 'type' });

const promotedParameter = (node: SyntaxNode): Declared[] => [
  ...parameter(node),
  ...declares('field', { name: 'name/*', type: 'type' })(node).map((field) => ({ ...field, isOnSelf: true })),
];

function readImports(statement: string): Import[] {
  const [, prefix = '', list = ''] = /^use\s+(?:function\s+|const\s+)?(?:([^{]*)\{)?([^};]*)/.exec(statement) ?? [];
  return renamedItems(list).map(({ name, as }) => {
    const names = (prefix + name).match(/[^\\\s]+/g) ?? [];
    const path = names.splice(-1);
    return { module: names.join('.'), path, as: as === name ? path.join() : as };
  });
}

export const php: Language = {
  name: 'php',
  family: 'php',
  extensions: 'php',
  grammar: 'php',
  checksEdits: true,
  syntax: {
    declarations: {
      ...forTypes('class_declaration trait_declaration', typeDeclaration('class')),
      interface_declaration: typeDeclaration('interface'),
      enum_declaration: typeDeclaration('enum'),
      function_definition: declares('function', { type: 'return_type' }),
      method_declaration: (node) =>
        declares(pick(node, 'name')?.text === '__construct' ? 'constructor' : 'method', { type: 'return_type' })(node),
      const_element: declares('variable', { name: ':name', isMinor: true }),
      enum_case: declares('field'),
      property_declaration: properties,
      simple_parameter: parameter,
      property_promotion_parameter: promotedParameter,
      catch_clause: declares('local', { type: 'type' }),
      assignment_expression: (node) =>
        pick(node, 'left')?.type === 'variable_name' ? declares('local', { name: 'left', value: 'right' })(node) : [],
    },
    scopes: 'anonymous_function arrow_function',
    containers: 'anonymous_class',
    prose: 'comment string_content nowdoc_body text',
    keys: { argument: 'name' },
    imports: { namespace_use_declaration: wholeNode },
  },
  names: {
    reach: 'package',
    accessors: '-> :: \\',
    self: '$this self static',
    base: 'parent',
    hasRootScope: true,
    separateFunctions: true,
    definitionHint: /\b(class|interface|trait|enum|function|const)\s+&?$/,
  },
  modules: { readImports, packagePattern: /^(?:<\?php\s+)?namespace\s+([\w\\]+)/gm },
};
