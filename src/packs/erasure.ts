import type { Journal, View } from '../ledger/index.ts';
import { packsOf } from './pack-store.ts';

/** Lists every pack with the range of messages and the packets that it contains, for planning an erasure. */
export async function storedPacks(view: View) {
  const rows = await packsOf(view).select(['id', 'seq', 'session_id', 'first', 'last', 'packet_ids']).execute();
  return rows.map(({ packet_ids, ...row }) => ({ ...row, packets: packet_ids.split(' ') }));
}

/** Deletes packs. Their ids are kept, so that a later request for one is told that it was withdrawn. */
export async function withdrawPacks(journal: Journal, ids: readonly string[]): Promise<void> {
  const { rows, profile, nextSeq: seq } = journal;
  await rows.delete('packs', { id: ids });
  await rows.insert(
    'withdrawn_packs',
    ids.map((id) => ({ profile, id, seq })),
  );
  for (const id of ids) journal.append({ type: 'pack.withdrawn', subject: id });
}
