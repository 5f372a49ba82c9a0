import type { ReactNode } from 'react';
import { useChange } from '../api/queries.ts';
import { Dialog } from './dialog.tsx';
import { Button, type FieldReader, submitHandler } from './forms.tsx';
import { notify } from './notices.tsx';
import { ErrorMessage } from './states.tsx';

interface Props {
  title: string;
  verb: string;
  /** Saves the form, and returns the notice to show. */
  save(field: FieldReader): Promise<string>;
  /** Deletes the draft. It is called only on Discard and after a save, so Escape loses nothing. */
  dropDraft?(): void;
  onClose(): void;
  children: ReactNode;
}

export function EditDialog({ title, verb, save, dropDraft, onClose, children }: Props) {
  const end = () => {
    dropDraft?.();
    onClose();
  };
  const saving = useChange(async (field: FieldReader) => {
    notify(await save(field));
    end();
  });
  return (
    <Dialog title={title} onClose={onClose}>
      <form className="stack" onSubmit={submitHandler(saving.mutate)}>
        {children}
        <ErrorMessage error={saving.error} />
        <div className="actions">
          <Button onClick={end}>{dropDraft ? 'Discard' : 'Cancel'}</Button>
          <Button type="submit" tone="primary" busy={saving.isPending}>
            {verb}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
