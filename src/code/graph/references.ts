import { posix } from 'node:path';
import { compareText } from '../../base/index.ts';
import { sharedDepth } from '../languages/imports.ts';
import { innermostAt, isCallable, isType } from '../outline/symbol.ts';
import { roleOf } from '../ranking/file-role.ts';
import type { CodeFile, Entity } from './code-file.ts';
import { hasReceiver, usageAt } from './expressions.ts';
import { isSame, ownerNameOf } from './members.ts';
import { matchOverride } from './overrides.ts';
import { moduleNameOf } from './project.ts';
import { entitiesOf, prefer, type Resolution } from './resolution.ts';
import { isKey, type Resolver } from './resolver.ts';
import type { Reference } from './results.ts';

type ReferenceMatch = 'certain' | 'byName' | 'throughBase';

export interface SearchLimits {
  /** The maximum number of files to parse and search. By default there is no limit. */
  maxFiles?: number;
  /** Test files are not searched. They still count toward `maxFiles`. */
  skipsTests?: boolean;
}

/** Searches for the references to one definition, under its own name and under every alias that an import gives it. */
export class ReferenceSearch {
  readonly references: Reference[] = [];
  readonly unread = new Set<string>();
  readonly #resolver: Resolver;
  /** The definition, with its overloads or other parts. */
  readonly #targets: Entity[];
  readonly #target: Entity;
  readonly #name: string;
  readonly #isMember: boolean;
  readonly #limits: SearchLimits;
  readonly #read = new Set<string>();
  /** The names under which other files can import the target, each with the file that exports it under that name. */
  readonly #exports = new Map<string, { name: string; path: string }>();
  /** The type that the target is a member of, followed by that type's ancestors. */
  #ownerAndAncestors: Entity[] = [];
  /** The target can be called on a value of a type that the project does not declare. */
  #extendsOutsideType = false;

