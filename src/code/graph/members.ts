import { isCallable, isType } from '../outline/symbol.ts';
import type { Declaration } from '../outline/syntax.ts';
import type { CodeFile, Entity } from './code-file.ts';
import type { NameUsage } from './expressions.ts';
import { accepts, declared, derivedFrom, entitiesOf, fittingUsage, type Resolution, UNKNOWN } from './resolution.ts';
import type { ResolverContext } from './resolver-context.ts';
import { bindsName } from './scopes.ts';

/**
 * Whether two entities are the same thing. In a language where a type can be reopened, as in Ruby, its declarations in
 * different files count as one type.
 */
export function isSame(a: Entity, b: Entity): boolean {
  if (a.declaration === b.declaration) return true;
  const { openTypes, reach } = a.code.language.names;
  const isOpen = ({ declaration: { kind } }: Entity) => isType(kind) || kind === 'module';
  if (!isOpen(a) || !isOpen(b) || !(a.code === b.code || (openTypes && (reach === 'project' || reach === 'package'))))
    return false;
  if (a.code === b.code && a.declaration.scope !== b.declaration.scope && reach === 'file') return false;
  return a.code.fullNameOf(a.declaration) === b.code.fullNameOf(b.declaration);
}

/** Returns the name of the type that a declaration is a member of, from its qualifier or its enclosing block. */
export function ownerNameOf({ code, declaration }: Entity): string | undefined {
  const name = declaration.qualifiers.at(-1) ?? code.ownerOf(declaration.scope)?.name;
  return name && code.textOf(name);
}

/** Finds the members of types, including inherited members and those that other files add. */
export class Members {
  readonly #resolver: ResolverContext;

  constructor(resolver: ResolverContext) {
    this.#resolver = resolver;
  }

  /** Resolves `receiver.name` in the file `from`. */
  async of(receiver: Resolution, name: string, from: CodeFile, usage?: NameUsage): Promise<Resolution> {
    if (receiver.is === 'unknown') return UNKNOWN;
    if (receiver.is === 'outside') return this.#ofOutside(receiver, name, from, usage);
    if (receiver.is === 'module') {
      // If a module has no default export, like most CommonJS modules, the default is the module itself.
      return (
        (await this.#resolver.modules.inFiles(receiver.paths, name, from)) ?? (name === 'default' ? receiver : UNKNOWN)
      );
    }
    return derivedFrom(receiver, (await this.#inTypes(receiver.entities, name, usage)) ?? UNKNOWN);
  }

  /** Resolves a bare name inside a type's body to a member of that type, if there is one. */
  async withoutReceiver(
    code: CodeFile,
    scope: number,
    name: string,
    usage?: NameUsage,
  ): Promise<Resolution | undefined> {
    const isAnonymous = !code.ownerOf(scope);
    if (isAnonymous) return declared(fittingUsage(declaredIn(code, scope, name), usage));
    const self = await this.selfIn(code, scope);
    const member = self.is === 'unknown' ? undefined : await this.of(self, name, code, usage);
    return member?.is === 'declared'
      ? member
      : declared(code.scope(scope)?.holdsMembers ? declaredIn(code, scope, name) : []);
  }

  /**
   * Resolves `this` in a scope, which is the body of a type, of an extension, or of a method declared outside its type.
   */
  async selfIn(code: CodeFile, scope: number): Promise<Resolution> {
    const declaration = code.ownerOf(scope);
    if (!declaration) return UNKNOWN;
    if (declaration.kind === 'extension') return this.#resolver.values.ofType(code, declaration.name);
    return isCallable(declaration.kind)
      ? this.ownerOf({ code, declaration })
      : (declared([{ code, declaration }]) ?? UNKNOWN);
  }

  /** Resolves the type that a member belongs to. */
  async ownerOf({ code, declaration }: Entity): Promise<Resolution> {
    const qualifier = declaration.qualifiers.at(-1);
    if (!qualifier) return this.selfIn(code, declaration.scope);
    const owner = await this.#resolver.resolveAt(code, code.tokens().from(qualifier.startIndex));
    return owner.is === 'outside' ? { ...owner, as: 'object' } : owner;
  }

  /** Resolves a type's bases. The base of an alias is the aliased type. */
  async basesOf({ code, declaration }: Entity): Promise<Resolution[]> {
    const aliased = declaration.kind === 'type' && declaration.type ? [declaration.type] : [];
    const bases: Resolution[] = [];
    for (const span of [...declaration.bases, ...aliased]) bases.push(await this.#resolver.values.ofType(code, span));
    return bases;
  }

  /** Returns the given types followed by all their ancestors, nearest first. */
  async withAncestors(types: readonly Entity[]): Promise<Entity[]> {
    const lineage = new Map(types.map((type) => [type.declaration, type]));
    // This loop also visits the bases that it adds, because a map's iterator sees new entries.
    for (const type of lineage.values()) {
      for (const base of (await this.basesOf(type)).flatMap(entitiesOf)) lineage.set(base.declaration, base);
    }
    return [...lineage.values()];
  }

  /** Finds a member in the types or their bases. Bases are read lazily, so a class's own method needs no other file. */
  async #inTypes(types: readonly Entity[], name: string, usage?: NameUsage): Promise<Resolution | undefined> {
    const pending = new Map<Declaration, Entity>(types.map((type) => [type.declaration, type]));
    const otherBases: Resolution[] = [];
    let unsuited: Resolution | undefined;
    for (const type of pending.values()) {
      const found = await this.#ownMember(type, name);
      if (found && found.is !== 'declared') return found;
      const entities = fittingUsage(entitiesOf(found), usage);
      if (entities.some((entity) => !usage || fitsCall(entity, usage))) return declared(entities);
      unsuited ??= declared(entities);
      for (const base of await this.basesOf(type)) {
        if (base.is !== 'declared') otherBases.push(base);
        for (const entity of entitiesOf(base)) pending.set(entity.declaration, entity);
      }
    }
    const isInheritedFromOutside = otherBases.length > 0 && otherBases.every((base) => base.is === 'outside');
    return unsuited ?? (isInheritedFromOutside ? { is: 'outside', name: '', as: 'member' } : undefined);
  }

  /** Finds a member that is declared in the type's body, or elsewhere under the type's name. */
  #ownMember(type: Entity, name: string): Promise<Resolution | undefined> {
    const { code, declaration } = type;
    return this.#resolver.once(declaration, `member ${name}`, async () => {
      const body = isCallable(declaration.kind) ? -1 : (code.bodyOf(declaration) ?? -1);
      const isNamespace = declaration.kind === 'module' && code.language.names.reach === 'file';
      if (isNamespace) return this.#resolver.modules.inScope(code, body, name);
      const inBody = declaredIn(code, body, name);
      const added: Entity[] = [];
      for (const member of await this.#mayExtend(type, name, inBody)) {
        const isInBody = member.code === code && member.declaration.scope === body;
        const isConstructor = member.declaration.kind === 'constructor' && !bindsName(member.code, member.declaration);
        if (isInBody || isConstructor || ownerNameOf(member) !== code.textOf(declaration.name)) continue;
        if (entitiesOf(await this.ownerOf(member)).some((owner) => isSame(owner, type))) added.push(member);
      }
      return declared([...inBody, ...added]);
    });
  }

