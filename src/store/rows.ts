import type { InsertObject } from 'kysely';
import { batches, DocketError } from '../base/index.ts';
import type { Database, Tables } from './tables.ts';

// Both databases limit the parameters of one statement.
const ROWS_PER_STATEMENT = 500;

export async function insertRows<Table extends keyof Tables>(
  db: Database,
  table: Table,
  rows: readonly InsertObject<Tables, Table>[],
): Promise<void> {
  for (const batch of batches(rows, ROWS_PER_STATEMENT)) await db.insertInto(table).values(batch).execute();
}

/** Runs a query with an `in` list of any length. */
export async function selectIn<Key, Row>(keys: Iterable<Key>, select: (keys: Key[]) => Promise<Row[]>): Promise<Row[]> {
  const found: Row[][] = [];
  for (const batch of batches([...new Set(keys)], ROWS_PER_STATEMENT)) found.push(await select(batch));
  return found.flat();
}

type TableWithIds = {
  [Table in keyof Tables]: Tables[Table] extends { id: string; profile: string } ? Table : never;
}[keyof Tables];

const SHORTEST_PREFIX = 4;

/** The whole id that `prefix` stands for. `what` names the thing in errors. */
export async function resolveId(
  { db, profile }: { db: Database; profile: string },
  table: TableWithIds,
  prefix: string,
  what: string,
): Promise<string> {
  const start = prefix.toLowerCase();
  const missing = () => new DocketError('not_found', `There is no ${what} ${prefix} in the profile "${profile}"`);
  if (!/^[0-9a-f]+$/.test(start)) throw missing();
  if (start.length < SHORTEST_PREFIX) {
    throw new DocketError('invalid_input', `Give at least ${SHORTEST_PREFIX} characters of the ${what}'s id`);
  }
  // A range uses the index under every collation, and LIKE does not.
  const [first, second] = await db
    .selectFrom(table)
    .select('id')
    .where('profile', '=', profile)
    .where('id', '>=', start)
    .where('id', '<=', start.padEnd(64, 'f'))
    .limit(2)
    .execute();
  if (!first) throw missing();
  if (second) {
    throw new DocketError('invalid_input', `More than one ${what} starts with ${prefix}`, {
      hint: 'Give more of the id.',
    });
  }
  return first.id;
}
