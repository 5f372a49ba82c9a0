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
  const { taskId, taskType, sessionId } = useAddress().values;
  const { canWrite } = useMe();
  const pair = usePair('/packets');
  const empty =
    taskId || taskType || sessionId ? (
      <Empty title="No packet matches">Filters take whole values. Clear them to see every packet.</Empty>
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
        fields={{ taskType: { label: 'Task type' }, taskId: { label: 'Task id' }, sessionId: { label: 'Session id' } }}
      >
        {pair.button}
      </Filters>
      <Paged<PacketSummary> path="/packets" filter={{ taskId, taskType, sessionId }} empty={empty}>
        {(packet) => <PacketRow key={packet.id} packet={packet} before={pair.checkbox(packet)} />}
      </Paged>
    </>
  );
}
