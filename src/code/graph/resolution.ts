import { isCallable, isType } from '../outline/symbol.ts';
import type { Entity } from './code-file.ts';
import { afterName, itemsIn, type NameUsage } from './expressions.ts';

/** What a name or an expression resolves to. An object resolves to the same thing as its class. */
export type Resolution =
  /** The name is declared in the project. Overloads, and names that several files define, have several entities. */
  | { is: 'declared'; entities: Entity[]; certain: boolean }
  | { is: 'module'; paths: readonly string[] }
  | Outside
  /** The name cannot be resolved, as for a member of a value with no declared type. */
  | { is: 'unknown' };

/** Something that the project does not declare, or a package, which is only a prefix of declared names. */
interface Outside {
  is: 'outside';
  /** The dotted name so far. Empty if it cannot lead to any declaration in the project. */
  name: string;
  /**
   * `unbound`: nothing declares or imports the name. `object`: a value of an outside type. `member`: a member of such a
   * value.
   */
  as?: 'unbound' | 'object' | 'member';
}

export const UNKNOWN: Resolution = { is: 'unknown' };
export const OUTSIDE: Resolution = { is: 'outside', name: '' };
export const OUTSIDE_OBJECT: Resolution = { is: 'outside', name: '', as: 'object' };

export const declared = (entities: Entity[], certain = true): Resolution | undefined =>
  entities.length > 0 ? { is: 'declared', entities, certain } : undefined;

export const entitiesOf = (resolution: Resolution | undefined): Entity[] =>
  resolution?.is === 'declared' ? resolution.entities : [];

/** Returns `result`, marked as uncertain if the `source` that it was derived from is uncertain. */
export const derivedFrom = (source: Resolution, result: Resolution): Resolution =>
  source.is === 'declared' && !source.certain && result.is === 'declared' ? { ...result, certain: false } : result;

/** Keeps the items that pass the test, or all items if none does. */
export function prefer<Item>(items: Item[], isBetter: (item: Item) => boolean): Item[] {
  return items.some(isBetter) ? items.filter(isBetter) : items;
}

/** Keeps the declarations of a name that fit the way in which the name is used. */
export function fittingUsage(entities: Entity[], usage: NameUsage | undefined): Entity[] {
  if (!usage || entities.length < 2) return entities;
  const isMixed = entities.some(({ declaration }) => declaration.kind === 'field');
  const byKind = isMixed
    ? prefer(entities, ({ declaration }) => isCallable(declaration.kind) === usage.isCall)
    : entities;
  return prefer(byKind, (entity) => accepts(entity, usage));
}

/** Whether a function can take that many arguments. Their types are not compared. */
export function accepts({ code, declaration }: Entity, { argumentCount, hasBlock }: NameUsage): boolean {
  if (argumentCount === undefined || isType(declaration.kind)) return true;
  const tokens = code.tokens();
  const opening = afterName(tokens, tokens.from(declaration.name.startIndex));
  if (!isCallable(declaration.kind) || tokens.at(opening) !== '(') return true;
  const parameters = itemsIn(tokens, opening).filter((words) => words.join() !== 'void' && words[0] !== 'this');
  const isRepeated = (words: string[]) =>
    words.some((word) => /^(\.\.\.|vararg|params)$/.test(word)) || words.at(-1) === '*';
  const minArguments = parameters.filter((words) => !words.includes('=') && !isRepeated(words)).length;
  const maxArguments = parameters.some(isRepeated) ? Number.POSITIVE_INFINITY : parameters.length;
  return argumentCount + Number(hasBlock ?? false) >= minArguments && argumentCount <= maxArguments;
}
