import { useGet } from '../api/queries.ts';
import type { CommitSummary } from '../api/types.ts';
import { Filters } from '../ui/filters.tsx';
import { isId } from '../ui/format.ts';
import { Paged } from '../ui/lists.tsx';
import { Empty, Loading } from '../ui/states.tsx';
import { useUrlState } from '../ui/url-state.ts';
import { CommitRow } from './commit-row.tsx';

export function History() {
  const { status, target } = useUrlState().values;
  const named = useGet<CommitSummary>(`/memory/commits/${target}`, {}, { enabled: isId(target) });
  const empty = (
    <Empty title="No commits here">
      {status || target
        ? 'Clear the filters to see the applied ones.'
        : 'Edit a block, and its commit starts the history.'}
    </Empty>
  );
  return (
    <>
      <Filters
        fields={{
          status: { label: 'Status', options: ['committed', 'quarantined', 'rejected'] },
          target: { label: 'Block, item or commit' },
        }}
      />
      {named.data ? (
        <ul className="rows card">
          <CommitRow commit={named.data} />
        </ul>
      ) : named.isLoading ? (
        <Loading />
      ) : (
        <Paged<CommitSummary> path="/memory/commits" filter={{ status, target }} empty={empty}>
          {(commit) => <CommitRow key={commit.id} commit={commit} />}
        </Paged>
      )}
    </>
  );
}
