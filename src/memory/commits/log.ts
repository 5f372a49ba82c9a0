import { sql } from 'kysely';
import { type Caller, type Page, toPage } from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import {
  type Commit,
  type CommitRow,
  type CommitSummary,
  commitRow,
  commitSummaries,
  commitsOf,
  readCommit,
} from './commit.ts';

export interface LogFilter {
  status: CommitRow['status'];
  target?: string | undefined;
  limit: number;
  cursor?: number | null | undefined;
}

/**
 * Checks whether a commit's text is hidden from the caller. An agent must not read another actor's quarantined or
 * rejected commits in the log.
 */
const isHiddenFrom = ({ role, actor }: Caller, row: CommitRow): boolean =>
  role === 'agent' && row.status !== 'committed' && (row.actor !== actor || row.role !== role);

export async function logOf(
  view: View,
  caller: Caller,
  { status, target, limit, cursor }: LogFilter,
): Promise<Page<CommitSummary>> {
  const order = sql.ref(status === 'quarantined' ? 'seq' : 'decided_seq');
  let query = commitsOf(view).where('status', '=', status);
  if (target) {
    const touching = view.db
      .selectFrom('memory_revisions')
      .select('commit_id')
      .where('profile', '=', view.profile)
      .where('target', '=', target);
    query = query.where('id', 'in', touching);
  }
  if (cursor) query = query.where(order, '<', cursor);
  const rows = await query
    .orderBy(order, 'desc')
    .limit(limit + 1)
    .execute();
  const { items, nextCursor } = toPage(
    rows.map((row) => ({ row, seq: row.decided_seq ?? row.seq })),
    limit,
  );
  const hidden = new Set(rows.filter((row) => isHiddenFrom(caller, row)).map(({ id }) => id));
  const summaries = await commitSummaries(
    view,
    items.map(({ row }) => row),
  );
  return {
    items: summaries.map((commit) => (hidden.has(commit.id) ? { ...commit, message: '' } : commit)),
    nextCursor,
  };
}

export async function showCommit(view: View, caller: Caller, id: string): Promise<Commit> {
  const row = await commitRow(view, id);
  const commit = await readCommit(view, row);
  return isHiddenFrom(caller, row) ? { ...commit, message: '', receipt: { ...commit.receipt, changes: [] } } : commit;
}
