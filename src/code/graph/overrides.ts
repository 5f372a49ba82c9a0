import { isCallable, isType } from '../outline/symbol.ts';
import { isSymbol } from '../outline/syntax.ts';
import type { Entity } from './code-file.ts';
import { afterName, itemsIn } from './expressions.ts';
import { isSame, type Members, ownerNameOf } from './members.ts';
import { entitiesOf } from './resolution.ts';

/** Checks whether a declaration overrides or implements a member of the same name. Returns how certain the match is. */
export async function matchOverride(
  members: Members,
  candidate: Entity,
  target: Entity,
): Promise<'certain' | 'byName' | undefined> {
  if (!canOverride(candidate) || !canOverride(target)) return undefined;
  const { overloads, structuralInterfaces } = candidate.code.language.names;
  const [own, inherited] = [parametersOf(candidate), parametersOf(target)];
  if ((overloads || structuralInterfaces) && own.length !== inherited.length) return undefined;

  const owners = entitiesOf(await members.ownerOf(target));
  const isOwner = (type: Entity) => owners.some((owner) => isSame(owner, type));
  const holder = await members.ownerOf(candidate);
  if (entitiesOf(holder).some(isOwner)) return undefined;
  const isMethod = isCallable(candidate.declaration.kind);
  if (structuralInterfaces) {
    return isMethod && owners.some(({ declaration }) => declaration.kind === 'interface') ? 'byName' : undefined;
  }

  const lineage = await members.withAncestors([...entitiesOf(holder), ...extensionsOf(candidate)]);
  if (lineage.some(isOwner)) {
    // Different parameters may mean an overload, or the same types written differently, so the match is uncertain.
    return !overloads || own.join() === inherited.join() || hasOverrideKeyword(candidate) ? 'certain' : 'byName';
  }
  // The bases of an anonymous class, or of a class with a computed base, are unknown. Its method counts as a possible
  // override if its file mentions the type that declares the target.
  const ownerName = owners.some(({ declaration }) => isType(declaration.kind)) && ownerNameOf(target);
  if (!isMethod || !ownerName || !candidate.code.tokens().texts.includes(ownerName)) return undefined;
  if (holder.is === 'unknown') return 'byName';
  for (const type of lineage) if (await hidesBases(members, type)) return 'byName';
  return undefined;
}

/**
 * Whether a type's bases are unknown. An object literal lists none, and a call such as `mix(Base)` may return any
 * class.
 */
async function hidesBases(members: Members, type: Entity): Promise<boolean> {
  const { code, declaration } = type;
  if (declaration.kind === 'constant') return true;
  return (await members.basesOf(type)).some((base, at) => {
    const span = declaration.bases[at];
    return base.is === 'unknown' || (base.is === 'outside' && !!span && /\(\s*[A-Z]/.test(code.textOf(span)));
  });
}

const canOverride = ({ code, declaration }: Entity): boolean =>
  isSymbol(declaration) && declaration.kind !== 'constructor' && code.isMember(declaration);

function hasOverrideKeyword({ code, declaration: { startIndex, headEnd } }: Entity): boolean {
  const tokens = code.tokens();
  return tokens.texts.slice(tokens.from(startIndex), tokens.from(headEnd)).some((word) => /^@?override$/i.test(word));
}

function parametersOf({ code, declaration }: Entity): string[] {
  const tokens = code.tokens();
  const opening = afterName(tokens, tokens.from(declaration.name.startIndex));
  const items = isCallable(declaration.kind) && tokens.at(opening) === '(' ? itemsIn(tokens, opening) : [];
  return items.map((words) => words.join(' ')).filter((parameter) => parameter !== 'void');
}

/**
 * Finds the extension blocks that may add bases to a member's type. In Rust, only the member's own `impl` block counts.
 */
function extensionsOf(member: Entity): Entity[] {
  const { code } = member;
  const isOwnOnly = code.language.names.reach === 'file';
  const blocks = isOwnOnly ? [code.ownerOf(member.declaration.scope)] : code.named(ownerNameOf(member) ?? '');
  return blocks.flatMap((declaration) => (declaration?.kind === 'extension' ? { code, declaration } : []));
}
