import { useState } from 'react';
import { Link, useParams } from 'react-router';
import { useGet } from '../api/queries.ts';
import { request, route, withQuery } from '../api/request.ts';
import type { Session } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { DamageNote } from '../ui/damage.tsx';
import { EditDialog } from '../ui/edit-dialog.tsx';
import { plural, shortId } from '../ui/format.ts';
import { Button, Field, type FieldReader } from '../ui/forms.tsx';
import { Icon } from '../ui/icon.tsx';
import { Badge, pathTo, Time } from '../ui/labels.tsx';
import { Header, Tabs } from '../ui/layout.tsx';
import { ErrorMessage, Loaded } from '../ui/states.tsx';
import { Conversation } from './conversation.tsx';
import { Exported, useExport } from './export.tsx';
import { titleOf } from './sessions.tsx';
import { Timeline } from './timeline.tsx';

export function SessionView({ isTimeline = false }) {
  const { id = '' } = useParams();
  return (
    <Loaded query={useGet<Session>(route`/sessions/${id}`, { markDamaged: true })}>
      {(session) => (
        <div key={session.id} className="stack thread">
          <Head session={session} isTimeline={isTimeline} />
          {isTimeline ? <Timeline session={session} /> : <Conversation session={session} />}
        </div>
      )}
    </Loaded>
  );
}

function Head({ session, isTimeline }: { session: Session; isTimeline: boolean }) {
  const { id, messages, closedAt, createdAt } = session;
  const { canWrite, canInspect } = useMe();
  const exporting = useExport(session);
  const [isRenaming, setRenaming] = useState(false);
  const actions = (
    <>
      <Button onClick={() => setRenaming(true)}>Rename</Button>
      <Button tone="primary" busy={exporting.isPending} onClick={() => exporting.mutate()}>
        {!exporting.isPending && <Icon name="download" />}
        {exporting.isPending ? 'Exporting…' : 'Export Context Pack'}
      </Button>
    </>
  );
  const tabs = [
    { to: pathTo('session', id), label: 'Conversation', isCurrent: !isTimeline },
    { to: `${pathTo('session', id)}/timeline`, label: 'Timeline', isCurrent: isTimeline },
  ];
  return (
    <>
      <Header
        title={titleOf(session)}
        breadcrumb={['/sessions', 'Sessions', shortId(id)]}
        actions={canWrite && actions}
      >
        {closedAt && <Badge>closed</Badge>}
        <span>{plural(messages, 'message')}</span>
        <span>
          started <Time at={createdAt} />
        </span>
        <Link to={withQuery('/packets', { sessionId: id })}>Packets</Link>
        <Link to={withQuery('/sessions/packs', { sessionId: id })}>Context packs</Link>
      </Header>
      <DamageNote response={session.title} />
      <ErrorMessage error={exporting.error} />
      {exporting.data && <Exported {...exporting.data} session={session} />}
      {canInspect && <Tabs label="Session" tabs={tabs} />}
      {isRenaming && <Rename session={session} onClose={() => setRenaming(false)} />}
    </>
  );
}

function Rename({ session: { id, title }, onClose }: { session: Session; onClose(): void }) {
  const save = (field: FieldReader) =>
    request('PATCH', route`/sessions/${id}`, { body: { title: field('title').trim() } }).then(() => 'Renamed.');
  return (
    <EditDialog title="Rename the session" verb="Save" save={save} onClose={onClose}>
      <Field label="Title" name="title" defaultValue={title ?? ''} maxLength={500} required />
    </EditDialog>
  );
}
