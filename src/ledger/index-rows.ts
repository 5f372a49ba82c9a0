import type { LedgerEntry } from './entry.ts';
import type { View } from './view.ts';

/** The entries after `after` and up to `last`, which are known to be genuine. */
export interface Stretch {
  entries: readonly LedgerEntry[];
  after: number;
  last: number;
}

/** Gives the entries of a stretch whose rows are missing, forged or changed. */
export type RowCheck = (view: View, stretch: Stretch) => Promise<number[]>;

/** Compares what the entries say with what the rows say, both by entry. */
export const disagreements = (expected: Map<number, unknown>, found: Map<number, unknown>): number[] =>
  [...expected.keys(), ...found.keys()].filter((seq) => expected.get(seq) !== found.get(seq));

/** Lists and trust are read from these tables, so each of their rows must agree with the entry that made it. */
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
