import { Link, useParams } from 'react-router';
import { useGet } from '../api/queries.ts';
import { route } from '../api/request.ts';
import type { PackComparison } from '../api/types.ts';
import { number, shortId } from '../ui/format.ts';
import { Status } from '../ui/labels.tsx';
import { DetailList, Header } from '../ui/layout.tsx';
import { useShowMore } from '../ui/lists.tsx';
import { Loaded } from '../ui/states.tsx';
import { MessageCard } from './message.tsx';

export function ComparePacks() {
  const { from = '', to = '' } = useParams();
  return (
    <div className="stack thread">
      <Header
        title="Compare context packs"
        breadcrumb={['/sessions/packs', 'Context packs', `${shortId(from)} → ${shortId(to)}`]}
        actions={
          <Link className="button" to={route`/sessions/packs/${to}/diff/${from}`}>
            Swap
          </Link>
        }
      />
      <Loaded query={useGet<PackComparison>(route`/context-packs/${from}/diff/${to}`)}>
        {(comparison) => <Differences {...comparison} />}
      </Loaded>
    </div>
  );
}

const tally = (lists: Record<string, unknown[]>): string =>
  Object.entries(lists)
    .flatMap(([how, { length }]) => (length ? `${number(length)} ${how}` : []))
    .join(', ') || 'The same';

function Differences({ same, session, added, removed, changed, sources, packets }: PackComparison) {
  const messages = { added, removed, changed };
  const [shown, more] = useShowMore(
    Object.entries(messages).flatMap(([how, all]) => all.map((message) => ({ how, message }))),
  );
  if (same) return <p className="callout good">The hashes are equal: both packs have the same content.</p>;
  const fields = session.map(({ field, from, to }) => [
    `Session ${field}`,
    <span key={field}>
      <del>{from ?? 'none'}</del> → <ins>{to ?? 'none'}</ins>
    </span>,
  ]);
  return (
    <>
      <div className="card padded">
        <DetailList
          of={{
            Messages: tally(messages),
            Sources: tally(sources),
            Packets: tally(packets),
            ...Object.fromEntries(fields),
          }}
        />
      </div>
      {shown.map(({ how, message }) => (
        <div key={how + message.seq} className={`difference ${how}`}>
          <Status is={how} />
          <MessageCard message={message} />
        </div>
      ))}
      {more}
    </>
  );
}
