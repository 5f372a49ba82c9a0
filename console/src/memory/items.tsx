import type { MemoryItem, MemoryMatch } from '../api/types.ts';
import { Filters } from '../ui/filters.tsx';
import { firstLine, inWords, isId, shortId } from '../ui/format.ts';
import { Badge, pathTo, Time, TrustBadge } from '../ui/labels.tsx';
import { Row } from '../ui/layout.tsx';
import { IdMatch, Paged, SearchResults } from '../ui/lists.tsx';
import { Empty } from '../ui/states.tsx';
import { useUrlState } from '../ui/url-state.ts';

export function Items() {
  const { q, tier } = useUrlState().values;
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
          q: { label: 'Words or id', type: 'search' },
          tier: { label: 'Tier', options: ['all', 'working', 'episodic', 'archival'] },
        }}
      />
      <IdMatch<MemoryItem> path="/memory/items" text={q}>
        {rowOf}
      </IdMatch>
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
  const empty = (
    <Empty title={isId(query) ? "No item's text has that id" : 'No item matches'}>
      Try other words, or another tier.
    </Empty>
  );
  return (
    <SearchResults<MemoryMatch> path="/memory/search" request={{ query, tier, unfit: true }} empty={empty}>
      {rowOf}
    </SearchResults>
  );
}

export const ItemBadges = ({ pinned, unfit, validUntil }: Pick<MemoryItem, 'pinned' | 'unfit' | 'validUntil'>) => (
  <>
    {unfit && <Badge tone="warning">{inWords(unfit)}, in no packet</Badge>}
    {validUntil && Date.parse(validUntil) <= Date.now() && <Badge tone="warning">no longer true</Badge>}
    {pinned && <Badge tone="info">pinned</Badge>}
  </>
);

const rowOf = ({ id, title, content, tier, key, pinned, unfit, validUntil, provenance, updatedAt }: MemoryItem) => (
  <Row
    key={id}
    to={pathTo('item', id)}
    title={title ? `${title}: ${firstLine(content)}` : firstLine(content)}
    after={
      <>
        <ItemBadges {...{ pinned, unfit, validUntil }} />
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
