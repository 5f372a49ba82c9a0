// Other folders ask these questions about packets and calls, so that they need not query the tables themselves.
import { type Caller, HOUR } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import { findByPrefix, selectIn, type Tables } from '../store/index.ts';

export type PacketRow = Tables['packets'];

const packetsOf = ({ db, profile }: View) => db.selectFrom('packets').where('packets.profile', '=', profile);

/** Selects the packets that have not been erased. */
const storedPacketsOf = (view: View) => packetsOf(view).where('hash', 'is not', null);

/** Reads the row of the packet whose id starts with `prefix`, even if the packet was erased. */
export const findPacketRow = (view: View, prefix: string): Promise<PacketRow> =>
  findByPrefix(prefix, 'packet', (lowest, highest) =>
    packetsOf(view).selectAll().where('id', '>=', lowest).where('id', '<=', highest).limit(2).execute(),
  );

/** Reads the rows of the packets that these ledger entries recorded. */
export const packetRowsAt = (view: View, seqs: readonly number[]): Promise<PacketRow[]> =>
  selectIn(seqs, (batch) => packetsOf(view).selectAll().where('seq', 'in', batch).execute());

export async function latestPacketIds(view: View, count: number): Promise<string[]> {
  return (await storedPacketsOf(view).select('id').orderBy('seq', 'desc').limit(count).execute()).map(({ id }) => id);
}

/** Returns the session of the latest packet that the actor built for a session within the last hour. */
export async function latestSessionOf(view: View, actor: string): Promise<string | undefined> {
  const latest = await packetsOf(view)
    .select('session_id')
    .where('actor', '=', actor)
    .where('created_at', '>', view.now - HOUR)
    .where('session_id', 'is not', null)
    .orderBy('seq', 'desc')
    .limit(1)
    .executeTakeFirst();
  return latest?.session_id ?? undefined;
}

/** Lists the packets that an actor built for a session after the ledger entry `after`, oldest first. */
export const packetsBuiltInSession = (
  view: View,
  { sessionId, actor, after, limit }: { sessionId: string; actor: string; after: number; limit: number },
): Promise<Pick<PacketRow, 'id' | 'created_at'>[]> =>
  storedPacketsOf(view)
    .select(['id', 'created_at'])
    .where('session_id', '=', sessionId)
    .where('seq', '>', after)
    .where('actor', '=', actor)
    .orderBy('seq')
    .limit(limit)
    .execute();

/** Builds the subquery for the ids of the sessions that have a packet from the gateway. */
export const gatewaySessionIds = (view: View) =>
  packetsOf(view).select('session_id').where('task_type', '=', 'gateway');

/** Lists the actor's packets of the last hour that Docket itself has sent to a model, newest first. */
export const recentlySentPackets = (
  view: View,
  { actor }: Caller,
): Promise<Pick<PacketRow, 'id' | 'created_at' | 'trust'>[]> =>
  storedPacketsOf(view)
    .select(['id', 'created_at', 'trust'])
    .where('actor', '=', actor)
    .where('created_at', '>', view.now - HOUR)
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom('model_calls')
          .select('model_calls.id')
          .where('model_calls.profile', '=', view.profile)
          .whereRef('packet_id', '=', 'packets.id'),
      ),
    )
    .orderBy('seq', 'desc')
    .execute();

export type EndedCall = Pick<PacketRow, 'task_id'> &
  Pick<Tables['model_calls'], 'id' | 'packet_id' | 'seq' | 'created_at' | 'milliseconds'>;

/** Lists the calls that have ended, for packets with this task type and one of these task ids. */
export const endedCallsOfTasks = (view: View, taskType: string, taskIds: readonly string[]): Promise<EndedCall[]> =>
  selectIn(taskIds, (batch) =>
    packetsOf(view)
      .innerJoin('model_calls as calls', (join) =>
        join.onRef('calls.profile', '=', 'packets.profile').onRef('calls.packet_id', '=', 'packets.id'),
      )
      .select(['packets.task_id', 'calls.id', 'calls.packet_id', 'calls.seq', 'calls.created_at', 'calls.milliseconds'])
      .where('packets.task_id', 'in', batch)
      .where('packets.task_type', '=', taskType)
      .where('calls.status', '!=', 'sent')
      .execute(),
  );
