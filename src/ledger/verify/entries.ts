import { bytesIn, type Tables } from '../../store/index.ts';
import { type LedgerEntry, sealOf } from '../entry.ts';
import { type WithLeaf, withLeaves } from '../entry-rows.ts';
import { lastProfileErasure } from '../erasures.ts';
import type { EntryRange } from '../index-rows.ts';
import type { Ledger } from '../ledger.ts';
import { Frontier, leafHash, subtreesCovering } from '../merkle.ts';
import type { View } from '../view.ts';
import { type Fault, fault } from './fault.ts';

type EntryRow = WithLeaf<Tables['ledger_entries']>;

export const ENTRIES_PER_CHECK = 1000;

const entriesOf = ({ db, profile }: View) => db.selectFrom('ledger_entries').where('profile', '=', profile);

export const lastSeqOf = async (view: View): Promise<number> =>
  (await entriesOf(view).select('seq').orderBy('seq', 'desc').limit(1).executeTakeFirst())?.seq ?? 0;

/**
 * Builds the Merkle frontier of the first `size` entries from their stored peaks. It is correct if those entries pass
 * their checks.
 */
export async function storedTree(view: View, size: number): Promise<Frontier> {
  const ends = subtreesCovering(0, size).map(({ start, width }) => start + width);
  if (ends.length === 0) return new Frontier();
  const rows = await entriesOf(view).select('peak').where('seq', 'in', ends).orderBy('seq').execute();
  return new Frontier(size, Buffer.concat(rows.map(({ peak }) => bytesIn(peak))));
}

/** Verifies the entries after `after` and up to `last`, and compares them with the table rows that they made. */
export async function checkEntries(
  ledger: Ledger,
  view: View,
  after: number,
  last: number,
): Promise<Fault | undefined> {
  const tree = await storedTree(view, after);
  const rows = await pageAfter(view, after, last - after);
  const commitments = await commitmentsOf(view, rows);
  const entries: LedgerEntry[] = [];
  for (const row of rows) {
    const seq = tree.size + 1;
    const hash = leafHash(row.leaf);
    const isSealed = sealOf(view.profileServices.sealKey, hash).equals(bytesIn(row.seal));
    const entry: LedgerEntry | undefined = isSealed ? JSON.parse(row.leaf) : undefined;
    if (!entry || row.seq !== seq || entry.seq !== seq) {
      if (await occursLater(view, seq)) return fault(seq, 'reordered', 'was moved out of order');
      return !entry && row.seq === seq ? fault(seq, 'changed', 'was changed') : fault(seq, 'removed', 'was removed');
    }
    if (!tree.append(hash).equals(bytesIn(row.peak)) || entry.type !== row.type || Date.parse(entry.at) !== row.at)
      return fault(seq, 'changed', 'was changed');
    if (entry.payload && commitments.get(entry.payload.id) !== entry.payload.commitment)
      return fault(seq, 'changed', 'commits to a text that was replaced or removed');
    entries.push(entry);
  }
  if (tree.size < last) return fault(tree.size + 1, 'removed', 'was removed');
  const bad = await firstBadRow(ledger, view, { entries, after, last });
  return bad === undefined ? undefined : fault(bad, 'changed', 'does not agree with its row in the store');
}

/** Looks for entries numbered below 1, and for rows that were made by entries after the last. */
export async function checkOutside(ledger: Ledger, view: View, lastSeq: number): Promise<Fault | undefined> {
  const early = await entriesOf(view).select('seq').where('seq', '<', 1).limit(1).executeTakeFirst();
  if (early) return { seq: 1, kind: 'changed', message: 'An entry was added before the first' };
  const seq = await firstBadRow(ledger, view, { entries: [], after: lastSeq, last: Number.MAX_SAFE_INTEGER });
  return seq === undefined ? undefined : fault(seq, 'removed', 'was removed: the store has a row that it made');
}

async function pageAfter(view: View, seq: number, count = ENTRIES_PER_CHECK): Promise<EntryRow[]> {
  return withLeaves(
    view,
    await entriesOf(view).selectAll().where('seq', '>', seq).orderBy('seq').limit(count).execute(),
  );
}

async function firstBadRow({ rowChecks }: Ledger, view: View, stretch: EntryRange): Promise<number | undefined> {
  const wipe = await lastProfileErasure(view);
  const entries = stretch.entries.filter(({ seq }) => seq > wipe);
  const bad = await Promise.all(rowChecks.map((check) => check(view, { ...stretch, entries })));
  return bad.flat().sort((a, b) => a - b)[0];
}

function commitmentsOf({ payloads }: View, rows: EntryRow[]): Promise<Map<number, string>> {
  // The ids are found by pattern, because the leaves are not yet known to be JSON.
  const ids = rows.flatMap(({ leaf }) => /"payload":\{"commitment":"\w+","id":(\d{1,15})\}/.exec(leaf)?.[1] ?? []);
  return payloads.commitments(ids.map(Number));
}

async function occursLater(view: View, seq: number): Promise<boolean> {
  for (let rows = await pageAfter(view, seq); rows.length > 0; rows = await pageAfter(view, rows.at(-1)?.seq ?? seq))
    if (rows.some(({ leaf }) => leaf.includes(`"seq":${seq},"subject":`))) return true;
  return false;
}
