import type { SyntaxNode } from '../../base/index.ts';
import type { SymbolKind } from '../outline/symbol.ts';

/** A range of a file's text. Every syntax node can be used as a span. */
export interface Span {
  startIndex: number;
  endIndex: number;
}

/** A name that a syntax node declares. */
export interface Declared {
  /**
   * The kind of declaration. A `variable` becomes a constant at the top level, a field in a type, and a local
   * elsewhere.
   */
  kind: SymbolKind | 'variable' | 'local' | 'parameter';
  /** The declared name. It may be a path such as `Cart::add`, whose earlier names then count as qualifiers. */
  name: Span;
  /** Names that qualify this one but are written elsewhere, such as the type of a Go receiver. */
  qualifiers?: Span[];
  /** The span of the whole declaration, if that differs from the node's. */
  extent?: Span;
  body?: Span;
  /** A variable's declared type, or a function's return type. */
  type?: Span;
  value?: Span;
  /** The types that this type inherits members from. */
  bases?: Span[];
  /** The definition is listed as a symbol, but chunks are not cut at it and it contains no other symbol. */
  isMinor?: boolean;
  /** The declaration is a prototype, whose body is elsewhere. */
  isPrototype?: boolean;
  /** The definition is written in a method but belongs to the class, as in `self.total = 0`. */
  isOnSelf?: boolean;
}

export type DeclarationRule = (node: SyntaxNode) => Declared[];

/** One name that a statement imports or exports. */
export interface Import {
  /**
   * The module's name as written in the source. If absent, the first name of `path` is looked up in the statement's
   * scope.
   */
  module?: string;
  /** The chain of member names to follow from the module. Empty when the module itself is imported. */
  path: string[];
  /** The name that the import or export binds, or `*` when all members are imported. */
  as: string;
  /** Only other files see the name, as with `export { a } from './a'`. */
  isExport?: boolean;
}

/** What a language may ask about the project while it resolves an import. */
export interface ProjectLayout {
  has(path: string): boolean;
  /** The files directly in a folder. The project's top folder is `.`. */
  filesIn(folder: string): readonly string[];
  /** The files whose path is `suffix`, or ends with a slash followed by `suffix`. */
  endingWith(suffix: string): readonly string[];
  read(path: string): string | undefined;
}

/**
 * The files of a module. `outside` means a dependency. `unknown` means that it may be in the project but was not found.
 */
export type ModuleFiles = readonly string[] | 'outside' | 'unknown';

/** How to read a syntax tree. A selector is the small path notation that `select` in rules.ts describes. */
export interface SyntaxRules {
  /** Rewrites the text for the parser. Every character must keep its offset. */
  prepare?(text: string): string;
  /** The rule for each node type that declares names. */
  declarations: Record<string, DeclarationRule>;
  /** Node types that limit where a local name is visible. Functions and types do so without being listed. */
  scopes?: string;
  /** Node types that hold members and may have no name, such as an object literal. */
  containers?: string;
  /** Node types of comments and string literals, in which a name is not a reference. */
  prose: string;
  /** Node types of code that is interpolated into a string. */
  interpolations?: string;
  /** A global pattern for the parts of comments that refer to code, such as the types in JSDoc. */
  codeInComments?: RegExp;
  /** Finds the text that `prepare` hid from the parser and that is not code. */
  hiddenProse?(text: string): Span[];
  /** For each node type, a selector for its keys and argument labels, which do not refer to variables. */
  keys?: Record<string, string>;
  /** For each node type, a function that returns the part of the node that is an import statement, if any. */
  imports?: Record<string, (node: SyntaxNode) => Span | undefined>;
  /** A string in a type annotation is a type. */
  quotesTypes?: boolean;
  /** Finds the first line of a comment or attribute that ends on `line`. Only needed for language-specific forms. */
  leadInStart?(lines: readonly string[], line: number): number | undefined;
}

