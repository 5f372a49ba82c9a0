import { useMutation } from '@tanstack/react-query';
import { useEffect } from 'react';
import { useNavigate } from 'react-router';
import { useChange } from '../api/queries.ts';
import { post, route } from '../api/request.ts';
import type { Commit } from '../api/types.ts';
import { Dialog } from '../ui/dialog.tsx';
import { shortId } from '../ui/format.ts';
import { Button } from '../ui/forms.tsx';
import { placeOf } from '../ui/labels.tsx';
import { notify } from '../ui/notices.tsx';
import { Loading, Problem } from '../ui/states.tsx';
import { Changes } from './changes.tsx';

export function Rollback({ id, onClose }: { id: string; onClose(): void }) {
  const path = route`/memory/commits/${id}/rollback`;
  const navigate = useNavigate();
  const {
    data: preview,
    error,
    mutate: showPreview,
  } = useMutation({ mutationFn: () => post<Commit>(path, { dryRun: true }) });
  useEffect(() => showPreview(), [showPreview]);
  const rollback = useChange(async () => {
    const commit = await post<Commit>(path);
    onClose();
    if (commit.status === 'unchanged') return notify('Nothing was left to undo.');
    notify(commit.status === 'committed' ? `Rolled back ${shortId(id)}.` : 'The rollback waits for review.');
    navigate(placeOf('commit', commit.id));
  });
  const hasChanges = Boolean(preview?.changes);
  return (
    <Dialog title={`Roll back ${shortId(id)}`} onClose={onClose}>
      {!preview && !error && <Loading />}
      {preview && (
        <p>
          {hasChanges
            ? 'A new commit will make these changes. Later commits stay as they are.'
            : 'Nothing is left to undo.'}
        </p>
      )}
      {preview && <Changes commit={preview} />}
      <Problem error={error ?? rollback.error} />
      <div className="actions">
        <Button onClick={onClose}>Cancel</Button>
        <Button tone="danger" disabled={!hasChanges} busy={rollback.isPending} onClick={() => rollback.mutate()}>
          Roll back
        </Button>
      </div>
    </Dialog>
  );
}
