import { isCallable, isType } from '../outline/symbol.ts';
import type { Entity } from './code-file.ts';
import { afterName, itemsIn, type Usage } from './expressions.ts';

/** What a name or an expression stands for. An object and its class have the same meaning. */
export type Meaning =
  /** Declarations in the project. There are several for overloads, and for a name that several files define. */
  | { is: 'declared'; entities: Entity[]; certain: boolean }
  | { is: 'module'; paths: readonly string[] }
  | Outside
  /** The name could mean anything, as when it is a member of a value whose type is not written down. */
  | { is: 'unknown' };

/** Something that the project does not declare, or a package, which is only a prefix of declared names. */
interface Outside {
  is: 'outside';
  /** The dotted name so far. It is empty where no declaration of the project can follow from it. */
  name: string;
  /** `unbound`: nothing declares or imports it. `object`: a value of an outside type. `member`: a member of one. */
  as?: 'unbound' | 'object' | 'member';
}

export const UNKNOWN: Meaning = { is: 'unknown' };
export const OUTSIDE: Meaning = { is: 'outside', name: '' };
export const OUTSIDE_OBJECT: Meaning = { is: 'outside', name: '', as: 'object' };

export const declared = (entities: Entity[], certain = true): Meaning | undefined =>
  entities.length > 0 ? { is: 'declared', entities, certain } : undefined;

export const entitiesOf = (meaning: Meaning | undefined): Entity[] =>
  meaning?.is === 'declared' ? meaning.entities : [];

/** What follows from an uncertain meaning is uncertain too. */
export const derivedFrom = (source: Meaning, result: Meaning): Meaning =>
  source.is === 'declared' && !source.certain && result.is === 'declared' ? { ...result, certain: false } : result;

export function prefer<Item>(items: Item[], isBetter: (item: Item) => boolean): Item[] {
  return items.some(isBetter) ? items.filter(isBetter) : items;
}

/** Keeps the declarations of a name that suit the way in which the name is used. */
export function suiting(entities: Entity[], usage: Usage | undefined): Entity[] {
  if (!usage || entities.length < 2) return entities;
  const isMixed = entities.some(({ declaration }) => declaration.kind === 'field');
  const byKind = isMixed
    ? prefer(entities, ({ declaration }) => isCallable(declaration.kind) === usage.isCall)
    : entities;
  return prefer(byKind, (entity) => accepts(entity, usage));
}

/** Whether a function can take that many arguments. Their types are not compared. */
export function accepts({ code, declaration }: Entity, { argumentCount, hasBlock }: Usage): boolean {
  if (argumentCount === undefined || isType(declaration.kind)) return true;
  const tokens = code.tokens();
  const opening = afterName(tokens, tokens.from(declaration.name.startIndex));
  if (!isCallable(declaration.kind) || tokens.at(opening) !== '(') return true;
  const parameters = itemsIn(tokens, opening).filter((words) => words.join() !== 'void' && words[0] !== 'this');
  const isRepeated = (words: string[]) =>
    words.some((word) => /^(\.\.\.|vararg|params)$/.test(word)) || words.at(-1) === '*';
  const least = parameters.filter((words) => !words.includes('=') && !isRepeated(words)).length;
  const most = parameters.some(isRepeated) ? Number.POSITIVE_INFINITY : parameters.length;
  return argumentCount + Number(hasBlock ?? false) >= least && argumentCount <= most;
}
