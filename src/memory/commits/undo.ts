import { DocketError, newId, parseTime, shortId, TIME_HINT } from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import { describeTarget, type MemoryChange, type Revision } from '../model.ts';
import { currentRevisions, revisionsOf } from '../revisions.ts';
import { type CommitRow, changesOf, commitRow, commitsOf } from './commit.ts';
import { rebase } from './conflicts.ts';
import type { CommitProposal } from './submit.ts';

/** Builds the change that restores a revision or, for undefined, removes the target as if it had never existed. */
export const restoring = (target: string, revision: Revision | undefined): Omit<MemoryChange, 'before'> => ({
  target,
  after: revision?.value ?? null,
  supersededBy: revision?.supersededBy ?? null,
  restores: revision?.sameAs ?? 0,
});

export async function planRollback(view: View, id: string): Promise<CommitProposal> {
  const row = await appliedCommit(view, id);
  const made = await changesOf(view, row.id);
  const erased = made.find(({ revision }) => revision.isErased);
  if (erased)
    throw new DocketError(
      'erased',
      `Cannot roll back ${shortId(row.id)}: the ${describeTarget(erased.target)} was erased`,
    );
  const changes = await rebase(
    view,
    made.map(({ target, before, revision }) => ({ ...restoring(target, before), expects: revision.sameAs })),
    `roll back ${shortId(row.id)}`,
    'Roll that one back first, or restore the whole state.',
  );
  return {
    id: newId(),
    kind: 'rollback',
    message: `Roll back ${shortId(row.id)}`,
    changes,
    trust: 'owner',
    revertsId: row.id,
  };
}

export async function planRestore(view: View, point: string | Date): Promise<CommitProposal> {
  const seq = await seqAt(view, point);
  const touched = await revisionsOf(view)
    .clearSelect()
    .select('target')
    .where('from_seq', '>', seq)
    .orderBy('id')
    .execute();
  const targets = new Set(touched.map(({ target }) => target));
  const [then, now] = [await currentRevisions(view, targets, seq), await currentRevisions(view, targets)];
  const changes = [...targets]
    .map((target) => ({ ...restoring(target, then.get(target)), before: now.get(target) }))
    .filter(({ before, after, restores }) => before?.sameAs !== restores && (after || before?.value) && !after?.erased);
  const name = point instanceof Date ? point.toISOString() : point;
  return { id: newId(), kind: 'restore', message: `Restore the state as of ${name}`, changes, trust: 'owner' };
}

/** Returns the number of the ledger entry for a point in memory's history, which is given as a commit or a time. */
export async function seqAt(view: View, point: string | Date): Promise<number> {
  if (typeof point === 'string' && /^[0-9a-f]+$/i.test(point))
    return (await appliedCommit(view, point)).decided_seq ?? 0;
  const time = point instanceof Date ? point.getTime() : parseTime(point);
  if (time === undefined) throw new DocketError('invalid_input', `"${point}" is no commit's id, so it ${TIME_HINT}`);
  const applied = commitsOf(view).where('status', '=', 'committed').where('decided_at', '<=', time);
  return (await applied.orderBy('decided_seq', 'desc').limit(1).executeTakeFirst())?.decided_seq ?? 0;
}

async function appliedCommit(view: View, id: string): Promise<CommitRow> {
  const row = await commitRow(view, id);
  if (row.status === 'committed') return row;
  throw new DocketError('conflict', `Commit ${shortId(row.id)} was never applied: it is ${row.status}`);
}
