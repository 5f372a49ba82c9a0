import { useQuery } from '@tanstack/react-query';
import { post } from '../api/request.ts';
import type { MemoryItem, MemoryMatch } from '../api/types.ts';
import { useAddress } from '../ui/address.ts';
import { Filters } from '../ui/filters.tsx';
import { firstLine, shortId } from '../ui/format.ts';
import { Badge, placeOf, Time, TrustBadge } from '../ui/labels.tsx';
import { Row } from '../ui/layout.tsx';
import { Paged } from '../ui/lists.tsx';
import { Empty, Loaded } from '../ui/states.tsx';

const MOST_MATCHES = 50;

export function Items() {
  const { q, tier } = useAddress().values;
  const empty = (
    <Empty title={tier ? `No ${tier} items` : 'No items yet'}>
      Add one with <code>docket memory add "This team uses pnpm"</code>, or let an agent propose some.
    </Empty>
  );
  return (
    <>
      <Filters
        verb="Search"
        fields={{
          q: { label: 'Words', type: 'search' },
          tier: { label: 'Tier', among: ['all', 'working', 'episodic', 'archival'] },
        }}
      />
      {q ? (
        <Matches query={q} tier={tier} />
      ) : (
        <Paged<MemoryItem> path="/memory/items" filter={{ tier }} empty={empty}>
          {rowOf}
        </Paged>
      )}
    </>
  );
}

function Matches({ query, tier }: { query: string; tier: string | undefined }) {
  const matches = useQuery({
    queryKey: ['/memory/search', query, tier],
    queryFn: () => post<MemoryMatch[]>('/memory/search', { query, tier, limit: MOST_MATCHES }),
  });
  return (
    <Loaded query={matches}>
      {(found) =>
        found.length === 0 ? (
          <Empty title="No item matches">Search goes by words. Try others, or another tier.</Empty>
        ) : (
          <>
            <ul className="rows card">{found.map(rowOf)}</ul>
            {found.length === MOST_MATCHES && (
              <p className="muted">These are the best {MOST_MATCHES}. More words narrow it down.</p>
            )}
          </>
        )
      }
    </Loaded>
  );
}

const rowOf = ({ id, title, content, tier, key, pinned, provenance, updatedAt }: MemoryItem) => (
  <Row
    key={id}
    to={placeOf('item', id)}
    title={title ? `${title}: ${firstLine(content)}` : firstLine(content)}
    after={
      <>
        {pinned && <Badge tone="info">pinned</Badge>}
        {provenance.trust === 'external' && <TrustBadge trust="external" />}
        <Badge>{tier}</Badge>
      </>
    }
  >
    <span className="mono">{shortId(id)}</span>
    {key && <span>{key}</span>}
    <span>{provenance.actor}</span>
    <Time at={updatedAt} />
  </Row>
);
