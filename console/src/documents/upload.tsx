import { useState } from 'react';
import { useChange } from '../api/queries.ts';
import { post } from '../api/request.ts';
import type { AddedDocument, StoredDocument } from '../api/types.ts';
import { annotate } from '../ui/annotate.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { base64Of } from '../ui/files.ts';
import { plural } from '../ui/format.ts';
import { Button, Checkbox, Field, type FieldReader, submitHandler } from '../ui/forms.tsx';
import { ErrorMessage } from '../ui/states.tsx';

/**
 * Uploads a document, or a new version of `replaced`. The dialog stays open afterwards, because the result may list
 * pages that could not be read.
 */
export function Upload({ replaced, onClose }: { replaced?: StoredDocument; onClose(): void }) {
  const [file, setFile] = useState<File>();
  const upload = useChange(async (field: FieldReader) =>
    post<AddedDocument>('/documents', {
      name: replaced?.name ?? (field('name').trim() || file?.name),
      base64: file && (await base64Of(file)),
      // If a flag is omitted, an existing document of the same name keeps its current setting.
      trusted: field('trusted') ? true : replaced && false,
      localOnly: field('localOnly') ? true : replaced && false,
    }),
  );
  return (
    <Dialog title={replaced ? `New version of ${replaced.name}` : 'Upload a document'} onClose={onClose}>
      <form className="stack" onSubmit={submitHandler(upload.mutate)}>
        <Field
          label="File: Markdown, text, HTML, PDF or DOCX"
          type="file"
          required
          onChange={({ target }) => setFile(target.files?.[0])}
        />
        {!replaced && (
          <Field label="Name. A document of the same name gets a new version" name="name" placeholder={file?.name} />
        )}
        <div>
          <Checkbox
            label="Trust it like the project's own files"
            name="trusted"
            defaultChecked={replaced && replaced.trust !== 'external'}
          />
          <Checkbox
            label="Keep it out of packets that may leave this machine"
            name="localOnly"
            defaultChecked={replaced?.localOnly}
          />
        </div>
        <ErrorMessage error={upload.error} />
        {upload.data && <Outcome {...upload.data} />}
        <div className="actions">
          <Button onClick={onClose}>{upload.data ? 'Done' : 'Cancel'}</Button>
          <Button type="submit" tone="primary" busy={upload.isPending}>
            Upload
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

const Outcome = ({ name, version, passages, created, notes }: AddedDocument) => (
  <div className={notes.length > 0 ? 'callout warning' : 'callout good'} role="status">
    <div className="grow">
      <strong>
        {annotate(
          created
            ? `${name} is at version ${version}, with ${plural(passages, 'passage')}`
            : `${name} had this text already`,
        )}
      </strong>
      {notes.map((note) => (
        <p key={note}>{annotate(note)}</p>
      ))}
    </div>
  </div>
);
