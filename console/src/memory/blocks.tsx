import { useState } from 'react';
import { Link } from 'react-router';
import { useChange, useGet } from '../api/queries.ts';
import { post, withQuery } from '../api/request.ts';
import type { Commit, MemoryBlock } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { Dialog } from '../ui/dialog.tsx';
import { number, shortId } from '../ui/format.ts';
import { Button, Field, submitted, TextArea } from '../ui/forms.tsx';
import { Time } from '../ui/labels.tsx';
import { Card, Gauge } from '../ui/layout.tsx';
import { notify } from '../ui/notices.tsx';
import { Loaded, Problem } from '../ui/states.tsx';
import { StoredText } from '../ui/text.tsx';

export const Blocks = () => (
  <Loaded query={useGet<MemoryBlock[]>('/memory/blocks')}>
    {(blocks) => (
      <div className="blocks">
        {blocks.map((block) => (
          <Block key={block.name} block={block} />
        ))}
      </div>
    )}
  </Loaded>
);

function Block({ block }: { block: MemoryBlock }) {
  const { name, content, tokens, budget, version, updatedAt, provenance, inherited } = block;
  const { canWrite } = useMe();
  // The block as it was when the editor opened, so that a change made meanwhile is a conflict and is not overwritten.
  const [edited, setEdited] = useState<MemoryBlock>();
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
          {provenance && <span>{provenance.actor}</span>}
          {updatedAt && <Time at={updatedAt} />}
        </div>
        {canWrite && (
          <Button aria-label={`Edit ${name}`} onClick={() => setEdited(block)}>
            Edit
          </Button>
        )}
      </div>
      {edited && (
        <Editor block={edited} latest={block} onClose={() => setEdited(undefined)} onRebase={() => setEdited(block)} />
      )}
    </Card>
  );
}

const OUTCOMES: Partial<Record<Commit['status'], string>> = {
  quarantined: 'The edit waits for review.',
  unchanged: 'Nothing changed.',
};

interface EditorProps {
  block: MemoryBlock;
  latest: MemoryBlock;
  onClose(): void;
  onRebase(): void;
}

function Editor({ block: { name, content, version, budget }, latest, onClose, onRebase }: EditorProps) {
  const save = useChange(async (field: (name: string) => string) => {
    const { id, status } = await post<Commit>('/memory/commits', {
      message: field('message') || `Edit ${name}`,
      edits: [{ op: 'replace', block: name, content: field('content'), expectVersion: version }],
    });
    notify(OUTCOMES[status] ?? `Committed as ${shortId(id)}.`);
    onClose();
  });
  return (
    <Dialog title={`Edit ${name}`} onClose={onClose}>
      <form className="stack" onSubmit={submitted(save.mutate)}>
        <TextArea label={`Content, up to ${number(budget)} tokens`} name="content" rows={10} defaultValue={content} />
        <Field label="Commit message" name="message" placeholder={`Edit ${name}`} />
        <Problem error={save.error} />
        {latest.version !== version && (
          <div className="callout warning">
            <div className="grow">
              <strong>It has changed since you began, and now says:</strong>
              <StoredText text={latest.content} />
            </div>
            <Button
              onClick={() => {
                save.reset();
                onRebase();
              }}
            >
              Edit over it
            </Button>
          </div>
        )}
        <div className="actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" tone="primary" busy={save.isPending}>
            Commit
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
