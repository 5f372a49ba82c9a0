/**
 * Reads and writes `erasure_marks`. A mark is a keyed hash that recognises an erased message when a client resends it.
 */
import { sql } from 'kysely';
import type { Journal, View } from '../ledger/index.ts';
import { runCached, selectIn } from '../store/index.ts';

/** Maps each mark to the time of the erasure that created it. */
export type ErasureMarks = Map<number, number>;

const marksOf = ({ db, profile }: View) =>
  db.selectFrom('erasure_marks').select(['mark', 'erased_at']).where('profile', '=', profile);

const asMarks = (rows: { mark: number; erased_at: number }[]): ErasureMarks =>
  new Map(rows.map(({ mark, erased_at }) => [mark, erased_at]));

export const hasMarks = async (view: View): Promise<boolean> =>
  (await runCached(view.db, 'any erasure mark', [view.profile], () => marksOf(view).limit(sql.lit(1)))).length > 0;

export const storedMarks = async (view: View): Promise<ErasureMarks> =>
  asMarks(await marksOf(view).orderBy('mark').execute());

export const findMarks = async (view: View, marks: Iterable<number>): Promise<ErasureMarks> =>
  asMarks(await selectIn(marks, (batch) => marksOf(view).where('mark', 'in', batch).execute()));

/** Stores the marks that are new or come from a later erasure, and returns how many were stored. */
export async function addMarks(journal: Journal, marks: ErasureMarks): Promise<number> {
  const { profile } = journal;
  const known = await findMarks(journal, marks.keys());
  const rows = [...marks]
    .filter(([mark, time]) => time > (known.get(mark) ?? Number.NEGATIVE_INFINITY))
    .map(([mark, erased_at]) => ({ profile, mark, erased_at }));
  const outdated = rows.map(({ mark }) => mark).filter((mark) => known.has(mark));
  await journal.rows.delete('erasure_marks', { mark: outdated });
  await journal.rows.insert('erasure_marks', rows);
  return rows.length;
}