  /**
   * Finds the symbols with this name that may extend a type. Other files are only searched if the type's body has no
   * definite match.
   */
  #mayExtend({ code, declaration }: Entity, name: string, inBody: readonly Entity[]): Promise<Entity[]> {
    const { finder } = this.#resolver;
    const { openTypes, reach, overloads } = code.language.names;
    const isOpen = openTypes && (isType(declaration.kind) || declaration.kind === 'module');
    // A match is in doubt if it is a prototype, whose body is elsewhere, or a field in Rust or Swift, where a method
    // elsewhere may share its name.
    const isInDoubt = inBody.every(
      ({ declaration: { kind, isPrototype } }) => isPrototype || (kind === 'field' && (overloads || reach === 'file')),
    );
    return isOpen && isInDoubt
      ? finder.definitions(name, code, code.textOf(declaration.name))
      : finder.symbolsIn([code.file.path], name);
  }

  /**
   * Resolves a member of a name that the project does not declare. That name may still be one of the project's
   * packages, or a library type that the project extends.
   */
  async #ofOutside(
    receiver: Resolution & { is: 'outside' },
    name: string,
    from: CodeFile,
    usage?: NameUsage,
  ): Promise<Resolution> {
    const { finder } = this.#resolver;
    const { reach, openTypes, isOwnModule } = from.language.names;
    const isObject = receiver.as === 'object';
    const fullName = receiver.name && !isObject ? `${receiver.name}.${name}` : '';
    const found = await this.#resolver.once(from, `outside ${isObject} ${receiver.name} ${name}`, async () => {
      const prefix = receiver.as === 'unbound' && isOwnModule?.(receiver.name, finder.project) ? '' : receiver.name;
      const inPackage = fullName && reach !== 'file' ? await finder.qualified(prefix, name, from) : [];
      const typeName = receiver.name.slice(receiver.name.lastIndexOf('.') + 1);
      if (inPackage.length > 0 || !isObject || !openTypes || !typeName) return declared(inPackage);
      const added: Entity[] = [];
      for (const member of await finder.definitions(name, from, typeName)) {
        if (ownerNameOf(member) === typeName && (await this.ownerOf(member)).is === 'outside') added.push(member);
      }
      return declared(added);
    });
    return (
      declared(fittingUsage(entitiesOf(found), usage)) ?? {
        is: 'outside',
        name: fullName,
        as: isObject ? 'member' : undefined,
      }
    );
  }
}

const declaredIn = (code: CodeFile, scope: number, name: string): Entity[] =>
  code
    .named(name)
    .filter(
      (declaration) => declaration.scope === scope && declaration.kind !== 'parameter' && bindsName(code, declaration),
    )
    .map((declaration) => ({ code, declaration }));

/** Whether a member fits the call. If it does not, the search continues in the bases, where an overload may fit. */
const fitsCall = (entity: Entity, usage: NameUsage): boolean =>
  accepts(entity, usage) &&
  !(usage.isCall && entity.declaration.kind === 'field' && entity.code.language.names.separateFunctions);
