import type { SyntaxNode } from '../../base/index.ts';
import type { SymbolKind } from '../outline/symbol.ts';

/** A stretch of a file's text. Every syntax node is one. */
export interface Span {
  startIndex: number;
  endIndex: number;
}

/** A name that a syntax node declares. */
export interface Declared {
  /** A `variable` becomes a constant at the top level, a field in a type, and a local anywhere else. */
  kind: SymbolKind | 'variable' | 'local' | 'parameter';
  /** May be a path such as `Cart::add`, whose earlier names then count as qualifiers. */
  name: Span;
  /** Names that belong before it but are written elsewhere, such as the type of a Go receiver. */
  qualifiers?: Span[];
  /** The whole declaration, where that is not the node itself. */
  extent?: Span;
  body?: Span;
  /** A variable's declared type, or a function's return type. */
  type?: Span;
  value?: Span;
  /** The types whose members it inherits. */
  bases?: Span[];
  /** The definition is listed as a symbol, but chunks are not cut at it and it holds no other symbol. */
  isMinor?: boolean;
  /** The declaration only announces a function whose body is elsewhere. */
  isPrototype?: boolean;
  /** The definition is written in a method but belongs to the class, as in `self.total = 0`. */
  isOnSelf?: boolean;
}

export type DeclarationRule = (node: SyntaxNode) => Declared[];

/** One name that a statement imports or exports. */
export interface Import {
  /** The module's name as the source spells it. Without one, the first name of `path` is looked up where the statement stands. */
  module?: string;
  /** The names to follow from the module. It is empty when the module itself is imported. */
  path: string[];
  /** The name that it gets, or `*` when all of its members are imported. */
  as: string;
  /** Only other files see the name, as with `export { a } from './a'`. */
  isExport?: boolean;
}

/** What a language may ask about the project while it resolves an import. */
export interface ProjectLayout {
  has(path: string): boolean;
  /** The files directly in a folder. The project's top folder is `.`. */
  filesIn(folder: string): readonly string[];
  /** The files whose path is `suffix`, or ends with a slash and `suffix`. */
  endingWith(suffix: string): readonly string[];
  read(path: string): string | undefined;
}

/** The files of a module. `outside` is a dependency, and `unknown` may be in the project but was not found. */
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
  /** Node types of comments and literal text, in which a name is not a reference. */
  prose: string;
  /** Node types of code inside such text. */
  interpolations?: string;
  /** A global pattern for the parts of comments that refer to code, such as the types in JSDoc. */
  codeInComments?: RegExp;
  /** Finds the text that `prepare` hid from the parser and that is not code. */
  hiddenProse?(text: string): Span[];
  /** For each node type, a selector of the keys and argument labels in it, which name no variable. */
  keys?: Record<string, string>;
  /** For each node type, its part that is an import statement, if any. */
  imports?: Record<string, (node: SyntaxNode) => Span | undefined>;
  /** A string in a type annotation is a type. */
  quotesTypes?: boolean;
  /** Finds the first line of a comment or attribute that ends on `line`, for forms that other languages lack. */
  leadInStart?(lines: readonly string[], line: number): number | undefined;
}

