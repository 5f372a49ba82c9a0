import type { LedgerEntry } from './entry.ts';
import type { View } from './view.ts';

/** A range of entries that have passed verification, from the one after `after` up to `last`. */
export interface EntryRange {
  entries: readonly LedgerEntry[];
  after: number;
  last: number;
}

/** Returns the numbers of the entries in a range whose rows are missing, forged or changed. */
export type RowCheck = (view: View, stretch: EntryRange) => Promise<number[]>;

/**
 * Returns the entry numbers at which the two maps differ. One map is built from the entries, and the other from a
 * table's rows.
 */
export const disagreements = (expected: Map<number, unknown>, found: Map<number, unknown>): number[] =>
  [...expected.keys(), ...found.keys()].filter((seq) => expected.get(seq) !== found.get(seq));

/**
 * Builds the check for a table that has one row for each entry of these types. Lists and trust are read from such
 * tables, so each row must agree with its entry.
 */
export const rowPerEntry =
  (table: 'packets' | 'memory_commits', types: readonly string[]): RowCheck =>
  async ({ db, profile }, { entries, after, last }) => {
    const own = entries.filter(({ type }) => types.includes(type));
    const rows = await db
      .selectFrom(table)
      .select(['seq', 'id', 'actor', 'trust', 'created_at'])
      .where('profile', '=', profile)
      .where('seq', '>', after)
      .where('seq', '<=', last)
      .execute();
    return disagreements(
      new Map(
        own.map(({ seq, subject, caller, details, at }) => [
          seq,
          [subject, caller.actor, details.trust, Date.parse(at)].join(),
        ]),
      ),
      new Map(rows.map(({ seq, id, actor, trust, created_at }) => [seq, [id, actor, trust, created_at].join()])),
    );
  };
