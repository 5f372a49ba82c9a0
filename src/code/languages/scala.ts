import { dottedImport, renamedItems } from './imports.ts';
import type { Import, Language } from './language.ts';
import { binds, declares, forTypes, wholeNode } from './rules.ts';

function readImports(statement: string): Import[] {
  const clauses = statement.replace(/^import\s+/, '').matchAll(/([^\s,{}]+)\.\{([^}]*)\}|[^\s,{}][^,{}]*/g);
  return [...clauses].flatMap(([clause, prefix, list]) =>
    renamedItems(list ?? clause, /\s*=>\s*|\s+as\s+/).map(({ name, as }) =>
      dottedImport(prefix ? `${prefix}.${name}` : name, as === name ? undefined : as),
    ),
  );
}

const template = { bases: 'extend/type' };
const typed = { type: 'type', value: 'value' };

export const scala: Language = {
  name: 'scala',
  family: 'jvm',
  extensions: 'scala sc sbt',
  grammar: 'scala',
  syntax: {
    declarations: {
      ...forTypes('class_definition object_definition', declares('class', template)),
      ...forTypes('function_definition function_declaration', declares('function', { type: 'return_type' })),
      ...forTypes(
        'val_definition var_definition',
        declares('variable', { ...typed, name: ':identifier', isMinor: true }),
      ),
      ...forTypes('val_declaration var_declaration class_parameter', declares('field', typed)),
      ...forTypes('simple_enum_case full_enum_case', declares('field')),
      ...forTypes('parameter binding', declares('parameter', typed)),
      trait_definition: declares('interface', template),
      enum_definition: declares('enum', template),
      type_definition: declares('type', { type: 'type' }),
      type_parameters: binds('parameter', 'name'),
      lambda_expression: binds('parameter', 'parameters'),
      enumerator: declares('local', { name: ':identifier' }),
      case_class_pattern: binds('local', 'pattern'),
      typed_pattern: binds('local', 'pattern', typed),
    },
    scopes: 'block indented_block lambda_expression for_expression case_clause',
    containers: 'template_body',
    prose: 'comment block_comment string interpolated_string character_literal package_identifier',
    interpolations: 'interpolation',
    imports: { import_declaration: wholeNode },
  },
  identifier: /[\w\u00c0-\uffff]+/g,
  names: {
    reach: 'package',
    accessors: '.',
    self: 'this',
    base: 'super',
    implicitSelf: true,
    hiddenReceivers: true,
    implicitValues: /^_$/,
    overloads: true,
    bareCalls: true,
    constructsByCall: true,
    labelsArguments: true,
    definitionHint: /\b(class|trait|object|enum|def|va[lr]|type)\s+$/,
  },
  modules: {
    readImports,
    packagePattern: /^package\s+(?!object\b)([\w.]+(?:\s+package\s+(?!object\b)[\w.]+)*)/gm,
    seesOuterPackages: true,
  },
};
