import { refresh, useGet } from '../api/queries.ts';
import { route } from '../api/request.ts';
import type { Approval, CommitSummary, Page } from '../api/types.ts';
import { useMe } from '../shell/me.ts';

export type ReviewEntry = { id: string } & (
  | { kind: 'commits'; commit: CommitSummary }
  | { kind: 'approvals'; approval: Approval }
);

export const pathToEntry = ({ kind, id }: ReviewEntry): string => route`/review/${kind}/${id}`;

/** Loads one page of pending approvals and one of quarantined commits. Approvals come first, because they expire. */
export function useWaiting(cursors: { commits?: string; approvals?: string } = {}) {
  const approvals = useGet<Page<Approval>>(
    '/approvals',
    { status: 'pending', cursor: cursors.approvals, markDamaged: true },
    { enabled: useMe().canInspect },
  );
  const commits = useGet<Page<CommitSummary>>('/memory/commits', {
    status: 'quarantined',
    cursor: cursors.commits,
    markDamaged: true,
  });
  const entries: ReviewEntry[] = [
    ...(approvals.data?.items ?? [])
      .filter(({ status }) => status === 'pending')
      .map((approval) => ({ kind: 'approvals' as const, id: approval.id, approval })),
    ...(commits.data?.items ?? []).map((commit) => ({ kind: 'commits' as const, id: commit.id, commit })),
  ];
  const next = { approvals: approvals.data?.nextCursor ?? null, commits: commits.data?.nextCursor ?? null };
  return {
    entries,
    next,
    nextExpiry: entries.flatMap((entry) => (entry.kind === 'approvals' ? entry.approval.expiresAt : [])).sort()[0],
    count: entries.length > 0 ? `${entries.length}${next.approvals || next.commits ? '+' : ''}` : undefined,
    isPending: approvals.isLoading || commits.isPending,
    isFetching: approvals.isFetching || commits.isFetching,
    error: approvals.error ?? commits.error,
    retry: refresh,
  };
}
