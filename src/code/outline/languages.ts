import { posix } from 'node:path';

export interface Grammar {
  /** The name of the tree-sitter-NAME.wasm file. */
  name: string;
  /** Languages of one family can call each other. */
  family: string;
  definitions: string[];
  /** Nodes that define something only at the top level, or when their value is a function. */
  bindings?: string[];
  calls: string[];
}

const words = (text: string): string[] => text.split(/\s+/);

const JAVASCRIPT = {
  family: 'javascript',
  definitions: words('function_declaration generator_function_declaration class_declaration method_definition'),
  bindings: words('variable_declarator field_definition public_field_definition pair assignment_expression'),
  calls: words('call_expression new_expression jsx_opening_element jsx_self_closing_element'),
};

const TYPESCRIPT = {
  ...JAVASCRIPT,
  definitions: [
    ...JAVASCRIPT.definitions,
    ...words(`abstract_class_declaration interface_declaration type_alias_declaration enum_declaration internal_module
      function_signature abstract_method_signature`),
  ],
};

const grammar = (name: string, definitions: string, calls: string): Grammar => ({
  name,
  family: name,
  definitions: words(definitions),
  calls: words(calls),
});

const CPP = grammar(
  'cpp',
  'function_definition class_specifier struct_specifier enum_specifier union_specifier',
  'call_expression new_expression',
);

/** By the name that a Markdown fence gives the language. */
const GRAMMARS: Record<string, Grammar> = {
  ts: { ...TYPESCRIPT, name: 'typescript' },
  tsx: { ...TYPESCRIPT, name: 'tsx' },
  js: { ...JAVASCRIPT, name: 'javascript' },
  python: { ...grammar('python', 'function_definition class_definition', 'call'), bindings: ['assignment'] },
  go: {
    ...grammar('go', 'function_declaration method_declaration type_spec', 'call_expression'),
    bindings: ['const_spec', 'var_spec'],
  },
  rust: grammar(
    'rust',
    `function_item function_signature_item struct_item enum_item union_item trait_item impl_item mod_item
      macro_definition type_item const_item static_item`,
    'call_expression macro_invocation',
  ),
  java: grammar(
    'java',
    `class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration
      method_declaration constructor_declaration`,
    'method_invocation object_creation_expression',
  ),
  csharp: grammar(
    'c-sharp',
    `class_declaration struct_declaration interface_declaration enum_declaration record_declaration method_declaration
      constructor_declaration property_declaration delegate_declaration local_function_statement`,
    'invocation_expression object_creation_expression',
  ),
  cpp: CPP,
  c: CPP,
  ruby: grammar('ruby', 'method singleton_method class module', 'call'),
  php: grammar(
    'php',
    'function_definition method_declaration class_declaration interface_declaration trait_declaration enum_declaration',
    `function_call_expression member_call_expression nullsafe_member_call_expression scoped_call_expression
      object_creation_expression`,
  ),
};

const EXTENSIONS: Record<string, string> = {
  ts: 'mts cts',
  js: 'jsx mjs cjs',
  python: 'py pyi pyw',
  rust: 'rs',
  csharp: 'cs',
  cpp: 'cc cxx h hh hpp hxx',
  ruby: 'rb rake',
  markdown: 'md mdx',
};

const LANGUAGE_OF_EXTENSION = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, list]) => words(list).map((extension) => [extension, language])),
);

/** The language's name for a Markdown fence: by default the file's extension. */
export function languageOf(path: string): string {
  const extension = posix.extname(path).slice(1).toLowerCase();
  return LANGUAGE_OF_EXTENSION.get(extension) ?? (extension.length > 10 ? '' : extension);
}

export function grammarOf(path: string): Grammar | undefined {
  const language = languageOf(path);
  return Object.hasOwn(GRAMMARS, language) ? GRAMMARS[language] : undefined;
}
