import type { SyntaxNode } from '../../base/index.ts';
import type { Declared, Language, ProjectLayout } from './language.ts';
import { binds, declares, declaresEach, forTypes, pick, select } from './rules.ts';

const KINDS: Record<string, Declared['kind']> = {
  struct: 'struct',
  enum: 'enum',
  extension: 'extension',
  protocol: 'interface',
};

const typeDeclaration = (node: SyntaxNode): Declared[] =>
  declares(KINDS[pick(node, 'declaration_kind')?.type ?? ''] ?? 'class', { bases: ':inheritance_specifier' })(node);

/** Builds the rule for a node whose `name` field holds both the name and the type after it. */
const nameAndType =
  (kind: Declared['kind']) =>
  (node: SyntaxNode): Declared[] => {
    const [name, type] = select(node, 'name');
    return name ? [{ kind, name, type, body: pick(node, 'body') }] : [];
  };

function property(node: SyntaxNode): Declared[] {
  const body = pick(node, 'computed_value');
  const parts = { name: 'name/bound_identifier', type: ':type_annotation', value: 'value', isMinor: !body };
  return declaresEach(body ? 'property' : 'variable', parts)(node);
}

/** Checks a module name against the package's targets and Xcode projects, because no source file names its module. */
function isOwnModule(name: string, project: ProjectLayout): boolean {
  const targets = project
    .endingWith('Package.swift')
    .flatMap((path) => [...(project.read(path) ?? '').matchAll(/\.(?:target|\w+Target|macro)\(\s*name:\s*"([^"]+)"/g)]);
  return (
    targets.some(([, target]) => target?.replaceAll('-', '_') === name) ||
    [`${name}.xcodeproj/project.pbxproj`, `${name}.podspec`].some((path) => project.endingWith(path).length > 0)
  );
}

export const swift: Language = {
  name: 'swift',
  family: 'swift',
  extensions: 'swift',
  grammar: 'swift',
  syntax: {
    declarations: {
      ...forTypes('class_declaration protocol_declaration', typeDeclaration),
      ...forTypes('function_declaration protocol_function_declaration', nameAndType('function')),
      ...forTypes('property_declaration protocol_property_declaration', property),
      ...forTypes('parameter lambda_parameter', nameAndType('parameter')),
      ...forTypes('if_statement guard_statement while_statement', binds('local', 'bound_identifier')),
      init_declaration: declares('constructor'),
      typealias_declaration: nameAndType('type'),
      enum_entry: declaresEach('field'),
      type_parameter: declares('parameter', { name: ':type_identifier', type: ':user_type' }),
      pattern: binds('local', 'bound_identifier'),
    },
    scopes:
      'lambda_literal if_statement for_statement while_statement switch_entry subscript_declaration deinit_declaration',
    prose:
      'comment multiline_comment line_str_text multi_line_str_text raw_str_part raw_str_end_part import_declaration',
    keys: { value_argument_label: '.', parameter: 'external_name' },
  },
  names: {
    reach: 'project',
    accessors: '.',
    self: 'self Self',
    base: 'super',
    implicitSelf: true,
    hiddenReceivers: true,
    // Any name that is not capitalised counts as a value, as `$0`, `oldValue` and `error` do, because modules and types
    // are capitalised.
    implicitValues: /^(\$|_*[a-z])/,
    isOwnModule,
    openTypes: true,
    overloads: true,
    constructsByCall: true,
    definitionHint: /\b(class|struct|enum|protocol|actor|func|let|var|typealias)\s+$/,
    isPrivate: (head) => /\b(file)?private\s/.test(head),
  },
};
