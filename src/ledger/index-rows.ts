import type { LedgerEntry } from './entry.ts';
import type { View } from './ledger.ts';

/** Lists and trust are read from these tables, so each of their rows must agree with the entry that made it. */
const INDEXES = [
  { table: 'packets', types: ['packet.built'] },
  { table: 'memory_commits', types: ['memory.committed', 'memory.quarantined'] },
] as const;

/** The first entry from `after + 1` to `last` whose row is missing, forged or changed. */
export async function firstBadRow(
  { db, profile }: View,
  entries: readonly LedgerEntry[],
  after: number,
  last: number,
): Promise<number | undefined> {
  const bad: number[] = [];
  for (const { table, types } of INDEXES) {
    const own = entries.filter(({ type }) => types.some((listed) => listed === type));
    const expected = new Map(
      own.map(({ seq, subject, caller, details, at }) => [
        seq,
        [subject, caller.actor, details.trust, Date.parse(at)].join(),
      ]),
    );
    const rows = await db
      .selectFrom(table)
      .select(['seq', 'id', 'actor', 'trust', 'created_at'])
      .where('profile', '=', profile)
      .where('seq', '>', after)
      .where('seq', '<=', last)
      .execute();
    for (const { seq, id, actor, trust, created_at } of rows) {
      if (expected.get(seq) !== [id, actor, trust, created_at].join()) bad.push(seq);
      expected.delete(seq);
    }
    bad.push(...expected.keys());
  }
  return bad.sort((a, b) => a - b)[0];
}
