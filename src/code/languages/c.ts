import type { SyntaxNode } from '../../base/index.ts';
import type { DeclarationRule, Declared, Language } from './language.ts';
import { blank, declares, forTypes, pick, select } from './rules.ts';

/** Finds the name inside a declarator such as `*(*name)(int)`. A pointer to a function is a variable. */
function unwrap(declarator: SyntaxNode): { name: SyntaxNode | undefined; isFunction: boolean } {
  let name: SyntaxNode | undefined = declarator;
  let isFunction = false;
  while (name?.type.endsWith('_declarator')) {
    isFunction = name.type === 'function_declarator';
    name = pick(name, 'declarator') ?? name.firstNamedChild ?? undefined;
  }
  return { name: name?.type.startsWith('parameter') ? undefined : name, isFunction };
}

const declarators =
  (kind: Declared['kind']): DeclarationRule =>
  (node) =>
    select(node, 'declarator').flatMap((declarator): Declared[] => {
      const { name, isFunction } = unwrap(declarator);
      if (!name) return [];
      const type = pick(node, 'type');
      const body = pick(node, 'body');
      if (kind === 'function') return [{ kind, name, type, body }];
      if (kind === 'variable' && isFunction)
        return [{ kind: 'function', name, type, isMinor: true, isPrototype: true }];
      const isPrototype = kind === 'variable' && pick(node, ':storage_class_specifier')?.text === 'extern';
      return [{ kind, name, type, value: pick(declarator, 'value'), isMinor: true, isPrototype }];
    });

/** Builds the rule for a specifier such as `struct x`, which only defines a type if it has a body. */
const specifier =
  (kind: Declared['kind']): DeclarationRule =>
  (node) =>
    pick(node, 'body') ? declares(kind, { bases: ':base_class_clause/*' })(node).map(withoutAccessWords) : [];

const withoutAccessWords = (declared: Declared): Declared => ({
  ...declared,
  bases: declared.bases?.filter((base) => (base as SyntaxNode).type !== 'access_specifier'),
});

/** Reads a typedef. In `typedef struct { … } name`, the anonymous struct takes that name. */
function typeDefinition(node: SyntaxNode): Declared[] {
  const type = pick(node, 'type');
  const [name, body] = [pick(type, 'name'), pick(type, 'body')];
  return declarators('type')(node).map((declared, at) => {
    if (!body || name || at > 0) return { ...declared, type: name ?? type };
    return { kind: type?.type === 'enum_specifier' ? 'enum' : 'struct', name: declared.name, body };
  });
}

/** Matches a macro before a class's name or alone on a line. Macros are not expanded, and these break the parse. */
const MISLEADING_MACRO =
  /(?<=\b(?:class|struct) )[A-Z][A-Z\d_]+(?:\([^()\n]*\))?(?= (?!final\b)\w+\s*(?:final\s*)?[:{])|^[A-Z][A-Z\d]*_[A-Z\d_]+(?:(?=\r?$)|\([^()\n]*\)(?=\r?\n\r?\n))/gm;

export const cpp: Language = {
  name: 'cpp',
  family: 'c',
  extensions: 'cpp cc cxx h hh hpp hxx',
  grammar: 'cpp',
  checksEdits: true,
  syntax: {
    prepare: (text) => text.replace(MISLEADING_MACRO, blank),
    declarations: {
      ...forTypes('struct_specifier union_specifier', specifier('struct')),
      ...forTypes('declaration field_declaration', declarators('variable')),
      ...forTypes('parameter_declaration optional_parameter_declaration', declarators('parameter')),
      ...forTypes('preproc_def preproc_function_def', declares('macro', { isMinor: true })),
      function_definition: declarators('function'),
      class_specifier: specifier('class'),
      enum_specifier: specifier('enum'),
      enumerator: declares('variable', { isMinor: true }),
      type_definition: typeDefinition,
      alias_declaration: declares('type', { type: 'type', isMinor: true }),
      for_range_loop: declarators('local'),
    },
    scopes: 'compound_statement lambda_expression for_statement for_range_loop catch_clause',
    containers: 'field_declaration_list',
    prose: 'comment string_literal raw_string_literal char_literal system_lib_string',
  },
  names: {
    reach: 'project',
    accessors: '. -> ::',
    self: 'this',
    implicitSelf: true,
    openTypes: true,
    overloads: true,
    hasRootScope: true,
    transparentNamespaces: true,
    wrappers: 'unique_ptr shared_ptr optional',
    definitionHint: /^(?!\s+$|\s*return\b)[^=(]*$|\btypedef\b|^\s*\w+\([^()]*\)[\s*&]*$/,
    isPlainUse: (before, after) => /^\s*[*&\w)]/.test(after) && !/\b(define|class|typedef)\b/.test(before),
    isPrivate: (head, path) => /\bstatic\b/.test(head) && !/\.h\w*$/.test(path),
  },
};

export const c: Language = { ...cpp, name: 'c', extensions: 'c', names: { ...cpp.names, overloads: false } };