  constructor(resolver: Resolver, targets: [Entity, ...Entity[]], limits: SearchLimits) {
    const [{ code, declaration }] = targets;
    this.#resolver = resolver;
    this.#target = targets[0];
    this.#name = code.textOf(declaration.name);
    this.#isMember = code.isMember(declaration);
    this.#limits = limits;
    const isOverload = code.language.names.overloads && isCallable(declaration.kind);
    const parts = isOverload ? [] : code.named(this.#name).filter((other) => isPartOf(other, this.#target));
    this.#targets = [...targets, ...parts.map((part) => ({ code, declaration: part }))];
  }

  async run(): Promise<void> {
    const { maxFiles = Number.POSITIVE_INFINITY, skipsTests } = this.#limits;
    if (this.#isMember) await this.#resolveOwner();
    this.#noteExport(this.#name, this.#target.code);
    // This loop also visits the exports that the search adds, because a map's iterator sees new entries.
    for (const { name, path } of this.#exports.values()) {
      for (const candidate of this.#candidates(name, path)) {
        if (!this.#read.has(candidate) && this.#read.size >= maxFiles) {
          this.unread.add(candidate);
          continue;
        }
        if (name !== 'default' && !this.#resolver.finder.project.read(candidate)?.includes(name)) continue;
        this.#read.add(candidate);
        if (skipsTests && roleOf(candidate) === 'test') continue;
        const code = await this.#resolver.finder.load(candidate);
        if (code) await this.#search(code, name);
      }
    }
  }

  async #resolveOwner(): Promise<void> {
    const { members } = this.#resolver;
    const { code, declaration } = this.#target;
    const owner = await members.ownerOf(this.#target);
    const block = code.ownerOf(declaration.scope);
    const extension = block?.kind === 'extension' ? [{ code, declaration: block }] : [];
    this.#ownerAndAncestors = await members.withAncestors([...entitiesOf(owner), ...extension]);
    const isExtension = extension.length > 0 || declaration.qualifiers.length > 0;
    const isOnProjectType = entitiesOf(owner).some((type) => type.declaration.kind !== 'parameter');
    const parameters = code.textOf({ startIndex: declaration.name.endIndex, endIndex: declaration.headEnd });
    // Any type may implement such an interface, because an extension can add it without the type listing it among its
    // bases.
    const isOpenInterface =
      block?.kind === 'interface' && !!code.language.names.openTypes && !code.language.names.structuralInterfaces;
    this.#extendsOutsideType =
      (isExtension && !isOnProjectType) ||
      isOpenInterface ||
      !!code.language.names.isExtension?.(parameters.replace(/^<[^(]*/, ''));
  }

  #noteExport(name: string, { file: { path } }: CodeFile): void {
    const key = name === 'default' ? `default ${path}` : name;
    if (!this.#exports.has(key)) this.#exports.set(key, { name, path });
  }

  /** Lists the files that may use the name that `path` exports, likeliest first. */
  #candidates(name: string, path: string): string[] {
    const { finder } = this.#resolver;
    const { code, declaration } = this.#target;
    const holder = code.ownerOf(declaration.scope);
    if (!this.#isMember && declaration.scope > 0 && holder?.kind !== 'module') return [path];
    const moduleName = moduleNameOf(path);
    const folder = posix.dirname(path);
    // A default export is imported by the module's name, or as `..` from below an index file.
    const below =
      name === 'default' && moduleName === posix.basename(folder).replace(/^\.$/, '')
        ? finder.project.filesUnder(folder)
        : [];
    const paths = finder.inFamily(
      [path, ...finder.project.filesMentioning(name === 'default' ? moduleName : name), ...below],
      code,
    );
    const mentioningOwner = finder.project.filesMentioning(ownerNameOf(this.#target) ?? moduleName);
    const ranked = paths.map((other) => ({
      other,
      rank:
        (other === path ? 4000 : 0) +
        (mentioningOwner.has(other) ? 2000 : 0) +
        (roleOf(other) === 'source' ? 1000 : 0) +
        sharedDepth(other, path),
    }));
    return ranked.sort((a, b) => b.rank - a.rank || compareText(a.other, b.other)).map(({ other }) => other);
  }

  async #search(code: CodeFile, name: string): Promise<void> {
    const names = new Set([name]);
    for (const local of names) {
      for (const imported of code.imports()) {
        if (imported.path.at(-1) !== local || imported.as === '*' || (imported.as === local && local !== 'default'))
          continue;
        const resolution = await this.#resolver.modules.resolve(code, imported);
        if (!entitiesOf(resolution).some((entity) => this.#isTarget(entity))) continue;
        if (!imported.isExport) names.add(imported.as);
        if (imported.isExport || code.language.modules?.reexportsImports) this.#noteExport(imported.as, code);
      }
      for (const token of code.tokens().occurrences(local)) await this.#examine(code, token, local === this.#name);
    }
  }

  async #examine(code: CodeFile, token: number, isOwnName: boolean): Promise<void> {
    const offset = code.tokens().offsetOf(token);
    const declaration = code.declaredAt(offset);
    const override = declaration && isOwnName ? await this.#matchOverride({ code, declaration }) : undefined;
    if (override) return this.#add(code, offset, 'override', override);
    const isComputedName = declaration && code.isMember(declaration) && code.tokens().at(token + 1) === ']';
    const isMention = !declaration || isComputedName || declaration.kind === 'extension' || code.isKey(offset);
    const isPrototype =
      declaration?.isPrototype && declaration.kind !== 'module' && !this.#isTarget({ code, declaration });
    if (!isMention && !isPrototype) return;
    const resolution = await this.#resolver.resolveAt(code, token);
    const match = isOwnName || resolution.is === 'declared' ? await this.#match(resolution, code, token) : undefined;
    if (match) await this.#add(code, offset, isPrototype ? 'other' : relationAt(code, token, this.#target), match);
  }

  async #matchOverride(candidate: Entity): Promise<ReferenceMatch | undefined> {
    if (!this.#isMember || this.#isTarget(candidate)) return undefined;
    let best: ReferenceMatch | undefined;
    for (const target of this.#targets) {
      best = (await matchOverride(this.#resolver.members, candidate, target)) ?? best;
      if (best === 'certain') break;
    }
    return best;
  }

  async #add(
    { file }: CodeFile,
    offset: number,
    relation: Reference['relation'],
    match: ReferenceMatch,
  ): Promise<void> {
    const line = file.lineAt(offset);
    this.references.push({
      file,
      line,
      relation,
      certain: match === 'certain',
      throughBase: match === 'throughBase',
      enclosing: innermostAt(await file.symbols(), line),
    });
  }

  #isTarget(entity: Entity): boolean {
    return this.#targets.some((target) => isSame(target, entity));
  }

  async #match(resolution: Resolution, code: CodeFile, token: number): Promise<ReferenceMatch | undefined> {
    if (resolution.is === 'declared') {
      const defined = prefer(resolution.entities, ({ declaration }) => !declaration.isPrototype);
      if (resolution.certain && defined.every((entity) => this.#isTarget(entity))) return 'certain';
      if (resolution.entities.some((entity) => this.#isTarget(entity))) return 'byName';
      return (await this.#mayDispatch(resolution.entities)) ? 'throughBase' : undefined;
    }
    const rules = code.language.names;
    const isQualified = hasReceiver(code.tokens(), token, rules);
    if (resolution.is === 'outside') {
      const isHidden =
        resolution.as === 'unbound' && rules.hiddenReceivers && (this.#isMember || rules.reach !== 'package');
      return isHidden || (resolution.as === 'member' && this.#extendsOutsideType) ? 'byName' : undefined;
    }
    if (resolution.is !== 'unknown') return undefined;
    if (!isQualified && !isKey(code, token)) return this.#isMember ? undefined : 'byName';
    if (this.#isMember) return 'byName';
    if (code.language.modules?.hasRootedPaths) return code.tokens().at(token - 1) === '::' ? 'byName' : undefined;
    // In languages where modules are values, an object of unknown type may be the target's module.
    const home = this.#target.code;
    const mayBeModule =
      home.language.names.reach === 'file'
        ? code !== home && code.file.text.includes(moduleNameOf(home.file.path))
        : home.language.names.bareCalls;
    return mayBeModule && (isQualified || code.declaredAt(code.tokens().offsetOf(token))) ? 'byName' : undefined;
  }

  /**
   * Whether a use of one of these members can dispatch to the target, because the target overrides or implements it.
   */
  async #mayDispatch(members: readonly Entity[]): Promise<boolean> {
    if (!this.#isMember || this.#target.declaration.kind === 'constructor') return false;
    for (const member of members) {
      if (!member.code.isMember(member.declaration)) continue;
      for (const owner of entitiesOf(await this.#resolver.members.ownerOf(member))) {
        const isImplicit = owner.declaration.kind === 'interface' && owner.code.language.names.structuralInterfaces;
        const isBase =
          !owner.code.language.names.structuralInterfaces &&
          this.#ownerAndAncestors.slice(1).some((base) => isSame(base, owner));
        if (isBase || (isImplicit && this.#target.declaration.kind === 'method')) return true;
      }
    }
    return false;
  }
}

/** Whether a declaration of the same name is another part of the target, such as a setter or a second clause. */
function isPartOf(other: Entity['declaration'], { code, declaration }: Entity): boolean {
  const [symbol, target] = [code.symbols.get(other), code.symbols.get(declaration)];
  const areDistinct = code.language.names.separateFunctions && isCallable(other.kind) !== isCallable(declaration.kind);
  return other.scope === declaration.scope && symbol?.qualifiedName === target?.qualifiedName && !areDistinct;
}

/** Classifies how the name at a token uses its declaration: as an import, a call, a type or something else. */
export function relationAt(code: CodeFile, token: number, { declaration: { kind } }: Entity): Reference['relation'] {
  const tokens = code.tokens();
  const rules = code.language.names;
  if (code.importStatementAt(tokens.offsetOf(token))) return 'import';
  const { isCall } = usageAt(tokens, token, rules);
  const callsNew = tokens.at(token + 2) === 'new' && hasReceiver(tokens, token + 2, rules) && !!rules.bareCalls;
  if (isType(kind)) return isCall || callsNew ? 'call' : 'type';
  // A component in markup and a decorator are called without parentheses.
  const previous = tokens.touchesPrevious(token) ? tokens.at(token - 1) : '';
  const isApplied =
    previous === '@' || (previous === '<' && code.language.family === 'javascript' && !tokens.isName(token - 2));
  const isBareCall = rules.bareCalls && (isCallable(kind) || kind === 'block');
  return isCall || isApplied || isBareCall ? 'call' : 'other';
}
