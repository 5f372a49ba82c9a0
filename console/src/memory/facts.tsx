import { useState } from 'react';
import { Link } from 'react-router';
import { useChange } from '../api/queries.ts';
import type { Fact, MemoryItem } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { annotate } from '../ui/annotate.tsx';
import { EditDialog } from '../ui/edit-dialog.tsx';
import { fullDate } from '../ui/format.ts';
import { Button, Field, submitHandler, TextArea } from '../ui/forms.tsx';
import { IdLink, pathToMessage, TrustBadge } from '../ui/labels.tsx';
import { Paged } from '../ui/lists.tsx';
import { notify } from '../ui/notices.tsx';
import { Empty, ErrorMessage } from '../ui/states.tsx';
import { useUnsavedState } from '../ui/tab-state.ts';
import { StoredText } from '../ui/text.tsx';
import { commitEdit } from './commit-edit.ts';
import { ForgetFact, ForgetSubject } from './forget.tsx';
import { ItemBadges } from './items.tsx';

export function FactList() {
  const { profile, erase } = useMe();
  const [subject, setSubject] = useState('');
  const empty = <Empty title="No facts yet">They are learned from conversations, or proposed by agents.</Empty>;
  return (
    <>
      <div className="header level">
        <h2 className="subject grow">What Docket knows about {annotate(profile)}</h2>
        {erase && (
          <form className="toolbar" onSubmit={submitHandler((field) => setSubject(field('about').trim()))}>
            <Field label="Forget everything about" name="about" required grow />
            <Button type="submit">Find…</Button>
          </form>
        )}
      </div>
      <Paged<Fact> path="/facts" className="blocks" empty={empty}>
        {(fact) => <FactCard key={fact.id} fact={fact} />}
      </Paged>
      {subject && <ForgetSubject about={subject} onClose={() => setSubject('')} />}
    </>
  );
}

function FactCard({ fact }: { fact: Fact }) {
  const { id, key, title, content, version, pinned, unfit, validUntil, provenance, earlier, messages } = fact;
  const { canManage, erase } = useMe();
  const [dialog, setDialog] = useState<'edit' | 'forget'>();
  const close = () => setDialog(undefined);
  const pin = useChange(() =>
    commitEdit(pinned ? 'Unpin a fact' : 'Pin a fact', {
      op: 'replace',
      item: id,
      pinned: !pinned,
      expectVersion: version,
    }).then(notify),
  );
  const versions = [fact, ...earlier];
  // A corrected fact keeps its source messages, so each message is shown with the oldest version that cites it.
  const messagesOf = (step: MemoryItem) =>
    messages.filter(
      (message) => step === versions.findLast(({ provenance }) => provenance.derivedFrom.includes(message.id)),
    );
  return (
    <li className="card">
      <div className="stack padded grow">
        <div className="fact">
          {title && <strong>{annotate(title)}</strong>}
          <StoredText text={content} first={1000} />
        </div>
        <ol className="steps" aria-label="Timeline">
          {versions.map((step, at) => (
            <TimelineStep
              key={`${step.id} ${step.version}`}
              step={step}
              next={versions[at - 1]}
              previous={versions[at + 1]}
              messages={messagesOf(step)}
            />
          ))}
        </ol>
        <ErrorMessage error={pin.error} />
      </div>
      <div className="card-foot">
        <div className="meta grow">
          <IdLink kind="item" id={id} />
          {key && <span>{annotate(key)}</span>}
          <ItemBadges {...{ pinned, unfit, validUntil }} />
          {provenance.trust === 'external' && <TrustBadge trust="external" />}
        </div>
        <div className="actions">
          {canManage && <Button onClick={() => setDialog('edit')}>Edit</Button>}
          {canManage && (
            <Button busy={pin.isPending} onClick={() => pin.mutate()}>
              {pinned ? 'Unpin' : 'Pin'}
            </Button>
          )}
          {erase && (
            <Button tone="danger" onClick={() => setDialog('forget')}>
              Forget…
            </Button>
          )}
        </div>
      </div>
      {dialog === 'edit' && <FactEditor fact={fact} onClose={close} />}
      {dialog === 'forget' && <ForgetFact fact={fact} onClose={close} />}
    </li>
  );
}

interface TimelineStepProps {
  step: MemoryItem;
  /** The versions that come after and before this one in time. */
  next: MemoryItem | undefined;
  previous: MemoryItem | undefined;
  messages: Fact['messages'];
}

/**
 * Shows one step of a fact's timeline. A new version of the same item is a correction, whereas a different item means
 * that the fact itself changed.
 */
function TimelineStep({
  step: { id, content, validFrom, validUntil, updatedAt, provenance },
  next,
  previous,
  messages,
}: TimelineStepProps) {
  const isCorrection = previous?.id === id;
  const period = validUntil
    ? `${fullDate(validFrom)} to ${fullDate(validUntil)}`
    : `${next ? 'From' : 'Since'} ${fullDate(validFrom)}`;
  return (
    <li className={next ? 'past' : undefined}>
      <div className="meta">
        <b>{isCorrection ? `Edited ${fullDate(updatedAt)}` : period}</b>
        <span>by {annotate(provenance.actor)}</span>
      </div>
      {next && <StoredText text={content} first={400} />}
      {messages.map((message) => (
        <Link key={message.id} className="quote" to={pathToMessage(message.id)}>
          {annotate(`${message.name ?? message.role}: “${message.excerpt}”`)}
        </Link>
      ))}
    </li>
  );
}

function FactEditor({ fact, onClose }: { fact: Fact; onClose(): void }) {
  const [{ version }] = useState(fact);
  const [content = fact.content, setContent] = useUnsavedState<string>(`fact ${fact.id}`);
  const save = () => commitEdit('Correct a fact', { op: 'replace', item: fact.id, content, expectVersion: version });
  return (
    <EditDialog title="Edit a fact" verb="Commit" save={save} dropDraft={() => setContent(undefined)} onClose={onClose}>
      <TextArea label="Fact" rows={4} required value={content} onChange={({ target }) => setContent(target.value)} />
    </EditDialog>
  );
}
