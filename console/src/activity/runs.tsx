import type { RunSummary } from '../api/types.ts';
import { Filters } from '../ui/filters.tsx';
import { shortId } from '../ui/format.ts';
import { Badge, pathTo, Status, Time } from '../ui/labels.tsx';
import { Row } from '../ui/layout.tsx';
import { Paged } from '../ui/lists.tsx';
import { Empty } from '../ui/states.tsx';
import { useUrlState } from '../ui/url-state.ts';

const STATUSES = [
  'running',
  'done',
  'planned',
  'waiting',
  'resumed',
  'refused',
  'failed',
  'cancelled',
  'interrupted',
] satisfies RunSummary['status'][];

export function Runs() {
  const { status, kind, sessionId } = useUrlState().values;
  const empty = (
    <Empty title={status || kind || sessionId ? 'No run matches' : 'No runs yet'}>
      Each <code>docket ask</code>, <code>chat</code>, <code>code</code> and tool call is listed here.
    </Empty>
  );
  return (
    <>
      <Filters
        fields={{
          status: { label: 'Status', options: ['all', ...STATUSES] },
          kind: { label: 'Kind' },
          sessionId: { label: 'Session id' },
        }}
      />
      <Paged<RunSummary> path="/runs" filter={{ status, kind, sessionId }} empty={empty}>
        {({ id, prompt, kind, status, escalated, startedAt }) => (
          <Row
            key={id}
            to={pathTo('run', id)}
            title={prompt || `Run ${shortId(id)}`}
            after={
              <>
                {escalated && <Badge tone="warning">escalated</Badge>}
                <Status is={status} />
              </>
            }
          >
            <span className="mono">{shortId(id)}</span>
            <span>{kind}</span>
            <Time at={startedAt} />
          </Row>
        )}
      </Paged>
    </>
  );
}
