import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useGet } from '../api/queries.ts';
import { route } from '../api/request.ts';
import type { Page, Session, SessionEvent } from '../api/types.ts';
import { pathToImpact } from '../memory/impact.tsx';
import { describeFolding } from '../packets/selection.tsx';
import { annotateChildren } from '../ui/annotate.tsx';
import { number } from '../ui/format.ts';
import { IdLink, pathToMessage, Time } from '../ui/labels.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { useUrlState } from '../ui/url-state.ts';
import { Decision } from './decision.tsx';
import { describeDamage, UNFINISHED } from './message.tsx';

const MESSAGES_PER_PAGE = 200;

export function Timeline({ session: { id, messages } }: { session: Session }) {
  const { values, linkWith } = useUrlState();
  const start = Math.max(0, Math.floor(Number(values.cursor)) || 0);
  const events = useGet<Page<SessionEvent>>(route`/sessions/${id}/events`, {
    cursor: start,
    limit: MESSAGES_PER_PAGE,
    markDamaged: true,
  });
  const link = (label: string, cursor: number | string) => (
    <Link className="button" to={linkWith({ cursor: String(cursor) })} onClick={() => scrollTo(0, 0)}>
      {label}
    </Link>
  );
  return (
    <Loaded query={events}>
      {({ items, nextCursor }) => (
        <>
          {items.length === 0 ? (
            <Empty title="Nothing to show here">
              Prompts, files, guard decisions, secrets and compactions appear as they happen.
            </Empty>
          ) : (
            <div className="card padded">
              <ol className="steps">
                {items.map((event) => (
                  <Step key={JSON.stringify(event)} event={event} sessionId={id} />
                ))}
              </ol>
            </div>
          )}
          {(start > 0 || nextCursor) && (
            <div className="pager">
              <span className="muted grow">
                Messages {number(start + 1)}–{number(Math.min(messages, start + MESSAGES_PER_PAGE))} of{' '}
                {number(messages)}
              </span>
              {start > 0 && link('Earlier', Math.max(0, start - MESSAGES_PER_PAGE))}
              {nextCursor && link('Later', nextCursor)}
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

function Step({ event, sessionId }: { event: SessionEvent; sessionId: string }) {
  const { title, colour, body } = describe(event);
  return (
    <li className={`colour-${colour}`}>
      <div className="meta">
        <b>{annotateChildren(title)}</b>
        <Time at={event.at} />
        {event.message > 0 && <Link to={pathToMessage(`${sessionId}:${event.message}`)}>message {event.message}</Link>}
        {event.packetId && (
          <span>
            packet <IdLink kind="packet" id={event.packetId} />
          </span>
        )}
      </div>
      {annotateChildren(body)}
    </li>
  );
}

const SECRET_TITLES = {
  masked: 'Secret masked',
  clear: 'Secret went out in clear',
  unknown: 'Secret masked in the record',
};

const files = (verb: string, paths: string[]) =>
  paths.length > 0 && (
    <p className="words">
      <span className="muted">{verb}</span>
      {paths.map((path) => (
        <span key={path} className="chip">
          {path}
        </span>
      ))}
    </p>
  );

function describe(event: SessionEvent): { title: string; colour: number; body: ReactNode } {
  switch (event.kind) {
    case 'prompt':
      return { title: 'Prompt', colour: 1, body: <p className="fact">{event.text}</p> };
    case 'files':
      return {
        title: `Files, by ${event.tool}`,
        colour: 6,
        body: (
          <>
            {files('Changed', event.changed)}
            {files('Read', event.read)}
          </>
        ),
      };
    case 'decision':
      return { title: 'Guard decision', colour: 5, body: <Decision {...event} /> };
    case 'secret':
      return {
        title: SECRET_TITLES[event.sent],
        colour: 3,
        body: (
          <p>
            {event.secretKind}, with the fingerprint{' '}
            <Link className="mono" to={pathToImpact(`secret:${event.fingerprint}`)}>
              {event.fingerprint}
            </Link>
          </p>
        ),
      };
    case 'withheld':
      return {
        title: event.wentOut ? 'Forbidden file went out' : 'File withheld',
        colour: 3,
        body: <p className="mono">{event.path ?? 'Path not kept'}</p>,
      };
    case 'compaction':
      return {
        title: 'Compaction',
        colour: 4,
        body: (
          <p>
            {event.folded
              ? describeFolding(event.folded)
              : 'The agent replaced the conversation so far with its own summary'}
            .
          </p>
        ),
      };
    case 'damaged':
      return { title: 'Damaged record', colour: 3, body: <p>{describeDamage(event)}</p> };
    case 'unfinished':
      return { title: UNFINISHED[event.why], colour: 7, body: event.why === 'failed' && <p>{event.problem}</p> };
  }
}
