import { type Edit, type ItemEdit, isBlockEdit } from '../edits.ts';
import { blockTarget } from '../model.ts';

export type Insert = Extract<ItemEdit, { op: 'insert' }>;
export type Replace = Extract<ItemEdit, { op: 'replace' }>;

export const targetOf = (edit: Edit): string | undefined =>
  isBlockEdit(edit) ? blockTarget(edit.block) : 'item' in edit ? edit.item : undefined;

/** Checks whether an edit gives an item a value, by inserting or replacing it. */
export const setsItem = (edit: Edit): edit is Insert | Replace => !isBlockEdit(edit) && edit.op !== 'delete';

/** Lists the blocks and items that the edits change, derive from or supersede. */
export const targetsReadBy = (edits: readonly Edit[]): string[] => [
  ...edits.flatMap((edit) => targetOf(edit) ?? []),
  ...edits.filter(setsItem).flatMap((edit) => edit.derivedFrom ?? []),
  ...edits.flatMap((edit) => ('supersedes' in edit && edit.supersedes) || []),
];
