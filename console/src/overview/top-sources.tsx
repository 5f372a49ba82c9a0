import { Link } from 'react-router';
import { useGet } from '../api/queries.ts';
import { route } from '../api/request.ts';
import type { MemoryItem, Stats } from '../api/types.ts';
import { pathToImpact } from '../memory/impact.tsx';
import { annotate } from '../ui/annotate.tsx';
import { firstLine, number, plural, shortId } from '../ui/format.ts';
import { pathTo } from '../ui/labels.tsx';
import { Card, Gauge } from '../ui/layout.tsx';
import { Empty } from '../ui/states.tsx';
import { FilePath } from '../ui/text.tsx';

export const TopSources = ({ sources, damagedPackets }: Pick<Stats, 'sources' | 'damagedPackets'>) => (
  <Card title="Most used sources" aside="Uses">
    {sources.length === 0 ? (
      <Empty title="No sources yet">Files and memory items show here once packets hold them.</Empty>
    ) : (
      <ol className="ranking">
        {sources.map(({ source, uses }) => (
          <li key={source}>
            <Source name={source} />
            <span className="numeric">{number(uses)}</span>
            <Gauge value={uses} of={sources[0]?.uses ?? uses} />
          </li>
        ))}
      </ol>
    )}
    {damagedPackets && <p className="padded muted">This leaves out {plural(damagedPackets, 'damaged packet')}.</p>}
  </Card>
);

function Source({ name }: { name: string }) {
  const item = /^memory ([0-9a-f]{24})$/.exec(name)?.[1];
  if (item) return <ItemName id={item} />;
  const isFile = !/^(memory|artifact|upload) |#\d+$/.test(name);
  return isFile ? (
    <Link to={pathToImpact(`file:${name}`)}>
      <FilePath path={name} />
    </Link>
  ) : (
    <span>{annotate(name)}</span>
  );
}

function ItemName({ id }: { id: string }) {
  const { data: item } = useGet<MemoryItem>(route`/memory/items/${id}`);
  return (
    <Link to={pathTo('item', id)}>
      {item ? annotate(item.title ?? firstLine(item.content)) : `Item ${shortId(id)}`}
    </Link>
  );
}
