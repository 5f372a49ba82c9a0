import { DocketError } from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import { describeTarget, type MemoryChange, type Revision } from '../model.ts';
import { WorkingCopy } from './working-copy.ts';

export interface Expectation extends Omit<MemoryChange, 'before'> {
  /** The `sameAs` that the target must still have. */
  expects: number;
}

/**
 * Applies changes that were planned earlier to the current state, or throws an error that names the conflicting commit.
 * A commit that was itself rolled back is no conflict, so commits can be undone one after another.
 */
export async function rebase(
  view: View,
  expectations: readonly Expectation[],
  action: string,
  hint: string,
): Promise<MemoryChange[]> {
  const copy = new WorkingCopy(view);
  const values = expectations.flatMap(({ after }) => (after?.tier ? after : []));
  await copy.load(expectations.map(({ target }) => target));
  await copy.loadConflicting(
    values,
    values.map(({ content }) => content),
  );
  const conflict = (revision: Revision | undefined, what: string) =>
    new DocketError('conflict', `Cannot ${action}: commit ${revision?.commitId} has ${what} since`, {
      hint,
      details: { commitId: revision?.commitId, target: revision?.target },
    });

  for (const { target, expects, after } of expectations) {
    const current = copy.stored(target);
    if ((current?.sameAs ?? 0) !== expects) throw conflict(current, `changed the ${describeTarget(target)}`);
    copy.set(target, after);
  }
  const own = new Set(expectations.map(({ target }) => target));
  for (const { target, after, restores, past } of expectations) {
    const holder = after && copy.holderOfKey(after, target);
    if (holder) throw conflict(copy.stored(holder), `given the same key to the ${describeTarget(holder)}`);
    const isNew = after?.tier && !after.key && restores === undefined && !past?.length && !copy.stored(target);
    const twin = isNew && copy.duplicatesOf(after, target).find((other) => !own.has(other));
    if (twin) throw conflict(copy.stored(twin), `stored the same text as ${describeTarget(twin)}`);
  }
  return expectations.map(({ expects: _, ...change }) => ({ ...change, before: copy.stored(change.target) }));
}
