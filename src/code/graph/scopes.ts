import { groupBy } from '../../base/index.ts';
import { isListed } from '../languages/rules.ts';
import { isCallable } from '../outline/symbol.ts';
import { type Declaration, isSymbol } from '../outline/syntax.ts';
import { type CodeFile, contains } from './code-file.ts';
import type { NameUsage } from './expressions.ts';
import { declared, entitiesOf, fittingUsage, OUTSIDE_OBJECT, type Resolution, UNKNOWN } from './resolution.ts';
import type { ResolverContext } from './resolver-context.ts';

/** Keywords that nearly every file contains and none defines. Searching for them would read the whole project. */
const RESERVED = `if else for while do switch case break continue return goto try catch finally throw new class struct
  enum void int char long short float double unsigned signed bool const static extern inline sizeof typedef true false
  null nil NULL public private protected import in is as let var val func fun def end then function local guard`;

/**
 * Whether a declaration lets its name be used without a qualifier. `A.b = …`, `impl A` and a constructor `A()` do not.
 */
export const bindsName = (code: CodeFile, { kind, qualifiers, name, scope }: Declaration): boolean => {
  const owner = kind === 'constructor' || kind === 'method' ? code.ownerOf(scope) : undefined;
  const isPlain = qualifiers.length === 0 || !!code.language.names.importsExtensions;
  return kind !== 'extension' && isPlain && !(owner && code.textOf(owner.name) === code.textOf(name));
};

/** Looks up a name that has no receiver: outward through the scopes, then in the files that need no import. */
export class Scopes {
  readonly #resolver: ResolverContext;

  constructor(resolver: ResolverContext) {
    this.#resolver = resolver;
  }

  async lookUp(code: CodeFile, name: string, offset: number, usage?: NameUsage): Promise<Resolution> {
    const { modules, members } = this.#resolver;
    const { names: rules } = code.language;
    const root = modules.rootNamed(code, name, offset);
    if (root) return root;
    if (isListed(rules.self, name)) return this.#self(code, offset);
    if (isListed(rules.base, name)) return this.#base(code, offset);

    const isReserved = isListed(RESERVED, name) && code.named(name).length + code.importedAs(name).length === 0;
    if (isReserved) return { is: 'outside', name };

    const byScope = groupBy(code.named(name), ({ scope }) => scope);
    const importing = new Set([...code.importedAs(name), ...code.importedAs('*')].map(({ scope }) => scope));
    const innermost = code.scopeAt(offset);
    for (let scope = innermost; scope >= 0; scope = code.scope(scope)?.parent ?? -1) {
      const candidates = byScope.get(scope);
      const own = candidates && visibleIn(code, candidates, offset, scope === innermost, usage);
      // If the file has only prototypes of the name, the search continues, because the definition is in another file.
      const isPartial = rules.reach !== 'file' && scope === 0 && own?.every(({ isPrototype }) => isPrototype);
      const found =
        own &&
        !isPartial &&
        declared(
          fittingUsage(
            own.map((declaration) => ({ code, declaration })),
            usage,
          ),
        );
      if (found) return found;
      if (seesMembers(code, scope, offset)) {
        const member = await members.withoutReceiver(code, scope, name, usage);
        if (member) return member;
      }
      if (!importing.has(scope)) continue;
      const imported =
        (await modules.importedInto(code, scope, name)) ??
        (scope > 0 ? await modules.throughWildcards(code, scope, name) : undefined);
      if (imported) return narrowed(imported, usage);
    }
    const found = narrowed(await this.#beyondFile(code, name, offset), usage);
    // A factory function may have the same name as a type, but only a call refers to the function.
    const isTypeName =
      rules.constructsByCall && usage?.isCall === false && /^[A-Z]/.test(name) && found.is === 'declared';
    const types = entitiesOf(found).filter(({ declaration }) => declaration.kind !== 'function');
    return isTypeName ? (declared(types, found.certain) ?? { is: 'outside', name }) : found;
  }

  /** Looks up a name that is written from the root, as in `::name`. */
  async fromRoot(code: CodeFile, name: string, offset: number, usage: NameUsage): Promise<Resolution> {
    // In other languages, such as Kotlin, `::name` refers to `name` in the current scope.
    if (!code.language.names.hasRootScope) return this.lookUp(code, name, offset);
    return (
      declared(fittingUsage(await this.#resolver.finder.qualified('', name, code), usage)) ?? { is: 'outside', name }
    );
  }

  async #beyondFile(code: CodeFile, name: string, offset: number): Promise<Resolution> {
    const { modules, finder } = this.#resolver;
    const ownPackage = code.packageAt(offset);
    const found = await this.#resolver.once(code, `name ${ownPackage} ${name}`, async () => {
      const { reach, scriptsShareNames } = code.language.names;
      const prefixes = [ownPackage];
      for (let rest = ownPackage; rest && code.language.modules?.seesOuterPackages; prefixes.push(rest)) {
        rest = rest.slice(0, Math.max(0, rest.lastIndexOf('.')));
      }
      if (ownPackage && code.language.names.hasRootScope) prefixes.push('');
      for (const prefix of reach === 'file' ? [] : prefixes) {
        const inReach = declared(await finder.qualified(prefix, name, code));
        if (inReach) return inReach;
      }
      const imported = (await modules.throughWildcards(code, 0, name)) ?? modules.packageNamed(code, name);
      if (imported || !scriptsShareNames || code.imports().some(({ module }) => module !== undefined)) return imported;
      const paths = finder.filesMentioning(name, code);
      const shared = await finder.symbolsIn(finder.mayDefine(paths, name), name);
      return declared(
        shared.filter(({ declaration }) => declaration.scope === 0),
        false,
      );
    });
    return found ?? { is: 'outside', name, as: 'unbound' };
  }

