import { useState } from 'react';
import type { DocumentMatch, StoredDocument } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { Filters } from '../ui/filters.tsx';
import { plural, shortId } from '../ui/format.ts';
import { Button } from '../ui/forms.tsx';
import { Icon } from '../ui/icon.tsx';
import { Badge, pathTo, Time, TrustBadge } from '../ui/labels.tsx';
import { Header, Row } from '../ui/layout.tsx';
import { IdMatch, Paged, SearchResults } from '../ui/lists.tsx';
import { Empty } from '../ui/states.tsx';
import { useUrlState } from '../ui/url-state.ts';
import { Upload } from './upload.tsx';

export function Documents() {
  const { q, status } = useUrlState().values;
  const { canManage } = useMe();
  const [isUploading, setUploading] = useState(false);
  const empty = (
    <Empty title={status ? 'No removed documents' : 'No documents yet'}>
      Passages of a handbook or a policy are added to packets when they match the task.
    </Empty>
  );
  return (
    <>
      <Header
        title="Documents"
        actions={
          canManage && (
            <Button tone="primary" onClick={() => setUploading(true)}>
              Upload…
            </Button>
          )
        }
      >
        Texts that packets can quote, a passage at a time.
      </Header>
      <Filters
        verb="Search"
        fields={{
          q: { label: 'Words in a passage, or an id', type: 'search' },
          status: { label: 'Status', options: ['current', 'removed'] },
        }}
      />
      <IdMatch<StoredDocument> path="/documents" text={q}>
        {rowOf}
      </IdMatch>
      {q ? (
        <Matches query={q} />
      ) : (
        <Paged<StoredDocument> path="/documents" filter={{ removed: status === 'removed' }} empty={empty}>
          {rowOf}
        </Paged>
      )}
      {isUploading && <Upload onClose={() => setUploading(false)} />}
    </>
  );
}

export const DocumentBadges = ({ document: { removed, localOnly, inFolder, trust } }: { document: StoredDocument }) => (
  <>
    {removed && <Badge tone="danger">removed</Badge>}
    {localOnly && <Badge>local only</Badge>}
    {inFolder && <Badge>from a folder</Badge>}
    <TrustBadge trust={trust} />
  </>
);

const rowOf = (document: StoredDocument) => (
  <Row
    key={document.id}
    to={pathTo('document', document.id)}
    title={document.name}
    before={<Icon name="document" />}
    after={<DocumentBadges document={document} />}
  >
    <span className="mono">{shortId(document.id)}</span>
    <span>version {document.version}</span>
    <span>{plural(document.passages, 'passage')}</span>
    <Time at={document.updatedAt} />
  </Row>
);

function Matches({ query }: { query: string }) {
  const { profile: own } = useMe();
  const empty = <Empty title="No passage matches">Only current documents are searched. Try other words.</Empty>;
  return (
    <SearchResults<DocumentMatch> path="/documents/search" request={{ query }} empty={empty}>
      {({ documentId, profile, name, heading, page, text }, index) => (
        <Row key={index} to={profile === own ? pathTo('document', documentId) : undefined} title={text}>
          <span>{name}</span>
          {heading && <span>{heading}</span>}
          {page && <span>page {page}</span>}
          {profile !== own && <span>inherited from {profile}</span>}
        </Row>
      )}
    </SearchResults>
  );
}
