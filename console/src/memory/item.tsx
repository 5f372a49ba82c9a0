import { Link, useParams } from 'react-router';
import { pathToProfile } from '../api/profile.ts';
import { useGet } from '../api/queries.ts';
import { route } from '../api/request.ts';
import type { Blame, MemoryItem } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { firstLine, fullDate, shortId } from '../ui/format.ts';
import { Badge, IdLink, pathTo, pathToMessage, Time, TrustBadge } from '../ui/labels.tsx';
import { Card, DetailList, Header, Row } from '../ui/layout.tsx';
import { Rows } from '../ui/lists.tsx';
import { Loaded } from '../ui/states.tsx';
import { StoredText } from '../ui/text.tsx';
import { ImpactOf } from './impact.tsx';

type Snapshot = NonNullable<Blame['history'][number]['value']>;

const MAX_ORIGINS = 20;

/**
 * Shows a memory item. The page loads the item's history, because that is still available after the item is deleted.
 */
export function ItemView() {
  const { id = '' } = useParams();
  const blame = useGet<Blame>(route`/memory/blame/${id}`);
  return (
    <>
      <Header title={`Item ${shortId(id)}`} breadcrumb={['/memory/items', 'Memory', shortId(id)]} />
      {blame.isError ? <Inherited id={id} /> : <Loaded query={blame}>{(blame) => <OwnItem {...blame} />}</Loaded>}
    </>
  );
}

function OwnItem({ target, history }: Blame) {
  const newestFirst = history.toReversed();
  const [latest] = newestFirst;
  const value = newestFirst.find(({ value }) => value)?.value;
  return (
    <>
      {latest && !latest.value && (
        <div className="callout warning">
          <p>
            This item was{' '}
            {latest.supersededBy ? (
              <>
                superseded by <IdLink kind="item" id={latest.supersededBy} />
              </>
            ) : (
              'deleted'
            )}{' '}
            in commit <IdLink kind="commit" id={latest.commitId} />, and new packets no longer include it.
          </p>
        </div>
      )}
      {latest?.value && <ExclusionNote id={target} />}
      {value && <ItemDetails value={value} />}
      <Card title="Versions">
        <Rows of={newestFirst}>
          {({ version, commitId, value }) => (
            <Row
              key={version}
              to={pathTo('commit', commitId)}
              title={value ? firstLine(value.content) : 'Removed'}
              after={<Badge>version {version}</Badge>}
            >
              <span className="mono">{shortId(commitId)}</span>
              {value && <span>{value.provenance.actor}</span>}
            </Row>
          )}
        </Rows>
      </Card>
      <ImpactOf target={`item:${target}`} />
    </>
  );
}

function ExclusionNote({ id }: { id: string }) {
  const { unfit } = useGet<MemoryItem>(route`/memory/items/${id}`).data ?? {};
  return (
    unfit && (
      <p className="callout warning">
        Packets do not include this item, because {unfit === 'expired' ? 'it has expired' : 'its confidence is too low'}
        .
      </p>
    )
  );
}

function Inherited({ id }: { id: string }) {
  const { prefix } = useMe();
  return (
    <Loaded query={useGet<MemoryItem>(route`/memory/items/${id}`)}>
      {({ profile, content }) => (
        <Card
          title={`Inherited from ${profile}`}
          aside={
            prefix !== null &&
            profile.startsWith(prefix) && <a href={pathToProfile(profile) + route`memory/items/${id}`}>Open it there</a>
          }
        >
          <div className="padded">
            <StoredText text={content} />
          </div>
        </Card>
      )}
    </Loaded>
  );
}

/**
 * Shows an item's content and provenance. The item is passed as one prop, because React would consume its `key` field
 * if it were spread.
 */
function ItemDetails({ value: { title, content, provenance, ...item } }: { value: Snapshot }) {
  const { actor, role, trust, commitId, sessionId, promotedBy, derivedFrom } = provenance;
  const origins = derivedFrom.slice(0, MAX_ORIGINS).map((id) =>
    id.includes(':') ? (
      <Link key={id} to={pathToMessage(id)}>
        message {id.split(':')[1]}
      </Link>
    ) : (
      <IdLink key={id} kind="item" id={id} />
    ),
  );
  return (
    <div className="halves">
      <Card
        title={title ?? 'Content'}
        aside={
          <>
            {item.pinned && <Badge tone="info">pinned</Badge>}
            <Badge>{item.tier}</Badge>
          </>
        }
      >
        <div className="padded ruled grow">
          <StoredText text={content} />
        </div>
        <div className="padded">
          <DetailList
            of={{
              Key: item.key,
              Tags: item.tags.join(', '),
              Namespace: item.namespace,
              Confidence: item.confidence,
              'Valid from': fullDate(item.validFrom),
              'Valid until': item.validUntil && fullDate(item.validUntil),
              Expires: item.expiresAt && <Time at={item.expiresAt} />,
            }}
          />
        </div>
      </Card>
      <Card title="Provenance" aside={<TrustBadge trust={trust} />}>
        <div className="padded">
          <DetailList
            of={{
              'Written by': actor === role ? actor : `${actor} (${role})`,
              Written: <Time at={item.updatedAt} />,
              Commit: <IdLink kind="commit" id={commitId} />,
              Session: sessionId && <IdLink kind="session" id={sessionId} />,
              'Promoted by': promotedBy,
              'Derived from': origins.length > 0 && (
                <span className="meta">
                  {origins}
                  {derivedFrom.length > MAX_ORIGINS && <span>and {derivedFrom.length - MAX_ORIGINS} more</span>}
                </span>
              ),
            }}
          />
        </div>
      </Card>
    </div>
  );
}
