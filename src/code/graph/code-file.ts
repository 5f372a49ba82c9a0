import { groupBy, once } from '../../base/index.ts';
import type { Import, Language, Span } from '../languages/language.ts';
import { identifierOf } from '../languages/rules.ts';
import { grammarOf } from '../outline/languages.ts';
import type { CodeSymbol } from '../outline/symbol.ts';
import { type Declaration, type FileSyntax, lastStartingBy, type Scope } from '../outline/syntax.ts';
import type { ParsedFile, SourceFile } from '../source-file.ts';
import { packagesIn } from './packages.ts';
import { Tokens } from './tokens.ts';

/** An import, with the statement and the scope that contain it. */
export interface PlacedImport extends Import {
  statement: Span;
  scope: number;
}

/** A declaration in a file. */
export interface Entity {
  code: CodeFile;
  declaration: Declaration;
}

const views = new WeakMap<SourceFile, CodeFile>();

export const contains = (span: Span | undefined, offset: number): boolean =>
  span !== undefined && span.startIndex <= offset && offset < span.endIndex;

/** A parsed file, with the lookup tables that name resolution needs. It knows nothing about other files. */
export class CodeFile {
  readonly file: SourceFile;
  readonly language: Language;
  readonly syntax: FileSyntax;
  readonly symbols: ParsedFile['symbols'];

  private constructor(file: SourceFile, language: Language, { syntax, symbols }: ParsedFile) {
    this.file = file;
    this.language = language;
    this.syntax = syntax;
    this.symbols = symbols;
  }

  /** Returns the CodeFile for a source file, or undefined if the file cannot be parsed. */
  static async of(file: SourceFile): Promise<CodeFile | undefined> {
    const [language, parsed] = [grammarOf(file.path), await file.parsed()];
    if (language && parsed && !views.has(file)) views.set(file, new CodeFile(file, language, parsed));
    return views.get(file);
  }

  readonly tokens = once(() => new Tokens(this.file.text, this.syntax.prose, identifierOf(this.language)));

  readonly imports = once((): PlacedImport[] =>
    this.syntax.imports.flatMap((statement) => {
      const scope = this.scopeAt(statement.startIndex - 1, statement.endIndex - 1);
      const imports = this.language.modules?.readImports(this.#withoutComments(statement).trim()) ?? [];
      return imports.map((imported) => ({ ...imported, statement, scope }));
    }),
  );

  readonly #byName = once(() => groupBy(this.syntax.declarations, ({ name }) => this.textOf(name)));
  readonly #byOffset = once(() => new Map(this.syntax.declarations.map((each) => [each.name.startIndex, each])));
  readonly #importsByName = once(() => groupBy(this.imports(), ({ as }) => as));
  readonly #bodies = once(
    () => new Map(this.syntax.scopes.map(({ owner }, at) => [this.syntax.declarations[owner], at])),
  );
  readonly #keys = once(() => new Set(this.syntax.keys));

  textOf({ startIndex, endIndex }: Span): string {
    return this.file.text.slice(startIndex, endIndex);
  }

  /** Returns every declaration of a name, in any scope. */
  named(name: string): readonly Declaration[] {
    return this.#byName().get(name) ?? [];
  }

  /** Returns the imports and exports that bind this name. Pass `*` for the wildcards. */
  importedAs(name: string): readonly PlacedImport[] {
    return this.#importsByName().get(name) ?? [];
  }

  /** Returns the declaration whose name starts at an offset. */
  declaredAt(offset: number): Declaration | undefined {
    return this.#byOffset().get(offset);
  }

  declarationOf(symbol: CodeSymbol): Declaration | undefined {
    return this.named(symbol.name).find((declaration) => this.symbols.get(declaration) === symbol);
  }

  isKey(offset: number): boolean {
    return this.#keys().has(offset);
  }

  importStatementAt(offset: number): Span | undefined {
    return this.syntax.imports.find((statement) => contains(statement, offset));
  }

  /** Returns the index of the innermost scope that contains the offsets from `first` to `last`. */
  scopeAt(first: number, last = first): number {
    const { scopes } = this.syntax;
    let index = lastStartingBy(scopes.length, (at) => scopes[at]?.startIndex, first);
    while (index > 0 && !contains(scopes[index], last)) index = scopes[index]?.parent ?? 0;
    return Math.max(index, 0);
  }

  scope(index: number): Scope | undefined {
    return index < 0 ? undefined : this.syntax.scopes[index];
  }

  /** Returns the declaration whose body is this scope. */
  ownerOf(scope: number): Declaration | undefined {
    const owner = this.scope(scope)?.owner ?? -1;
    return owner < 0 ? undefined : this.syntax.declarations[owner];
  }

  /** Returns the index of the scope that is a declaration's body. */
  bodyOf(declaration: Declaration): number | undefined {
    return this.#bodies().get(declaration);
  }

  /** Whether a declaration is reached through a receiver, as methods and fields are. */
  isMember({ scope, qualifiers, kind }: Declaration): boolean {
    return this.scope(scope)?.holdsMembers || (qualifiers.length > 0 && kind === 'method');
  }

  /** Whether the language hides a top-level declaration from other files. */
  isPrivate({ startIndex, name, scope }: Declaration): boolean {
    const { file } = this;
    const head = file.text.slice(file.lineStarts()[file.lineAt(startIndex) - 1], name.startIndex);
    return scope === 0 && (this.language.names.isPrivate?.(head, file.path) ?? false);
  }

  packageAt(offset: number): string {
    return packagesIn(this.file).findLast((declared) => declared.offset <= offset)?.name ?? '';
  }

  /** Returns a declaration's name, prefixed with its package and its enclosing symbols. */
  fullNameOf(declaration: Declaration): string {
    const name = this.symbols.get(declaration)?.qualifiedName ?? '';
    const prefix = this.packageAt(declaration.startIndex);
    return prefix ? `${prefix}.${name}` : name;
  }

  #withoutComments({ startIndex, endIndex }: Span): string {
    const { prose } = this.syntax;
    const { text } = this.file;
    let [kept, done] = ['', startIndex];
    const first = lastStartingBy(prose.length, (at) => prose[at]?.startIndex, startIndex) + 1;
    for (let at = first, span = prose[at]; span && span.startIndex < endIndex; span = prose[++at]) {
      const isComment = /^(\/[/*]|#|--)/.test(this.textOf(span)) && !/["'`]/.test(text.charAt(span.startIndex - 1));
      if (isComment) [kept, done] = [`${kept}${text.slice(done, span.startIndex)} `, span.endIndex];
    }
    return kept + text.slice(done, endIndex);
  }
}
