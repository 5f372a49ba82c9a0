import { childrenOf, type SyntaxNode } from '../../base/index.ts';
import { readImports, resolveModule } from './javascript-modules.ts';
import type { Declared, Language, Span } from './language.ts';
import { binds, declares, declaresEach, forTypes, pick, select, wholeNode } from './rules.ts';

const FUNCTION = /^(arrow_function|function_expression|generator_function)$/;
const LOADS_MODULE = /^\(?(await\s+)?(require|import)\s*\(\s*['"][^'"]*['"]\s*\)\)?(\.[\w$]+)?$/;
const MAX_LOAD_LENGTH = 300;

const loadsModule = (value: SyntaxNode | undefined): boolean =>
  /^(call|await|member)_expression$/.test(value?.type ?? '') &&
  !!value &&
  value.endIndex - value.startIndex < MAX_LOAD_LENGTH &&
  LOADS_MODULE.test(value.text);

const basesOf = (node: SyntaxNode): SyntaxNode[] =>
  select(node, ':class_heritage/*').flatMap((clause) => {
    if (clause.type === 'extends_clause') return select(clause, 'value');
    return clause.type === 'implements_clause' ? childrenOf(clause) : clause;
  });

/** Returns the definition that results from assigning a function or a class to a name. */
function definedBy(name: Span | undefined, value: SyntaxNode | undefined): Declared[] | undefined {
  if (!name || !value) return undefined;
  const { type } = value;
  if (type === 'class') return [{ kind: 'class', name, body: pick(value, 'body'), bases: basesOf(value) }];
  if (!FUNCTION.test(type)) return undefined;
  return [{ kind: 'function', name, body: pick(value, 'body'), type: pick(value, 'return_type') }];
}

function variable(node: SyntaxNode): Declared[] {
  const [name, value] = [pick(node, 'name'), pick(node, 'value')];
  if (loadsModule(value)) return [];
  if (name?.type !== 'identifier') return binds('variable', 'name')(node);
  const body = value?.type === 'object' ? value : undefined;
  return definedBy(name, value) ?? [{ kind: 'variable', name, type: pick(node, 'type'), value, body }];
}

function classField(node: SyntaxNode): Declared[] {
  const [name, value] = [pick(node, 'name property'), pick(node, 'value')];
  return definedBy(name, value) ?? (name ? [{ kind: 'field', name, type: pick(node, 'type'), value }] : []);
}