  /** Resolves the type whose method contains the offset. */
  async #self(code: CodeFile, offset: number): Promise<Resolution> {
    for (let scope = code.scopeAt(offset); scope > 0; scope = code.scope(scope)?.parent ?? 0) {
      const isModule = code.ownerOf(scope)?.kind === 'module' && code.language.names.reach !== 'file';
      if (isModule || hasOwnSelf(code, scope)) return this.#resolver.members.selfIn(code, scope);
    }
    return code.language.names.filesAreTypes ? { is: 'module', paths: [code.file.path] } : UNKNOWN;
  }

  async #base(code: CodeFile, offset: number): Promise<Resolution> {
    const [self] = entitiesOf(await this.#self(code, offset));
    if (!self) return UNKNOWN;
    const bases = await this.#resolver.members.basesOf(self);
    return declared(bases.flatMap(entitiesOf)) ?? (bases.includes(UNKNOWN) ? UNKNOWN : OUTSIDE_OBJECT);
  }
}

const narrowed = (resolution: Resolution, usage: NameUsage | undefined): Resolution =>
  resolution.is === 'declared' ? { ...resolution, entities: fittingUsage(resolution.entities, usage) } : resolution;

/** Whether the scope is the body of a type, or of a method that is declared outside its type. */
function hasOwnSelf(code: CodeFile, scope: number): boolean {
  const owner = code.ownerOf(scope);
  return code.scope(scope)?.holdsMembers || (owner?.kind === 'method' && owner.qualifiers.length > 0);
}

/** Whether a name at the offset can refer to a member of the scope's type without an explicit `this`. */
function seesMembers(code: CodeFile, scope: number, offset: number): boolean {
  const { implicitSelf, reach } = code.language.names;
  const owner = code.ownerOf(scope);
  if (!(owner?.kind === 'module' ? reach !== 'file' : implicitSelf && hasOwnSelf(code, scope))) return false;
  return !owner || (offset >= owner.name.endIndex && !owner.bases.some((base) => contains(base, offset)));
}

/** Picks, from one scope's declarations of a name, those that a use at the offset refers to. */
function visibleIn(
  code: CodeFile,
  candidates: Declaration[],
  offset: number,
  isInnermost: boolean,
  usage?: NameUsage,
): Declaration[] | undefined {
  const { hoistsLocals, separateFunctions, runsClassBodies } = code.language.names;
  const isAmongMembers = code.scope(candidates[0]?.scope ?? 0)?.holdsMembers;
  const visible = candidates.filter((declaration) => {
    const { kind, endIndex, type } = declaration;
    if (usage?.isScope && (isCallable(kind) || kind === 'local')) return false;
    if (isAmongMembers && kind !== 'parameter') return runsClassBodies && isInnermost && endIndex <= offset;
    if (isSymbol(declaration)) return bindsName(code, declaration);
    return !contains(type, offset) && !(separateFunctions && usage?.isCall);
  });
  const symbols = visible.filter(isSymbol);
  if (symbols.length > 0) return symbols;
  // A local is visible from the end of its value, so `let a = a.next()` reads the earlier `a`.
  const earlier = visible.filter(({ name, value }) => name.endIndex <= offset && !contains(value, offset));
  const typed = hoistsLocals ? earlier.findLast(({ type }) => type) : undefined;
  const local = typed ?? earlier.at(-1) ?? (hoistsLocals ? visible[0] : undefined);
  return local && [local];
}
