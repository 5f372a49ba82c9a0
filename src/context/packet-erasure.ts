import { batches, groupBy } from '../base/index.ts';
import { type Journal, readEntries, type View } from '../ledger/index.ts';
import { runCached } from '../store/index.ts';
import { callsOf, payloadsOfCall } from './calls.ts';
import type { Manifest } from './packet-store.ts';
import { eraseReferences } from './references.ts';

export interface StoredPacket {
  id: string;
  seq: number;
  sessionId: string | null;
  createdAt: number;
  /** The ids of all payloads of the packet and of the replies to it. */
  payloads: number[];
  /** The ids of the messages that store those replies. */
  replies: string[];
}

const PACKETS_PER_PAGE = 200;

export async function storedPackets(view: View): Promise<StoredPacket[]> {
  const { db, profile, payloads } = view;
  const rows = await db
    .selectFrom('packets')
    .select(['id', 'seq', 'session_id', 'created_at'])
    .where('profile', '=', profile)
    .where('hash', 'is not', null)
    .execute();
  const calls = groupBy(await callsOf(view).execute(), (call) => call.packet_id);
  const packets: StoredPacket[] = [];
  for (const page of batches(rows, PACKETS_PER_PAGE)) {
    const manifests = (
      await readEntries(
        view,
        page.map(({ seq }) => seq),
      )
    ).map(({ payload }) => payload?.id ?? 0);
    const textOf = await payloads.get(manifests);
    for (const [at, { id, seq, session_id, created_at }] of page.entries()) {
      const own = manifests[at] ?? 0;
      const { parts, task }: Manifest = JSON.parse(textOf(own));
      packets.push({
        id,
        seq,
        sessionId: session_id,
        createdAt: created_at,
        payloads: [
          own,
          task.summary,
          ...parts.map(({ body }) => body),
          ...(calls.get(id) ?? []).flatMap(payloadsOfCall),
        ],
        replies: (calls.get(id) ?? []).flatMap((call) => call.message_id ?? []),
      });
    }
  }
  return packets;
}

export async function erasedPackets({ db, profile }: View): Promise<string[]> {
  const packets = db.selectFrom('packets').select('id').where('profile', '=', profile);
  return (await packets.where('hash', 'is', null).orderBy('seq').execute()).map(({ id }) => id);
}

/** Turns packets into tombstones, whose rows keep only numbers. The caller must erase the payloads. */
export async function erasePackets(journal: Journal, seqs: readonly number[]): Promise<void> {
  await journal.rows.update('packets', { seq: seqs }, { hash: null, summary_id: null, task_id: '' });
  await eraseReferences(journal, seqs);
}

/** Checks that a packet is on the ledger and has not been erased. */
export async function isStored({ db, profile }: Journal, id: string): Promise<boolean> {
  const [row] = await runCached(db, 'packet hash', [profile, id], () =>
    db.selectFrom('packets').select('hash').where('profile', '=', profile).where('id', '=', id),
  );
  return Boolean(row?.hash);
}

export async function oldestPacketTime({ db, profile }: View): Promise<number | undefined> {
  const stored = db.selectFrom('packets').where('profile', '=', profile).where('hash', 'is not', null);
  const oldest = await stored.select(({ fn }) => fn.min<number | null>('created_at').as('time')).executeTakeFirst();
  return oldest?.time ?? undefined;
}
