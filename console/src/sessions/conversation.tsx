import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Fragment } from 'react';
import { Link } from 'react-router';
import { get, route, withQuery } from '../api/request.ts';
import type { Message, Page, Session, SessionEvent } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { DamageNote } from '../ui/damage.tsx';
import { number } from '../ui/format.ts';
import { Empty, ErrorMessage, Loaded } from '../ui/states.tsx';
import { useUrlState } from '../ui/url-state.ts';
import { useAutoScroll } from './auto-scroll.ts';
import { Chat } from './chat.tsx';
import { Decision } from './decision.tsx';
import { describeDamage, MessageCard, Unfinished } from './message.tsx';

const PAGE_SIZE = 50;

/**
 * Loads a range of a session. The range shifts with each new message, so the previous data stays on screen to avoid
 * flicker.
 */
function useSessionRange<Item>(path: string, from: number, limit: number) {
  const address = withQuery(path, { cursor: from - 1, limit, markDamaged: true });
  return useQuery({
    queryKey: [address],
    queryFn: () => get<Page<Item>>(address),
    placeholderData: keepPreviousData,
  });
}

export function Conversation({ session }: { session: Session }) {
  const { id, messages: total, closedAt } = session;
  const { canWrite } = useMe();
  const latest = Math.max(1, total - PAGE_SIZE + 1);
  const startInUrl = Math.floor(Number(useUrlState().values.from));
  const hasStartInUrl = startInUrl >= 1 && startInUrl <= total;
  const from = hasStartInUrl ? startInUrl : latest;
  const page = useSessionRange<Message>(route`/sessions/${id}/messages`, from, PAGE_SIZE);
  // The events cover one extra message, because a failed call is recorded after the question that it belongs to.
  const events = useSessionRange<SessionEvent>(route`/sessions/${id}/events`, from, PAGE_SIZE + 1);
  const eventsAt = Map.groupBy(events.data?.items ?? [], ({ message }) => message);
  const last = page.data?.items.at(-1);
  const thread = useAutoScroll(!hasStartInUrl);
  const pager = total > PAGE_SIZE || from > 1 ? <MessagePager {...{ from, latest, total }} /> : null;
  const cardOf = (message: Message) => (
    <Fragment key={message.seq}>
      <MessageCard message={message} />
      {eventsAt.get(message.seq)?.map((event) => {
        const key = JSON.stringify(event);
        if (event.kind === 'unfinished') return <Unfinished key={key} {...event} />;
        // A damaged message is already marked on its own card.
        if (event.kind === 'damaged' && event.what !== 'message')
          return (
            <p key={key} className="callout warning">
              {describeDamage(event)}
            </p>
          );
        return (
          event.kind === 'decision' &&
          event.level !== 'allow' &&
          event.level !== 'log' && (
            <div key={key} className="inset">
              <Decision {...event} />
            </div>
          )
        );
      })}
    </Fragment>
  );
  return (
    <div ref={thread} className="stack">
      {pager}
      <DamageNote response={page.data ?? null} />
      <ErrorMessage error={page.error ? null : events.error} retry={events.refetch} />
      <Loaded query={page}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title="No messages yet">They appear here as they are added, by a chat or through the API.</Empty>
          ) : (
            items.map(cardOf)
          )
        }
      </Loaded>
      {pager}
      {canWrite && !closedAt && from >= latest && (
        <Chat session={session} unanswered={last?.role === 'user' ? last.content : undefined} />
      )}
    </div>
  );
}

function MessagePager({ from, latest, total }: { from: number; latest: number; total: number }) {
  const link = (label: string, start?: number) => (
    <Link className="button" to={withQuery('.', { from: start })} onClick={() => scrollTo(0, 0)}>
      {label}
    </Link>
  );
  return (
    <div className="pager">
      <span className="muted grow">
        {number(from)}–{number(Math.min(total, from + PAGE_SIZE - 1))} of {number(total)}
      </span>
      {from > 1 && link('First', 1)}
      {from > 1 && link('Earlier', Math.max(1, from - PAGE_SIZE))}
      {from < latest && link('Later', from + PAGE_SIZE)}
      {from < latest && link('Latest')}
    </div>
  );
}