/** How the language resolves a name to its definition. */
export interface NameRules {
  /** Where a top-level name is visible without an import. */
  reach: 'file' | 'folder' | 'package' | 'project';
  /** The operators between a receiver and its member. */
  accessors: string;
  /** The names for the current object or type. */
  self?: string;
  /** The names for the current type's base class. */
  base?: string;
  /** A method can use the members of its type without a receiver. */
  implicitSelf?: boolean;
  /** A block can run with a receiver that its text does not show, so an unbound name may be any member. */
  hiddenReceivers?: boolean;
  /** Matches the names that are values even where nothing declares them, such as a closure's `$0`. */
  implicitValues?: RegExp;
  /** Whether a name is one of the project's own modules, which can qualify any top-level name. */
  isOwnModule?(name: string, project: ProjectLayout): boolean;
  /** Members can be declared outside their type's body. */
  openTypes?: boolean;
  /** Namespaces are not tracked, so `a::name` is looked up as `name` when `a` is not a type. */
  transparentNamespaces?: boolean;
  /** A leading accessor, as in `::name`, starts at the global scope, which is also the last place to look for a name. */
  hasRootScope?: boolean;
  /** Files without imports may be scripts that share their top-level names. Such a match is by name only. */
  scriptsShareNames?: boolean;
  /** A file is itself a type, which `self` names at the top level. */
  filesAreTypes?: boolean;
  /** A statement in a class body sees the members that are declared above it. */
  runsClassBodies?: boolean;
  /** A key in a literal may be a field or a constant, and the grammar does not distinguish them. */
  keysMayBeNames?: boolean;
  /** An extension function is imported by its own name, and can be called wherever that name is in scope. */
  importsExtensions?: boolean;
  /** A type implements an interface implicitly, by having its methods. */
  structuralInterfaces?: boolean;
  /** Functions with the same name are distinguished by their parameters. */
  overloads?: boolean;
  /** A local is visible in all of its scope, even above its declaration. */
  hoistsLocals?: boolean;
  /** A variable never hides a function of the same name. */
  separateFunctions?: boolean;
  /** Naming a function calls it, with or without parentheses. */
  bareCalls?: boolean;
  /** True if `name = value` in a call labels an argument, and the grammar has no node type for such a label. */
  labelsArguments?: boolean;
  /** Calling a capitalised name constructs that type. */
  constructsByCall?: boolean;
  /** Generic types, such as `Optional`, that give access to the members of their first type argument. */
  wrappers?: string;
  /** Built-in methods whose result has the receiver's type, such as `unwrap`. */
  passThrough?: string;
  /** Matches the text before a name on any line that may define the name. Files with no such line are not parsed. */
  definitionHint?: RegExp;
  /** Checks from the text before and after a name on its line that the name is certainly used there and not defined. */
  isPlainUse?(before: string, after: string): boolean;
  /** Whether a function with this parameter list is called as a method of its first parameter. */
  isExtension?(parameters: string): boolean;
  /** Whether other files cannot see a top-level definition. `head` is its text before the name. */
  isPrivate?(head: string, path: string): boolean;
}

/** How the language reads imports and finds the modules that they name. */
export interface ModuleRules {
  /** Reads a statement that `SyntaxRules.imports` found. Comments have already been removed from it. */
  readImports(statement: string): Import[];
  /** Finds a module's files. If omitted, a module is a package, and its files are found with `packagePattern`. */
  resolve?(module: string, from: string, project: ProjectLayout): ModuleFiles;
  /** Finds the file of a submodule of the module in `path`, such as `a.b` for `a` in Python. */
  submodule?(name: string, path: string, project: ProjectLayout): string | undefined;
  /** Paths start with `crate`, `self`, `super` or a package's name, and need no import. */
  hasRootedPaths?: boolean;
  /** Other files can import the names that a file has imported. */
  reexportsImports?: boolean;
  /** A global pattern whose first group is the name of a package or namespace that the file declares. */
  packagePattern?: RegExp;
  /** A package's files are in a folder of the same name, and a type is usually in a file named after it. */
  packagesAreFolders?: boolean;
  /** Code also sees the names in the packages that enclose its own. */
  seesOuterPackages?: boolean;
}

/** Everything that retrieval and the graph know about one language. Lists of names are separated by white space. */
export interface Language {
  /** The language's name in a Markdown code fence. */
  name: string;
  /** The group of languages that can refer to each other's definitions, such as `jvm`. */
  family: string;
  extensions: string;
  fileNames?: string;
  /** The NAME in the grammar's tree-sitter-NAME.wasm file, or a function that chooses it from the file's text. */
  grammar: string | ((text: string) => string);
  /** The grammar accepts nearly all valid code, so a new parse error is reason to refuse an edit. */
  checksEdits?: boolean;
  /** A global pattern for an identifier, where that differs from letters, digits, `_` and `$`. */
  identifier?: RegExp;
  syntax: SyntaxRules;
  names: NameRules;
  modules?: ModuleRules;
}
