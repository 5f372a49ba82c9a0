import { type Compilable, type InsertObject, sql } from 'kysely';
import { batches, DocketError } from '../base/index.ts';
import { cached, write } from './statements.ts';
import type { Database, Tables } from './tables.ts';

// Rows and values are sent in batches of this size, because both databases limit the number of parameters in one
// statement.
const ROWS_PER_STATEMENT = 500;

export async function insertRows<Table extends keyof Tables>(
  db: Database,
  table: Table,
  rows: readonly InsertObject<Tables, Table>[],
): Promise<void> {
  for (const batch of inUsualSizes(rows)) {
    const insert = () => db.insertInto(table).values(batch);
    const columns = Object.keys(batch[0] ?? {});
    const values = plainValues(batch, columns);
    await write(
      db,
      values ? cached(db, `insert ${batch.length} ${table} ${columns}`, values, insert) : insert().compile(),
    );
  }
}

/**
 * Splits rows into batches of only a few different sizes, so that their statements are built and prepared once and then
 * reused.
 */
function* inUsualSizes<Row>(rows: readonly Row[]): Generator<Row[]> {
  for (let start = 0; start < rows.length; ) {
    const left = rows.length - start;
    const size = [ROWS_PER_STATEMENT, 64, 16].find((usual) => usual <= left) ?? left;
    yield rows.slice(start, start + size);
    start += size;
  }
}

/**
 * Lists the rows' values in the order of the columns. Returns undefined if a value is missing or is an SQL expression.
 */
function plainValues(rows: readonly Record<string, unknown>[], columns: readonly string[]): unknown[] | undefined {
  const values: unknown[] = [];
  for (const row of rows) {
    for (const column of columns) {
      const value = row[column];
      if (value !== null && typeof value !== 'string' && typeof value !== 'number' && !Buffer.isBuffer(value)) return;
      values.push(value);
    }
  }
  return values;
}

/** Updates the rows whose columns equal the values in `key`. */
export async function updateRows<Table extends keyof Tables>(
  db: Database,
  table: Table,
  key: Partial<Tables[Table]>,
  change: Partial<Tables[Table]>,
): Promise<void> {
  const [set, where] = [Object.entries(change).filter(([, value]) => value !== undefined), Object.entries(key)];
  const equations = (pairs: typeof set) => pairs.map(([column, value]) => sql`${sql.ref(column)} = ${value}`);
  const statement = () =>
    sql`update ${sql.table(table)} set ${sql.join(equations(set))} where ${sql.join(equations(where), sql` and `)}`;
  const shape = `update ${table} ${set.map(([column]) => column)} ${Object.keys(key)}`;
  const values = [...set, ...where].map(([, value]) => value);
  await write(
    db,
    cached(db, shape, values, () => ({ compile: () => statement().compile(db) })),
  );
}

/** Runs a query with an `in` list of any length. */
export async function selectIn<Key, Row>(keys: Iterable<Key>, select: (keys: Key[]) => Promise<Row[]>): Promise<Row[]> {
  const distinct = [...new Set(keys)];
  if (distinct.length <= ROWS_PER_STATEMENT) return distinct.length > 0 ? select(distinct) : [];
  const found: Row[][] = [];
  for (const batch of batches(distinct, ROWS_PER_STATEMENT)) found.push(await select(batch));
  return found.flat();
}

/** Runs a write with an `in` list of any length. As with `write`, its error may come from a later statement. */
export async function writeIn<Key>(
  db: Database,
  keys: Iterable<Key>,
  build: (keys: Key[]) => Compilable,
): Promise<void> {
  for (const batch of batches([...new Set(keys)], ROWS_PER_STATEMENT)) await write(db, build(batch).compile());
}

type TableWithIds = {
  [Table in keyof Tables]: Tables[Table] extends { id: string; profile: string } ? Table : never;
}[keyof Tables];

const MIN_PREFIX_LENGTH = 4;

/** Expands the start of an id to the whole id. `what` names the kind of thing in error messages. */
export async function resolveId(
  { db, profile }: { db: Database; profile: string },
  table: TableWithIds,
  prefix: string,
  what: string,
): Promise<string> {
  const { id } = await findByPrefix(prefix, what, (lowest, highest) =>
    db
      .selectFrom(table)
      .select('id')
      .where('profile', '=', profile)
      .where('id', '>=', lowest)
      .where('id', '<=', highest)
      .limit(2)
      .execute(),
  );
  return id;
}

/**
 * Finds a row by the start of its id. `between` must return up to two rows with ids in a range: unlike LIKE, a range uses
 * an index on both databases.
 */
export async function findByPrefix<Row extends { id: string }>(
  prefix: string,
  what: string,
  between: (lowest: string, highest: string) => Promise<Row[]>,
): Promise<Row> {
  const start = prefix.toLowerCase();
  const missing = () => new DocketError('not_found', `There is no ${what} ${prefix} in this profile`);
  if (!/^[0-9a-f]+$/.test(start)) throw missing();
  if (start.length < MIN_PREFIX_LENGTH) {
    throw new DocketError('invalid_input', `Give at least ${MIN_PREFIX_LENGTH} characters of the ${what}'s id`);
  }
  const [first, second] = await between(start, start.padEnd(64, 'f'));
  if (!first) throw missing();
  if (second) {
    throw new DocketError('invalid_input', `More than one ${what} starts with ${prefix}`, {
      hint: 'Give more of the id.',
    });
  }
  return first;
}

interface Pageable<Query> {
  where(column: 'seq', operator: '<', value: number): Query;
  orderBy(column: 'seq', direction: 'desc'): Query;
  limit(count: number): Query;
}

/** Limits a query to one page, newest first. It selects one extra row, from which `toPage` learns that more follow. */
export const newestFirst = <Query extends Pageable<Query>>(
  query: Query,
  { limit, cursor }: { limit: number; cursor?: number | null | undefined },
): Query => (cursor ? query.where('seq', '<', cursor) : query).orderBy('seq', 'desc').limit(limit + 1);

/** Reads a binary column as bytes. In a SQLite store that was tampered with, the column may hold a text or a number. */
export const bytesIn = (column: Buffer): Buffer => (Buffer.isBuffer(column) ? column : Buffer.from(String(column)));

/** Builds the SQL condition that a column equals `given`, or starts with it if `given` is a shortened id. */
export const matchesIdPrefix = (column: string, given: string) =>
  /^[0-9a-f]{4,23}$/.test(given)
    ? sql<boolean>`${sql.ref(column)} between ${given} and ${given.padEnd(24, 'f')}`
    : sql<boolean>`${sql.ref(column)} = ${given}`;
