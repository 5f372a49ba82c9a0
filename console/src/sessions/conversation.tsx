import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Link, useParams } from 'react-router';
import { useGet } from '../api/queries.ts';
import { get, route, withQuery } from '../api/request.ts';
import type { Message, Page, Session } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { useAddress } from '../ui/address.ts';
import { number, plural, shortId } from '../ui/format.ts';
import { Button } from '../ui/forms.tsx';
import { Icon } from '../ui/icon.tsx';
import { Badge, Time } from '../ui/labels.tsx';
import { Header } from '../ui/layout.tsx';
import { Empty, Loaded, Problem } from '../ui/states.tsx';
import { Chat } from './chat.tsx';
import { Exported, useExport } from './export.tsx';
import { MessageCard } from './message.tsx';
import { titleOf } from './sessions.tsx';

const WINDOW = 50;

export function Conversation() {
  const { id = '' } = useParams();
  return (
    <Loaded query={useGet<Session>(route`/sessions/${id}`)}>
      {(session) => <Thread key={session.id} session={session} />}
    </Loaded>
  );
}

function Thread({ session }: { session: Session }) {
  const { id, messages: total, closedAt } = session;
  const { canWrite } = useMe();
  const exporting = useExport(id);
  const latest = Math.max(1, total - WINDOW + 1);
  const asked = Math.floor(Number(useAddress().values.from));
  const from = asked >= 1 && asked <= total ? asked : latest;
  const address = withQuery(route`/sessions/${id}/messages`, { cursor: from - 1, limit: WINDOW });
  // The window moves with each new message, and must not blink meanwhile.
  const page = useQuery({
    queryKey: [address],
    queryFn: () => get<Page<Message>>(address),
    placeholderData: keepPreviousData,
  });
  const stretches = total > WINDOW || from > 1 ? <Stretches {...{ from, latest, total }} /> : null;
  const exportButton = (
    <Button tone="primary" busy={exporting.isPending} onClick={() => exporting.mutate()}>
      {!exporting.isPending && <Icon name="download" />}
      {exporting.isPending ? 'Exporting…' : 'Export Context Pack'}
    </Button>
  );
  return (
    <div className="stack thread">
      <Header
        title={titleOf(session)}
        trail={['/sessions', 'Sessions', shortId(id)]}
        actions={canWrite && exportButton}
      >
        {closedAt && <Badge>closed</Badge>}
        <span>{plural(total, 'message')}</span>
        <span>
          started <Time at={session.createdAt} />
        </span>
        <Link to={withQuery('/packets', { sessionId: id })}>Packets</Link>
        <Link to={withQuery('/sessions/packs', { sessionId: id })}>Context packs</Link>
      </Header>
      <Problem error={exporting.error} />
      {exporting.data && <Exported {...exporting.data} />}
      {stretches}
      <Loaded query={page}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title="No messages yet">They appear here as they are added, by a chat or through the API.</Empty>
          ) : (
            items.map((message) => <MessageCard key={message.seq} message={message} />)
          )
        }
      </Loaded>
      {stretches}
      {canWrite && !closedAt && from >= latest && <Chat session={session} />}
    </div>
  );
}

function Stretches({ from, latest, total }: { from: number; latest: number; total: number }) {
  const link = (label: string, start?: number) => (
    <Link className="button" to={withQuery('.', { from: start })} onClick={() => scrollTo(0, 0)}>
      {label}
    </Link>
  );
  return (
    <div className="pager">
      <span className="muted grow">
        {number(from)}–{number(Math.min(total, from + WINDOW - 1))} of {number(total)}
      </span>
      {from > 1 && link('First', 1)}
      {from > 1 && link('Earlier', Math.max(1, from - WINDOW))}
      {from < latest && link('Later', from + WINDOW)}
      {from < latest && link('Latest')}
    </div>
  );
}
