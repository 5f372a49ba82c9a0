import { allPages } from '../base/index.ts';
import { type LedgerEntry, listEntries, type View } from '../ledger/index.ts';

/** Reads all the profile's entries of a rare type, newest first. */
export const entriesOfType = (view: View, type: string): Promise<LedgerEntry[]> =>
  allPages((cursor) => listEntries(view, { type, limit: 1000, cursor: Number(cursor) }));