function assignment(node: SyntaxNode): Declared[] {
  const [left, value] = [pick(node, 'left'), pick(node, 'right')];
  if (!left) return [];
  const target = left.text;
  if (target === 'module.exports') return definedBy(pick(value, 'name'), value) ?? [];
  const [, owner, own = ''] = /^(this|(?:module\.)?exports|[\w$]+\.prototype)\.([#\w$]+)$/.exec(target) ?? [];
  if (!owner) return left.type === 'subscript_expression' ? [] : (definedBy(left, value) ?? []);
  const name = { startIndex: left.endIndex - own.length, endIndex: left.endIndex };
  const qualifiers = select(left, owner.endsWith('.prototype') ? 'object/object' : undefined);
  const isOnSelf = owner === 'this';
  const defined = definedBy(name, value)?.map((declared) => ({ ...declared, qualifiers, isOnSelf }));
  return defined ?? (isOnSelf ? [{ kind: 'field', name, value, isOnSelf }] : []);
}

const plainParameter = binds('parameter', 'pattern', { type: 'type', value: 'value' });

/** Reads a TypeScript parameter. In a constructor, `private store: Store` also declares a field. */
function parameter(node: SyntaxNode): Declared[] {
  const declared = plainParameter(node);
  const [first] = declared;
  const hasModifier = first && first.name.startIndex > node.startIndex && /^(p\w+|readonly)\s+[\w$]/.test(node.text);
  return hasModifier ? [...declared, { ...first, kind: 'field', isOnSelf: true }] : declared;
}

/** Returns the part of an export to read as an import. For `export default class A {}`, that ends at the name. */
function exportStatement(node: SyntaxNode): Span | undefined {
  const declaration = pick(node, 'declaration');
  const name = pick(declaration, 'name');
  if (declaration) {
    const isDefault = name && node.children.some((child) => child?.type === 'default');
    return isDefault ? { startIndex: node.startIndex, endIndex: name.endIndex } : undefined;
  }
  return (pick(node, 'value')?.type ?? 'identifier') === 'identifier' ? node : undefined;
}

function commonJsExport(node: SyntaxNode): Span | undefined {
  if (!/^(module\.exports|exports\.)/.test(pick(node, 'left')?.text ?? '')) return undefined;
  const value = pick(node, 'right');
  const name = value?.type === 'identifier' || loadsModule(value) ? value : pick(value, 'name');
  return name && { startIndex: node.startIndex, endIndex: name.endIndex };
}

/**
 * Inserts a semicolon before each generic call signature, in place of the last space before the `<`. Without one, the
 * grammar reads the signature as part of the member above, and may then misparse the rest of the file.
 */
function separateCallSignatures(text: string): string {
  let endsMember = false;
  const lines = text.split('\n').map((line) => {
    const content = line.trim();
    if (/^(\/[/*]|\*|$)/.test(content)) return line;
    const separated = endsMember && /^<(?![ =<])/.test(content) ? line.replace(/^(\s*)\s</, '$1;<') : line;
    endsMember = /([\w\])}]|[^=]>|^>)$/.test(content.slice(-2));
    return separated;
  });
  return lines.join('\n');
}

const signature = { type: 'return_type' };

export const javascript: Language = {
  name: 'js',
  family: 'javascript',
  extensions: 'js jsx mjs cjs',
  grammar: 'javascript',
  checksEdits: true,
  identifier: /#?[\w$\u00c0-\uffff]+/g,
  syntax: {
    declarations: {
      ...forTypes('function_declaration generator_function_declaration', declares('function', signature)),
      ...forTypes('class_declaration abstract_class_declaration', (node: SyntaxNode) =>
        declares('class')(node).map((declared) => ({ ...declared, bases: basesOf(node) })),
      ),
      ...forTypes('field_definition public_field_definition', classField),
      method_definition: (node) =>
        declares(pick(node, 'name')?.text === 'constructor' ? 'constructor' : 'method', signature)(node),
      variable_declarator: variable,
      pair: (node) => definedBy(pick(node, 'key'), pick(node, 'value')) ?? [],
      assignment_expression: assignment,
      formal_parameters: binds('parameter', '*'),
      arrow_function: binds('parameter', 'parameter'),
      function_expression: binds('local', 'name'),
      catch_clause: binds('local', 'parameter'),
      for_in_statement: (node) => (pick(node, 'kind') ? binds('local', 'left')(node) : []),
    },
    scopes: `statement_block arrow_function function_expression generator_function for_statement for_in_statement
      catch_clause switch_body`,
    containers: 'object class_body',
    prose: 'comment string_fragment escape_sequence regex jsx_text hash_bang_line',
    codeInComments: /(?<=\* @\w+ )\{[^{}\n@]*\}/g,
    keys: {
      pair: ':property_identifier',
      pair_pattern: ':property_identifier',
      jsx_attribute: ':property_identifier',
      shorthand_property_identifier_pattern: '.',
    },
    imports: {
      import_statement: wholeNode,
      export_statement: exportStatement,
      variable_declarator: (node) => (loadsModule(pick(node, 'value')) ? node : undefined),
      assignment_expression: commonJsExport,
    },
  },
  names: {
    reach: 'file',
    accessors: '.',
    self: 'this',
    base: 'super',
    scriptsShareNames: true,
    hoistsLocals: true,
    wrappers: 'Promise Readonly Partial Required NonNullable Awaited Pick Omit',
    definitionHint: /\b(class|function|const|let|var|interface|type|enum)[\s*]+$/,
    isPrivate: (head) => !/\bexport\b/.test(head),
  },
  modules: { readImports, resolve: resolveModule },
};

const { formal_parameters: _untyped, ...sharedDeclarations } = javascript.syntax.declarations;

export const typescript: Language = {
  ...javascript,
  name: 'ts',
  extensions: 'ts mts cts',
  grammar: 'typescript',
  syntax: {
    ...javascript.syntax,
    prepare: separateCallSignatures,
    declarations: {
      ...sharedDeclarations,
      ...forTypes('required_parameter optional_parameter', parameter),
      ...forTypes('type_parameter mapped_type_clause index_signature', declares('parameter')),
      interface_declaration: declares('interface', { bases: ':extends_type_clause/type' }),
      type_alias_declaration: declares('type', { body: ':object_type', type: 'value' }),
      enum_declaration: declares('enum'),
      enum_body: (node) => declaresEach('field')(node).map((member) => ({ ...member, extent: member.name })),
      enum_assignment: declares('field'),
      internal_module: declares('module'),
      function_signature: declares('function', signature),
      abstract_method_signature: declares('method', signature),
      method_signature: declares('method', { ...signature, isMinor: true }),
      property_signature: declares('field', { type: 'type' }),
      infer_type: declares('parameter', { name: ':type_identifier' }),
    },
    scopes: `${javascript.syntax.scopes} function_type constructor_type call_signature construct_signature
      method_signature index_signature conditional_type`,
    containers: `${javascript.syntax.containers} object_type`,
  },
};

// TSX skips TypeScript's `prepare` step, because there a line that starts with `<` is nearly always markup.
export const tsx: Language = {
  ...typescript,
  name: 'tsx',
  extensions: 'tsx',
  grammar: 'tsx',
  syntax: { ...typescript.syntax, prepare: undefined },
};
