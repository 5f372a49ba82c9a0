import { useNavigate } from 'react-router';
import { post, route } from '../api/request.ts';
import type { Commit } from '../api/types.ts';
import { ConfirmPlan } from '../ui/confirm.tsx';
import { shortId } from '../ui/format.ts';
import { pathTo } from '../ui/labels.tsx';
import { Changes } from './changes.tsx';

export function Rollback({ id, onClose }: { id: string; onClose(): void }) {
  const path = route`/memory/commits/${id}/rollback`;
  const navigate = useNavigate();
  const act = async () => {
    const commit = await post<Commit>(path);
    if (commit.status === 'unchanged') return 'Nothing was left to undo.';
    navigate(pathTo('commit', commit.id));
    return commit.status === 'committed' ? `Rolled back ${shortId(id)}.` : 'The rollback is waiting for review.';
  };
  return (
    <ConfirmPlan
      title={`Roll back ${shortId(id)}`}
      verb="Roll back"
      plan={() => post<Commit>(path, { dryRun: true })}
      isEmpty={({ changes }) => changes === 0}
      act={act}
      onClose={onClose}
    >
      {(preview) => (
        <>
          <p>
            {preview.changes > 0
              ? 'A new commit will make these changes. Later commits stay as they are.'
              : 'Nothing is left to undo.'}
          </p>
          <Changes commit={preview} />
        </>
      )}
    </ConfirmPlan>
  );
}
