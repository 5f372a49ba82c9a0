import { Outlet, useNavigate } from 'react-router';
import { useChange } from '../api/queries.ts';
import { post } from '../api/request.ts';
import type { MessageMatch, Session } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { Filters } from '../ui/filters.tsx';
import { plural, shortId } from '../ui/format.ts';
import { Button } from '../ui/forms.tsx';
import { Icon } from '../ui/icon.tsx';
import { Badge, pathTo, pathToMessage, Time } from '../ui/labels.tsx';
import { Header, Row, Tabs } from '../ui/layout.tsx';
import { IdMatch, Paged, SearchResults } from '../ui/lists.tsx';
import { Empty, ErrorMessage } from '../ui/states.tsx';
import { useUrlState } from '../ui/url-state.ts';

const TABS = [
  { to: '/sessions', label: 'Conversations' },
  { to: '/sessions/packs', label: 'Context packs' },
];

export const titleOf = ({ id, title }: Session): string => title || `Session ${shortId(id)}`;

export function Sessions() {
  const { canWrite, projects } = useMe();
  const navigate = useNavigate();
  const create = useChange(async () => {
    const { id } = await post<Session>('/sessions', { project: projects.length === 1 ? projects[0] : undefined });
    navigate(pathTo('session', id));
  });
  return (
    <>
      <Header
        title="Sessions"
        actions={
          canWrite && (
            <Button tone="primary" busy={create.isPending} onClick={() => create.mutate()}>
              New session
            </Button>
          )
        }
      >
        Conversations, with what each reply was based on.
      </Header>
      <ErrorMessage error={create.error} />
      <Tabs label="Sessions" tabs={TABS} />
      <Outlet />
    </>
  );
}

export function SessionList() {
  const { q } = useUrlState().values;
  const empty = (
    <Empty title="No sessions yet">
      Start one with <code>docket chat</code>, or bring some in with <code>docket session import</code>.
    </Empty>
  );
  return (
    <>
      <Filters verb="Search" fields={{ q: { label: 'Words in a message, or an id', type: 'search' } }} />
      <IdMatch<Session> path="/sessions" text={q}>
        {rowOf}
      </IdMatch>
      {q ? (
        <Matches query={q} />
      ) : (
        <Paged<Session> path="/sessions" empty={empty}>
          {rowOf}
        </Paged>
      )}
    </>
  );
}

const rowOf = (session: Session) => (
  <Row
    key={session.id}
    to={pathTo('session', session.id)}
    title={titleOf(session)}
    before={<Icon name="session" />}
    after={session.closedAt && <Badge>closed</Badge>}
  >
    <span className="mono">{shortId(session.id)}</span>
    <span>{plural(session.messages, 'message')}</span>
    <Time at={session.updatedAt} />
  </Row>
);

const Matches = ({ query }: { query: string }) => (
  <SearchResults<MessageMatch>
    path="/sessions/search"
    request={{ query }}
    empty={<Empty title="No message matches">Try other words.</Empty>}
  >
    {({ id, excerpt, name, role, sessionId, createdAt }) => (
      <Row key={id} to={pathToMessage(id)} title={excerpt}>
        <span className="mono">{shortId(sessionId)}</span>
        <span>{name ?? role}</span>
        <Time at={createdAt} />
      </Row>
    )}
  </SearchResults>
);
