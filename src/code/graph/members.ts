import { isCallable, isType } from '../outline/symbol.ts';
import type { Declaration } from '../outline/syntax.ts';
import type { CodeFile, Entity } from './code-file.ts';
import type { Usage } from './expressions.ts';
import { accepts, declared, derivedFrom, entitiesOf, type Meaning, suiting, UNKNOWN } from './meaning.ts';
import type { Resolver } from './resolver.ts';
import { bindsName } from './scopes.ts';

/** Whether two entities are one thing. Where types are open, every file that declares a type adds to the same one. */
export function isSame(a: Entity, b: Entity): boolean {
  if (a.declaration === b.declaration) return true;
  const { openTypes, reach } = a.code.language.names;
  const isOpen = ({ declaration: { kind } }: Entity) => isType(kind) || kind === 'module';
  if (!isOpen(a) || !isOpen(b) || !(a.code === b.code || (openTypes && (reach === 'project' || reach === 'package'))))
    return false;
  if (a.code === b.code && a.declaration.scope !== b.declaration.scope && reach === 'file') return false;
  return a.code.fullNameOf(a.declaration) === b.code.fullNameOf(b.declaration);
}

/** The name of the type that a declaration is a member of, as written before it or on the block that holds it. */
export function ownerNameOf({ code, declaration }: Entity): string | undefined {
  const name = declaration.qualifiers.at(-1) ?? code.ownerOf(declaration.scope)?.name;
  return name && code.textOf(name);
}

/** Finds the members of types, with those that they inherit and those that other files add. */
export class Members {
  readonly #resolver: Resolver;

  constructor(resolver: Resolver) {
    this.#resolver = resolver;
  }

  /** What `receiver.name` means in the file `from`. */
  async of(receiver: Meaning, name: string, from: CodeFile, usage?: Usage): Promise<Meaning> {
    if (receiver.is === 'unknown') return UNKNOWN;
    if (receiver.is === 'outside') return this.#ofOutside(receiver, name, from, usage);
    if (receiver.is === 'module') {
      // A module that names no default export, as most CommonJS modules do not, is its own.
      return (
        (await this.#resolver.modules.inFiles(receiver.paths, name, from)) ?? (name === 'default' ? receiver : UNKNOWN)
      );
    }
    return derivedFrom(receiver, (await this.#inTypes(receiver.entities, name, usage)) ?? UNKNOWN);
  }

  /** The member that a bare name means inside a type's body, if it means one. */
  async withoutReceiver(code: CodeFile, scope: number, name: string, usage?: Usage): Promise<Meaning | undefined> {
    const isAnonymous = !code.ownerOf(scope);
    if (isAnonymous) return declared(suiting(declaredIn(code, scope, name), usage));
    const self = await this.selfIn(code, scope);
    const member = self.is === 'unknown' ? undefined : await this.of(self, name, code, usage);
    return member?.is === 'declared'
      ? member
      : declared(code.scope(scope)?.holdsMembers ? declaredIn(code, scope, name) : []);
  }

  /** The type that `this` means in a scope, which is the body of a type, an extension or a method declared outside. */
  async selfIn(code: CodeFile, scope: number): Promise<Meaning> {
    const declaration = code.ownerOf(scope);
    if (!declaration) return UNKNOWN;
    if (declaration.kind === 'extension') return this.#resolver.values.ofType(code, declaration.name);
    return isCallable(declaration.kind)
      ? this.ownerOf({ code, declaration })
      : (declared([{ code, declaration }]) ?? UNKNOWN);
  }

  /** The type that a member belongs to. */
  async ownerOf({ code, declaration }: Entity): Promise<Meaning> {
    const qualifier = declaration.qualifiers.at(-1);
    if (!qualifier) return this.selfIn(code, declaration.scope);
    const owner = await this.#resolver.meaningAt(code, code.tokens().from(qualifier.startIndex));
    return owner.is === 'outside' ? { ...owner, as: 'object' } : owner;
  }

  /** The types whose members this one has. For an alias, that is the type that it stands for. */
  async basesOf({ code, declaration }: Entity): Promise<Meaning[]> {
    const aliased = declaration.kind === 'type' && declaration.type ? [declaration.type] : [];
    const bases: Meaning[] = [];
    for (const span of [...declaration.bases, ...aliased]) bases.push(await this.#resolver.values.ofType(code, span));
    return bases;
  }

  /** The types themselves and then all that they inherit from, nearest first. */
  async lineageOf(types: readonly Entity[]): Promise<Entity[]> {
    const lineage = new Map(types.map((type) => [type.declaration, type]));
    // A map's iterator also visits the entries that are added on the way.
    for (const type of lineage.values()) {
      for (const base of (await this.basesOf(type)).flatMap(entitiesOf)) lineage.set(base.declaration, base);
    }
    return [...lineage.values()];
  }

  /** Bases are read only as far as needed, so a method that a class declares itself costs no other file. */
  async #inTypes(types: readonly Entity[], name: string, usage?: Usage): Promise<Meaning | undefined> {
    const pending = new Map<Declaration, Entity>(types.map((type) => [type.declaration, type]));
    const otherBases: Meaning[] = [];
    let unsuited: Meaning | undefined;
    for (const type of pending.values()) {
      const found = await this.#ownMember(type, name);
      if (found && found.is !== 'declared') return found;
      const entities = suiting(entitiesOf(found), usage);
      if (entities.some((entity) => !usage || suits(entity, usage))) return declared(entities);
      unsuited ??= declared(entities);
      for (const base of await this.basesOf(type)) {
        if (base.is !== 'declared') otherBases.push(base);
        for (const entity of entitiesOf(base)) pending.set(entity.declaration, entity);
      }
    }
    const isInheritedFromOutside = otherBases.length > 0 && otherBases.every((base) => base.is === 'outside');
    return unsuited ?? (isInheritedFromOutside ? { is: 'outside', name: '', as: 'member' } : undefined);
  }

  /** A member that is declared in the type's body, or elsewhere with the type's name. */
  #ownMember(type: Entity, name: string): Promise<Meaning | undefined> {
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

  /** The symbols of that name that may add to a type. Other files are searched only if its body leaves a doubt. */
  #mayExtend({ code, declaration }: Entity, name: string, inBody: readonly Entity[]): Promise<Entity[]> {
    const { finder } = this.#resolver;
    const { openTypes, reach, overloads } = code.language.names;
    const isOpen = openTypes && (isType(declaration.kind) || declaration.kind === 'module');
    // A prototype has its body elsewhere, and in Rust and Swift a method elsewhere may share a field's name.
    const isInDoubt = inBody.every(
      ({ declaration: { kind, isPrototype } }) => isPrototype || (kind === 'field' && (overloads || reach === 'file')),
    );
    return isOpen && isInDoubt
      ? finder.definitions(name, code, code.textOf(declaration.name))
      : finder.symbolsIn([code.file.path], name);
  }

  /** An outside name may be one of the project's packages, or a type that the project extends. */
  async #ofOutside(
    receiver: Meaning & { is: 'outside' },
    name: string,
    from: CodeFile,
    usage?: Usage,
  ): Promise<Meaning> {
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
      declared(suiting(entitiesOf(found), usage)) ?? {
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

/** A member that does not suit the call may hide none that does, so the search goes on to the bases. */
const suits = (entity: Entity, usage: Usage): boolean =>
  accepts(entity, usage) &&
  !(usage.isCall && entity.declaration.kind === 'field' && entity.code.language.names.separateFunctions);
