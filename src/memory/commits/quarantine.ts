import { type Config, DocketError, groupBy, shortId } from '../../base/index.ts';
import type { Journal } from '../../ledger/index.ts';
import { assertWithinBudget } from '../gates/review.ts';
import { withheldItems } from '../indexing.ts';
import type { MemoryValue } from '../model.ts';
import { hydrate, isImportedPast, revisionsOf } from '../revisions.ts';
import { writeRevisions } from './apply.ts';
import { type Commit, type CommitRow, changesOf, commitRow, latestCommit, readCommit } from './commit.ts';
import { rebase } from './conflicts.ts';
import { record } from './submit.ts';

/** Applies a quarantined commit exactly as it was reviewed, or throws and applies nothing. */
export async function promote(journal: Journal, config: Config, id: string): Promise<Commit> {
  const { caller } = journal;
  const row = await waitingCommit(journal, id);
  const proposed = await changesOf(journal, row.id);
  const rows = await revisionsOf(journal).where('commit_id', '=', row.id).execute();
  const past = groupBy(
    await hydrate(
      journal,
      rows.filter(isImportedPast).sort((a, b) => a.id - b.id),
    ),
    ({ target }) => target,
  );
  const cleared = ({ provenance, ...value }: MemoryValue): MemoryValue => ({
    ...value,
    provenance: {
      ...provenance,
      trust: provenance.trust === 'external' ? 'agent' : provenance.trust,
      promotedBy: caller.actor,
    },
  });
  const changes = await rebase(
    journal,
    proposed.map(({ target, before, after, supersededBy, version }) => ({
      target,
      after: after && cleared(after),
      supersededBy,
      past: past.get(target),
      expects: before?.sameAs ?? 0,
      ...(!before && version !== 1 && { version }),
    })),
    `promote ${shortId(row.id)}`,
    'Reject it, and make the edit again on the present state.',
  );
  for (const change of changes) assertWithinBudget(change, config);

  // The proposal stays on the ledger, but its rows are replaced by the applied revisions.
  await withheldItems(journal).remove(rows.map(({ id }) => id));
  const revisions = await writeRevisions(journal, row.id, changes, true);
  await journal.rows.delete('memory_revisions', { commit_id: row.id, from_seq: null });
  const decided = await decide(journal, { ...row, parent_id: (await latestCommit(journal))?.id ?? null }, 'committed');
  await record(journal, 'memory.promoted', decided, revisions);
  return readCommit(journal, decided);
}

export async function reject(journal: Journal, id: string): Promise<Commit> {
  const row = await waitingCommit(journal, id);
  const rows = await revisionsOf(journal).where('commit_id', '=', row.id).execute();
  await withheldItems(journal).remove(rows.map(({ id }) => id));
  const decided = await decide(journal, row, 'rejected');
  journal.append({ type: 'memory.rejected', subject: row.id });
  return readCommit(journal, decided);
}

async function waitingCommit(journal: Journal, id: string): Promise<CommitRow> {
  // "last" is refused, because an agent could add another commit between the owner's reading and the decision.
  if (id === 'last') {
    throw new DocketError('invalid_input', 'A commit that waits must be named by its id', {
      hint: 'Or go through them with: docket memory review',
    });
  }
  const row = await commitRow(journal, id);
  if (row.status === 'quarantined') return row;
  throw new DocketError('conflict', `Commit ${shortId(row.id)} is not in quarantine: it was ${row.status}`);
}

async function decide(
  { rows, caller, now, nextSeq }: Journal,
  row: CommitRow,
  status: CommitRow['status'],
): Promise<CommitRow> {
  const decision = {
    status,
    parent_id: row.parent_id,
    decided_seq: nextSeq,
    decided_at: now,
    decided_by: caller.actor,
  };
  await rows.update('memory_commits', { id: row.id }, decision);
  return { ...row, ...decision };
}
