import { Link } from 'react-router';
import type { PacketSummary } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { useAddress } from '../ui/address.ts';
import { Filters } from '../ui/filters.tsx';
import { Header } from '../ui/layout.tsx';
import { Paged } from '../ui/lists.tsx';
import { usePair } from '../ui/pair.tsx';
import { Empty } from '../ui/states.tsx';
import { PacketRow } from './packet-row.tsx';

export function Packets() {
  const { query, taskId, taskType, sessionId } = useAddress().values;
  const { canWrite } = useMe();
  const pair = usePair('/packets');
  const empty =
    query || taskId || taskType || sessionId ? (
      <Empty title="No packet matches">
        A search looks at each packet's task. The other filters take whole values.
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
        Each is the exact input of one model call, with the reason for everything in it.
      </Header>
      <Filters
        verb="Search"
        fields={{
          query: { label: 'Words in the task, or an id', type: 'search' },
          taskType: { label: 'Task type' },
          taskId: { label: 'Task id' },
          sessionId: { label: 'Session id' },
        }}
      >
        {pair.button}
      </Filters>
      <Paged<PacketSummary> path="/packets" filter={{ query, taskId, taskType, sessionId }} empty={empty}>
        {(packet) => <PacketRow key={packet.id} packet={packet} before={pair.checkbox(packet)} />}
      </Paged>
    </>
  );
}
