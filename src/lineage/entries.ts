import { allPages } from '../base/index.ts';
import { type LedgerEntry, listEntries, readEntries, type View } from '../ledger/index.ts';
import { PACK_ENTRY } from '../packs/index.ts';

/** Reads all of the profile's ledger entries of one type, newest first. Use it only for types that are rare. */
export const entriesOfType = (view: View, type: string): Promise<LedgerEntry[]> =>
  allPages((cursor) => listEntries(view, { type, limit: 1000, cursor: Number(cursor) }));

/**
 * Returns the payload ids of every title that a session has had and of every pack's hash. `subject` is the id of the
 * session or the pack.
 */
export async function titlesAndHashes(view: View): Promise<{ subject: string; payload: number }[]> {
  const { db, profile } = view;
  const types = ['session.created', 'session.renamed', PACK_ENTRY];
  const rows = await db
    .selectFrom('ledger_entries')
    .select('seq')
    .where('profile', '=', profile)
    .where('type', 'in', types)
    .execute();
  const entries = await readEntries(
    view,
    rows.map(({ seq }) => seq),
  );
  return entries.flatMap(({ subject, payload }) => (payload ? { subject, payload: payload.id } : []));
}
