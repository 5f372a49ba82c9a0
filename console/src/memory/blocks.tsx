import { useState } from 'react';
import { Link } from 'react-router';
import { useGet } from '../api/queries.ts';
import { withQuery } from '../api/request.ts';
import type { MemoryBlock } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { annotate } from '../ui/annotate.tsx';
import { DamageNote } from '../ui/damage.tsx';
import { EditDialog } from '../ui/edit-dialog.tsx';
import { number } from '../ui/format.ts';
import { Button, Field, TextArea } from '../ui/forms.tsx';
import { Badge, Time } from '../ui/labels.tsx';
import { Card, Gauge } from '../ui/layout.tsx';
import { Loaded } from '../ui/states.tsx';
import { useUnsavedState } from '../ui/tab-state.ts';
import { StoredText } from '../ui/text.tsx';
import { commitEdit } from './commit-edit.ts';

export const Blocks = () => (
  <Loaded query={useGet<MemoryBlock[]>('/memory/blocks', { markDamaged: true })}>
    {(blocks) => (
      <>
        <DamageNote response={blocks} />
        <div className="blocks">
          {blocks.map((block) => (
            <Block key={block.name} block={block} />
          ))}
        </div>
      </>
    )}
  </Loaded>
);

function Block({ block }: { block: MemoryBlock }) {
  const { name, content, tokens, budget, version, updatedAt, provenance, inherited } = block;
  const { canManage } = useMe();
  const [isEditing, setEditing] = useState(false);
  const [draft] = useUnsavedState<Draft>(`block ${name}`);
  const usage = (
    <span className="usage">
      <span>
        <b>{number(tokens)}</b> / {number(budget)} tokens
      </span>
      <Gauge value={tokens} of={budget} />
    </span>
  );
  return (
    <Card title={<span className="mono">{name}</span>} aside={usage}>
      <div className="stack padded grow">
        {inherited.map(({ profile, content }) => (
          <div key={profile} className="inset">
            <small className="muted">Inherited from {profile}</small>
            <StoredText text={content} />
          </div>
        ))}
        {content ? (
          <StoredText text={content} />
        ) : (
          <p className="muted">Empty. What you write here goes into every packet.</p>
        )}
      </div>
      <div className="card-foot">
        <div className="meta grow">
          {version > 0 && <Link to={withQuery('/memory/commits', { target: name })}>Version {version}</Link>}
          {provenance && <span>{annotate(provenance.actor)}</span>}
          {updatedAt && <Time at={updatedAt} />}
        </div>
        {draft && <Badge tone="warning">unsaved draft</Badge>}
        {canManage && (
          <Button aria-label={`Edit ${name}`} onClick={() => setEditing(true)}>
            Edit
          </Button>
        )}
      </div>
      {isEditing && <Editor block={block} onClose={() => setEditing(false)} />}
    </Card>
  );
}

interface Draft {
  content: string;
  message: string;
  /** The block's version when editing began. It turns a concurrent change into a conflict instead of overwriting it. */
  version: number;
}

function Editor({ block, onClose }: { block: MemoryBlock; onClose(): void }) {
  const { name, budget } = block;
  const [opened] = useState<Draft>({ content: block.content, message: '', version: block.version });
  const [draft = opened, setDraft] = useUnsavedState<Draft>(`block ${name}`);
  const { content, message, version } = draft;
  const save = () =>
    commitEdit(message || `Edit ${name}`, { op: 'replace', block: name, content, expectVersion: version });
  return (
    <EditDialog
      title={`Edit ${name}`}
      verb="Commit"
      save={save}
      dropDraft={() => setDraft(undefined)}
      onClose={onClose}
    >
      <TextArea
        label={`Content, up to ${number(budget)} tokens`}
        rows={10}
        value={content}
        onChange={({ target }) => setDraft({ ...draft, content: target.value })}
      />
      <Field
        label="Commit message"
        placeholder={`Edit ${name}`}
        value={message}
        onChange={({ target }) => setDraft({ ...draft, message: target.value })}
      />
      {block.version !== version && (
        <div className="callout warning">
          <div className="grow">
            <strong>The block has changed since you began editing. It now says:</strong>
            <StoredText text={block.content} />
          </div>
          <Button onClick={() => setDraft({ ...draft, version: block.version })}>Overwrite it</Button>
        </div>
      )}
    </EditDialog>
  );
}
