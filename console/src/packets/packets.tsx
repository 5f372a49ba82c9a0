import { Link } from 'react-router';
import type { PacketSummary } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { useComparePicker } from '../ui/compare-picker.tsx';
import { Filters } from '../ui/filters.tsx';
import { Header } from '../ui/layout.tsx';
import { Paged } from '../ui/lists.tsx';
import { Empty } from '../ui/states.tsx';
import { useUrlState } from '../ui/url-state.ts';
import { PacketRow } from './packet-row.tsx';

export function Packets() {
  const { values, linkWith } = useUrlState();
  const { query, taskId, taskType, sessionId } = values;
  const contents = values.in === 'whole_packet';
  const { canWrite } = useMe();
  const pair = useComparePicker('/packets');
  const empty =
    query || taskId || taskType || sessionId ? (
      <Empty title="No packet matches">
        {!query ? (
          'These filters must match a whole value.'
        ) : contents ? (
          'All the words must be in the task, or in one message, item, file or path.'
        ) : (
          <>
            Only tasks were searched.{' '}
            <Link to={linkWith({ in: 'whole_packet', cursor: undefined })}>Search messages, items and files too</Link>
          </>
        )}
      </Empty>
    ) : (
      <Empty title="No packets yet">
        Run <code>docket context "your task"</code> in a repository, and its packet appears here.
      </Empty>
    );
  return (
    <>
      <Header
        title="Packets"
        actions={
          canWrite && (
            <Link className="button primary" to="/packets/new">
              Build a packet
            </Link>
          )
        }
      >
        A packet is the exact input of one model call, with the reason for everything in it.
      </Header>
      <Filters
        verb="Search"
        fields={{
          query: { label: 'Words, or an id', type: 'search' },
          in: { label: 'Search in', options: ['task_only', 'whole_packet'] },
          taskType: { label: 'Task type' },
          taskId: { label: 'Task id' },
          sessionId: { label: 'Session id' },
        }}
      >
        {pair.button}
      </Filters>
      <Paged<PacketSummary> path="/packets" filter={{ query, contents, taskId, taskType, sessionId }} empty={empty}>
        {(packet) => <PacketRow key={packet.id} packet={packet} before={pair.checkbox(packet)} />}
      </Paged>
    </>
  );
}
