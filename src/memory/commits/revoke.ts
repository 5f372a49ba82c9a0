import { groupBy, newId } from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import { selectIn } from '../../store/index.ts';
import type { MemoryChange } from '../model.ts';
import { hydrate, isImportedPast, revisionsOf } from '../revisions.ts';
import type { CommitProposal } from './submit.ts';
import { restoring } from './undo.ts';
import { WorkingCopy } from './working-copy.ts';

/** The scope of a revocation: every version of these targets, and everything that these commits did. */
export interface Taint {
  targets: ReadonlySet<string>;
  commits: ReadonlySet<string>;
}

/**
 * Plans to take each target back to before its first tainted version. A target that an owner has edited since is left
 * alone, and listed in `kept`.
 */
export async function planRevocation(
  view: View,
  taint: Taint,
  message: string,
): Promise<{ proposal: CommitProposal; kept: string[] }> {
  const touched = await selectIn(taint.commits, (batch) => revisionsOf(view).where('commit_id', 'in', batch).execute());
  // A fact that a revoked item had superseded becomes current again.
  const displaced = await revisionsOf(view)
    .where('superseded_by', 'is not', null)
    .where('to_seq', 'is', null)
    .execute();
  const targets = [
    ...taint.targets,
    ...touched.map(({ target }) => target),
    ...displaced.filter((row) => taint.targets.has(row.superseded_by ?? '')).map(({ target }) => target),
  ];
  const rows = await selectIn(targets, (batch) =>
    revisionsOf(view).where('target', 'in', batch).where('from_seq', 'is not', null).execute(),
  );
  const revisions = await hydrate(
    view,
    rows.filter((row) => !isImportedPast(row) && row.erased_seq === null).sort((a, b) => a.id - b.id),
  );

  const kept: string[] = [];
  const changes: MemoryChange[] = [];
  for (const [target, history] of groupBy(revisions, (revision) => revision.target)) {
    const first = taint.targets.has(target)
      ? 0
      : history.findIndex(
          ({ commitId, supersededBy }) => taint.commits.has(commitId) || taint.targets.has(supersededBy ?? ''),
        );
    const [before, clean] = [history.at(-1), history[first - 1]];
    if (first < 0 || !before || before.sameAs === (clean?.sameAs ?? 0) || (!before.value && !clean?.value)) continue;
    if (!taint.targets.has(target) && before.value?.provenance.role === 'owner') kept.push(target);
    else changes.push({ ...restoring(target, clean), before });
  }

  // A fact stays superseded if an untainted item has taken its key since.
  const copy = new WorkingCopy(view);
  await copy.loadConflicting(
    changes.flatMap(({ after }) => after ?? []),
    [],
  );
  for (const { target } of changes) copy.set(target, null);
  const fitting = changes.toReversed().filter(({ target, after }) => {
    const fits = !after || !copy.holderOfKey(after, target);
    if (fits) copy.set(target, after);
    return fits;
  });
  return { proposal: { id: newId(), kind: 'revoke', message, changes: fitting.reverse(), trust: 'owner' }, kept };
}
