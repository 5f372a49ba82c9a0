import { useState } from 'react';
import { Link, useParams } from 'react-router';
import { useGet } from '../api/queries.ts';
import { remove, route, withQuery } from '../api/request.ts';
import type { DocumentHistory, DocumentPassage, Page } from '../api/types.ts';
import { pathToImpact } from '../memory/impact.tsx';
import { useMe } from '../shell/me.ts';
import { annotate } from '../ui/annotate.tsx';
import { Confirm } from '../ui/confirm.tsx';
import { DamagedEntries, DamageNote } from '../ui/damage.tsx';
import { plural, shortId } from '../ui/format.ts';
import { Button } from '../ui/forms.tsx';
import { Time } from '../ui/labels.tsx';
import { Card, Header, Row, Tabs } from '../ui/layout.tsx';
import { Pager, Rows } from '../ui/lists.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { StoredText } from '../ui/text.tsx';
import { useUrlState } from '../ui/url-state.ts';
import { DocumentBadges } from './documents.tsx';
import { Upload } from './upload.tsx';

export function DocumentView() {
  const { id = '' } = useParams();
  return (
    <Loaded query={useGet<DocumentHistory>(route`/documents/${id}`, { markDamaged: true })}>
      {(document) => <DocumentPage key={document.id} document={document} />}
    </Loaded>
  );
}

function DocumentPage({ document }: { document: DocumentHistory }) {
  const { id, name, format, pages, passages, removed, version, versions, damagedEntries } = document;
  const showsEarlier = useUrlState().values.passages === 'earlier';
  const { canManage, canInspect, erase } = useMe();
  const [dialog, setDialog] = useState<'upload' | 'remove'>();
  const close = () => setDialog(undefined);
  const tabs = [
    { to: '?', label: 'Current version', isCurrent: !showsEarlier },
    { to: '?passages=earlier', label: 'Earlier versions', isCurrent: showsEarlier },
  ];
  const actions = (
    <>
      {canManage && <Button onClick={() => setDialog('upload')}>Upload a new version…</Button>}
      {canManage && !removed && (
        <Button tone="danger" onClick={() => setDialog('remove')}>
          Remove…
        </Button>
      )}
      {erase && removed && (
        <Link className="button danger" to={withQuery('/admin/erasure', { kind: 'document', id })}>
          Erase…
        </Link>
      )}
    </>
  );
  return (
    <>
      <Header title={name} breadcrumb={['/documents', 'Documents', shortId(id)]} actions={actions}>
        <DocumentBadges document={document} />
        <span>{format}</span>
        {pages && <span>{plural(pages, 'page')}</span>}
      </Header>
      <DamageNote response={name} />
      <DamagedEntries entries={damagedEntries} />
      {(version > 1 || removed) && <Tabs label="Passages" tabs={tabs} />}
      <div className="halves top">
        <Card title={showsEarlier ? 'Passages of earlier versions' : 'Passages'}>
          {showsEarlier ? (
            <EarlierPassages id={id} />
          ) : removed ? (
            <Empty title="New packets no longer include this document">
              Earlier packets still show what they held, until it is erased.
            </Empty>
          ) : (
            <Passages id={id} />
          )}
        </Card>
        <Card title="Versions">
          <Rows of={versions}>
            {({ version, passages, actor, createdAt }) => (
              <Row
                key={version}
                title={`Version ${version}`}
                after={canInspect && <Link to={pathToImpact(`document:${id}@${version}`)}>Packets with it</Link>}
              >
                <span>{plural(passages, 'passage')}</span>
                <span>{actor}</span>
                <Time at={createdAt} />
              </Row>
            )}
          </Rows>
        </Card>
      </div>
      {dialog === 'upload' && <Upload replaced={document} onClose={close} />}
      {dialog === 'remove' && (
        <Confirm
          title={`Remove ${name}`}
          verb="Remove"
          act={() => remove(route`/documents/${id}`).then(() => 'Removed.')}
          onClose={close}
        >
          <p>
            New packets will no longer get its {plural(passages, 'passage')}. Earlier packets keep what they held, and
            uploading it again brings it back.
          </p>
        </Confirm>
      )}
    </>
  );
}

function EarlierPassages({ id }: { id: string }) {
  if (!useMe().canInspect)
    return <Empty title="An agent's key cannot read these">Earlier versions may have been local only.</Empty>;
  return (
    <>
      <p className="padded ruled muted">
        These passages were replaced or removed, and no new packet gets them. They are listed oldest first, because
        Docket keeps their text but not the layout of each version. Passages that did not change are under “Current
        version”.
      </p>
      <Passages id={id} earlier />
    </>
  );
}

function Passages({ id, earlier = false }: { id: string; earlier?: boolean }) {
  const { cursor } = useUrlState().values;
  return (
    <Loaded
      query={useGet<Page<DocumentPassage>>(route`/documents/${id}/passages`, { earlier, cursor, markDamaged: true })}
    >
      {({ items, nextCursor }) => (
        <>
          <DamageNote response={items} />
          {earlier && items.length === 0 && (
            <Empty title="No passage was replaced">The current version still has every earlier passage.</Empty>
          )}
          <Rows of={items}>
            {({ heading, page, text }, index) => (
              <li key={index} className="row">
                <div className="row-main">
                  <div className="meta">
                    {heading && <b>{annotate(heading)}</b>}
                    {page && <span>page {page}</span>}
                  </div>
                  <StoredText text={text} />
                </div>
              </li>
            )}
          </Rows>
          <Pager nextCursor={nextCursor} labels={['First', 'Previous', 'Next']} />
        </>
      )}
    </Loaded>
  );
}
