import { Link, useParams } from 'react-router';
import { useGet } from '../api/queries.ts';
import { route, withQuery } from '../api/request.ts';
import type { ModelCall, Packet } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { annotate } from '../ui/annotate.tsx';
import { CopyButton } from '../ui/copy.tsx';
import { saveFile } from '../ui/files.ts';
import { firstLine, fullTime, shortId } from '../ui/format.ts';
import { Button } from '../ui/forms.tsx';
import { Badge, IdLink, Status, Time, TrustBadge } from '../ui/labels.tsx';
import { Card, DetailList, Header, Tabs } from '../ui/layout.tsx';
import { Loaded } from '../ui/states.tsx';
import { Listing } from '../ui/text.tsx';
import { useUrlState } from '../ui/url-state.ts';
import { Budget } from './budget.tsx';
import { Calls } from './calls.tsx';
import { LeftOut } from './left-out.tsx';
import { Parts } from './parts.tsx';
import { Redactions } from './redactions.tsx';
import { Related, relatedIn, Selection } from './selection.tsx';

export function Trace() {
  const { id = '' } = useParams();
  return (
    <Loaded query={useGet<Packet>(route`/packets/${id}`)}>
      {(packet) => <PacketTrace key={packet.id} packet={packet} />}
    </Loaded>
  );
}

function PacketTrace({ packet }: { packet: Packet }) {
  const { id, task, receipt } = packet;
  const { canInspect } = useMe();
  const calls = useGet<ModelCall[]>(route`/packets/${id}/calls`, {}, { enabled: canInspect });
  const related = relatedIn(packet).length;
  const leftOut = [
    ...Object.values(receipt.leftOut),
    ...(receipt.withheld ?? receipt.wouldWithhold ?? []).map(({ count }) => count),
  ].reduce((sum, count) => sum + count, 0);
  const tabs = [
    {
      name: 'items',
      label: receipt.adopted ? 'Parts' : 'Items',
      count: packet.items.length || undefined,
      view: <Parts packet={packet} />,
    },
    related > 0 && { name: 'related', label: 'Related', count: related, view: <Related packet={packet} /> },
    { name: 'left-out', label: 'Left out', count: leftOut, view: <LeftOut packet={packet} /> },
    {
      name: 'redactions',
      label: 'Redactions',
      count: (receipt.wouldMask ?? receipt.redactions).length,
      view: <Redactions receipt={receipt} />,
    },
    { name: 'text', label: 'Exact text', view: <ExactText packet={packet} /> },
    canInspect && {
      name: 'calls',
      label: 'Calls',
      count: calls.data?.length,
      view: <Loaded query={calls}>{(all) => <Calls calls={all} />}</Loaded>,
    },
    { name: 'task', label: 'Task', view: <TaskDetails packet={packet} /> },
  ].filter((tab) => tab !== false);
  const { tab } = useUrlState().values;
  const current = tabs.find(({ name }) => name === tab) ?? tabs[0];
  return (
    <>
      <Header
        title={firstLine(task.summary) || `Packet ${shortId(id)}`}
        breadcrumb={['/packets', 'Packets', shortId(id)]}
        actions={
          <Link className="button" to={withQuery('/packets', { pick: id })}>
            Compare…
          </Link>
        }
      >
        <Status is={packet.privacy} />
        <TrustBadge trust={packet.trust} />
        {receipt.adopted && <Badge>recorded as sent</Badge>}
        {receipt.wouldMask && <Badge tone="warning">observe mode</Badge>}
        {Boolean(receipt.unscanned) && <Badge tone="warning">{receipt.unscanned} unscanned</Badge>}
        <span>{packet.taskType}</span>
        <Time at={packet.createdAt} />
        {task.sessionId && (
          <span>
            session <IdLink kind="session" id={task.sessionId} />
          </span>
        )}
        {packet.parentId && (
          <span>
            follows <IdLink kind="packet" id={packet.parentId} />
          </span>
        )}
      </Header>
      <Budget packet={packet} />
      <Selection packet={packet} />
      {receipt.notes.map((note) => (
        <p key={note} className="callout">
          {annotate(note)}
        </p>
      ))}
      <Tabs label="Trace" tabs={tabs.map((one) => ({ ...one, to: `?tab=${one.name}`, isCurrent: one === current }))} />
      {current?.view}
    </>
  );
}

const ExactText = ({ packet }: { packet: Packet }) => (
  <Card
    title="What the model gets"
    aside={
      <>
        <span>
          hash{' '}
          <span className="mono" title={packet.hash}>
            {packet.hash.slice(0, 16)}
          </span>
        </span>
        <CopyButton text={packet.text} />
        <Button
          onClick={() => saveFile(`packet-${shortId(packet.id)}.txt`, new Blob([packet.text], { type: 'text/plain' }))}
        >
          Download
        </Button>
      </>
    }
  >
    <Listing text={packet.text} />
  </Card>
);

const TaskDetails = ({ packet: { id, hash, createdAt, task } }: { packet: Packet }) => (
  <div className="card padded">
    <DetailList
      of={{
        Packet: <span className="mono">{id}</span>,
        Hash: <span className="mono">{hash}</span>,
        Built: fullTime(createdAt),
        'Task id': <Link to={withQuery('/packets', { taskId: task.id })}>{task.id}</Link>,
        Type: task.type,
        Project: task.project,
        Model: task.model,
        Roots: task.roots.join(', '),
        Include: task.include.join(', '),
        Exclude: task.exclude.join(', '),
        Files: task.files.join(', '),
        Diff: task.diff,
        Target: task.target,
        'Item limit': task.maxItems,
        Memory: task.memory ? 'On' : 'Off',
        Recall: task.recall ? 'On' : 'Off',
      }}
    />
  </div>
);