/** How a name in the code finds its definition. */
export interface NameRules {
  /** Where a top-level name is visible without an import. */
  reach: 'file' | 'folder' | 'package' | 'project';
  /** The operators between a receiver and its member. */
  accessors: string;
  /** The names for the current object or type. */
  self?: string;
  /** The names for its base class. */
  base?: string;
  /** A method can use the members of its type without a receiver. */
  implicitSelf?: boolean;
  /** A block can run with a receiver that its text does not show, so an unbound name may be any member. */
  hiddenReceivers?: boolean;
  /** Matches the names that are values even where nothing declares them, such as a closure's `$0`. */
  implicitValues?: RegExp;
  /** Whether a name is one of the project's own modules, which may be written before any top-level name. */
  isOwnModule?(name: string, project: ProjectLayout): boolean;
  /** Members can be declared outside their type's body. */
  openTypes?: boolean;
  /** Namespaces are not tracked, so `a::name` is looked up as `name` when `a` is no type. */
  transparentNamespaces?: boolean;
  /** A leading accessor, as in `::name`, starts at the global scope, which is also the last place to look for a name. */
  hasRootScope?: boolean;
  /** Files without imports may be scripts that share their top-level names. Such a match is by name only. */
  scriptsShareNames?: boolean;
  /** A file is itself a type, which `self` names at the top level. */
  filesAreTypes?: boolean;
  /** A statement in a class body sees the members that are declared above it. */
  runsClassBodies?: boolean;
  /** A key in a literal may be a field or a constant, and the grammar does not tell which. */
  keysMayBeNames?: boolean;
  /** An extension function is imported by its own name, and can be called wherever that name is in scope. */
  importsExtensions?: boolean;
  /** A type implements an interface without saying so. */
  structuralInterfaces?: boolean;
  /** Functions of one name are told apart by their parameters. */
  overloads?: boolean;
  /** A local is visible in all of its scope, even above its declaration. */
  hoistsLocals?: boolean;
  /** A variable never hides a function of the same name. */
  separateFunctions?: boolean;
  /** Naming a function calls it, with or without parentheses. */
  bareCalls?: boolean;
  /** In a call, `name = value` labels an argument, and the grammar has no node for that. */
  labelsArguments?: boolean;
  /** Calling a capitalised name constructs that type. */
  constructsByCall?: boolean;
  /** Generic types through which the members of their first argument are reached, such as `Optional`. */
  wrappers?: string;
  /** Built-in methods whose result has the receiver's type, such as `unwrap`. */
  passThrough?: string;
  /** Matches the start of a line, up to a name, wherever that line may define the name. It saves parsing. */
  definitionHint?: RegExp;
  /** Given the text of a line before and after a name, whether the name is surely used there and not defined. */
  isPlainUse?(before: string, after: string): boolean;
  /** Whether a function with this parameter list is called as a method of its first parameter. */
  isExtension?(parameters: string): boolean;
  /** Whether other files cannot see a top-level definition. `head` is its text before the name. */
  isPrivate?(head: string, path: string): boolean;
}

export interface ModuleRules {
  /** Reads one of the statements that `SyntaxRules.imports` found. It has no comments. */
  readImports(statement: string): Import[];
  /** Without this, a module is a package, which the files declare as `packagePattern` finds. */
  resolve?(module: string, from: string, project: ProjectLayout): ModuleFiles;
  /** The module that is a member of the module in `path`, as `a.b` is of `a` in Python. */
  submodule?(name: string, path: string, project: ProjectLayout): string | undefined;
  /** Paths start with `crate`, `self`, `super` or a package's name, and need no import. */
  hasRootedPaths?: boolean;
  /** Other files can import the names that a file has imported. */
  passesOnImports?: boolean;
  /** A global pattern whose first group is the name of a package or namespace that the file declares. */
  packagePattern?: RegExp;
  /** A package's files lie in a folder of that name, and a type usually in a file of its own name. */
  packagesAreFolders?: boolean;
  /** Code also sees the names of the packages around its own. */
  seesOuterPackages?: boolean;
}

/** All that retrieval and the graph know of one language. Lists of names are separated by white space. */
export interface Language {
  /** The name that a Markdown fence gives it. */
  name: string;
  /** Languages of one family can refer to each other. */
  family: string;
  extensions: string;
  fileNames?: string;
  /** The NAME of its tree-sitter-NAME.wasm file, or a function that chooses one by the file's text. */
  grammar: string | ((text: string) => string);
  /** The grammar accepts nearly all valid code, so a new parse error is reason to refuse an edit. */
  checksEdits?: boolean;
  /** A global pattern for an identifier, where that differs from letters, digits, `_` and `$`. */
  identifier?: RegExp;
  syntax: SyntaxRules;
  names: NameRules;
  modules?: ModuleRules;
}
