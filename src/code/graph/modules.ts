import type { ModuleFiles, Span } from '../languages/language.ts';
import { isSymbol } from '../outline/syntax.ts';
import type { CodeFile, Entity, PlacedImport } from './code-file.ts';
import { declared, entitiesOf, OUTSIDE, type Resolution, UNKNOWN } from './resolution.ts';
import type { ResolverContext } from './resolver-context.ts';
import { bindsName } from './scopes.ts';

const toResolution = (files: ModuleFiles): Resolution =>
  typeof files !== 'string' ? { is: 'module', paths: files } : files === 'outside' ? OUTSIDE : UNKNOWN;

/** Follows imports, re-exports and wildcards to the declarations that they name. */
export class Modules {
  readonly #resolver: ResolverContext;
  /** The wildcard searches in progress. They are tracked because modules may import each other's names in a cycle. */
  readonly #searching = new Set<string>();

  constructor(resolver: ResolverContext) {
    this.#resolver = resolver;
  }

  /**
   * Resolves the first `length` names of an import's path. Returns undefined if that import is already being resolved.
   */
  resolve(code: CodeFile, imported: PlacedImport, length = imported.path.length): Promise<Resolution | undefined> {
    const { scopes, members, values, finder } = this.#resolver;
    return this.#resolver.once(imported, length, async () => {
      const { module, statement } = imported;
      const names = imported.path.slice(0, length);
      const resolve = code.language.modules?.resolve;
      let resolution: Resolution;
      if (module === undefined) resolution = await scopes.lookUp(code, names.shift() ?? '', statement.startIndex);
      else
        resolution = resolve
          ? toResolution(resolve(module, code.file.path, finder.project))
          : { is: 'outside', name: module };
      for (const name of names) resolution = await members.of(await values.of(resolution), name, code);
      return resolution.is === 'outside' ? { is: 'outside', name: resolution.name } : resolution;
    });
  }

  /** Resolves a name that is written inside an import statement. */
  async inStatement(code: CodeFile, statement: Span, name: string): Promise<Resolution> {
    const imports = code.imports().filter((imported) => imported.statement === statement);
    const named = imports.find(({ path }) => path.includes(name));
    if (named) return (await this.resolve(code, named, named.path.lastIndexOf(name) + 1)) ?? UNKNOWN;
    const renamed = imports.find(({ as }) => as === name);
    return (renamed && (await this.resolve(code, renamed))) ?? OUTSIDE;
  }

  /**
   * Resolves what a scope imports under a name. Among alternatives, as in `try: import … except`, a declaration in the
   * project wins.
   */
  async importedInto(code: CodeFile, scope: number, name: string, isExport = false): Promise<Resolution | undefined> {
    let first: Resolution | undefined;
    for (const imported of code.importedAs(name)) {
      if (imported.scope !== scope || (imported.isExport ?? false) !== isExport) continue;
      const resolution = await this.resolve(code, imported);
      if (resolution?.is === 'declared') return resolution;
      first ??= resolution;
    }
    return first;
  }

  /** Looks for a name in the modules, packages and types that a scope imports with a wildcard. */
  async throughWildcards(
    code: CodeFile,
    scope: number,
    name: string,
    isExport = false,
  ): Promise<Resolution | undefined> {
    const { members, values } = this.#resolver;
    const search = `${code.file.path} ${scope} ${name} ${isExport}`;
    if (this.#searching.has(search)) return undefined;
    this.#searching.add(search);
    let found: Resolution | undefined;
    for (const wildcard of code.importedAs('*')) {
      if (wildcard.scope !== scope || (wildcard.isExport ?? false) !== isExport) continue;
      const source = await values.of((await this.resolve(code, wildcard)) ?? OUTSIDE);
      const member =
        source.is === 'module'
          ? await this.inFiles(source.paths, name, code, true)
          : await members.of(source, name, code);
      const isFound = member?.is === 'declared' || member?.is === 'module';
      if (isFound || (source.is === 'unknown' && isExport)) found = member;
      if (isFound) break;
    }
    this.#searching.delete(search);
    return found;
  }

  /** Finds a member of the module that consists of these files. A wildcard import skips private names. */
  async inFiles(
    paths: readonly string[],
    name: string,
    from: CodeFile,
    isWildcard = false,
  ): Promise<Resolution | undefined> {
    const { finder } = this.#resolver;
    const [path] = paths;
    if (paths.length > 1 || path === undefined) {
      const naming = finder.project.filesMentioning(name);
      const found = await finder.symbolsIn(
        paths.filter((each) => naming.has(each)),
        name,
      );
      return declared(found.filter(({ code, declaration }) => declaration.scope === 0 && bindsName(code, declaration)));
    }
    const code = await finder.load(path);
    const member = code && (await this.inScope(code, 0, name, isWildcard));
    const submodule = member ? undefined : from.language.modules?.submodule?.(name, path, finder.project);
    return submodule ? { is: 'module', paths: [submodule] } : member;
  }

  /** Resolves a name that other code imports from a file, or from a module inside a file. */
  async inScope(code: CodeFile, scope: number, name: string, isWildcard = false): Promise<Resolution | undefined> {
    const own = code
      .named(name)
      .filter((declaration) => declaration.scope === scope && isSymbol(declaration) && bindsName(code, declaration))
      .map((declaration): Entity => ({ code, declaration }));
    const reexports = code.language.modules?.reexportsImports;
    // Rust has separate namespaces for modules and values, so `mod spawn; pub use spawn::spawn;` declares the name
    // twice.
    if (reexports && own.length > 0 && own.every(({ declaration }) => declaration.kind === 'module')) {
      return declared([...own, ...entitiesOf(await this.importedInto(code, scope, name))]);
    }
    return (
      (await this.importedInto(code, scope, name, true)) ??
      declared(own.filter(({ declaration }) => !code.isPrivate(declaration))) ??
      (reexports ? await this.importedInto(code, scope, name) : undefined) ??
      (name === 'default' ? undefined : await this.throughWildcards(code, scope, name, !reexports)) ??
      // Not every form of CommonJS export is recognised, so any top-level name that is imported is assumed to be
      // exported.
      (isWildcard ? undefined : (declared(own) ?? (await this.#reexportedByRequire(code, scope, name))))
    );
  }

  async #reexportedByRequire(code: CodeFile, scope: number, name: string): Promise<Resolution | undefined> {
    const imported = await this.importedInto(code, scope, name);
    return entitiesOf(imported).length > 0 ? imported : undefined;
  }

  /** Resolves `crate`, `self::` or `super` at an offset to a module. */
  rootNamed(code: CodeFile, name: string, offset: number): Resolution | undefined {
    if (!code.language.modules?.hasRootedPaths || !/^(crate|self|super)$/.test(name)) return undefined;
    if (name === 'self' && !code.file.text.startsWith('self::', offset) && !code.importStatementAt(offset))
      return undefined;
    const inline: Entity[] = [];
    for (let scope = code.scopeAt(offset); scope > 0 && name !== 'crate'; scope = code.scope(scope)?.parent ?? 0) {
      const declaration = code.ownerOf(scope);
      if (declaration?.kind === 'module') inline.push({ code, declaration });
    }
    if (inline.length === 0) return this.packageNamed(code, name);
    return declared(name === 'self' ? inline.slice(0, 1) : inline.slice(1, 2)) ?? this.packageNamed(code, 'self');
  }

  /** Resolves a path's first name to a module that needs no import, such as a crate of the project. */
  packageNamed(code: CodeFile, name: string): Resolution | undefined {
    const { hasRootedPaths, resolve } = code.language.modules ?? {};
    const files = hasRootedPaths && resolve?.(name, code.file.path, this.#resolver.finder.project);
    return files && files !== 'outside' ? toResolution(files) : undefined;
  }
}
