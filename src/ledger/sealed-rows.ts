import { batches } from '../base/index.ts';
import { type Database, insertRows, type SqlDialect, type SqlStatement, type Tables, write } from '../store/index.ts';
import { type RowDigests, sealedColumns } from './row-digests.ts';
import type { SealedTable } from './tables.ts';

/**
 * A condition on rows. Each column must equal its value, or be in its list. At most one column may have a list, of any
 * length.
 */
export type RowFilter<Table extends SealedTable> = {
  [Column in keyof Tables[Table]]?: Tables[Table][Column] | readonly NonNullable<Tables[Table][Column]>[];
};

const VALUES_PER_STATEMENT = 500;
const ROWS_PER_PAGE = 2000;

/**
 * Writes one profile's rows, and keeps their digests in step. A sealed table must be written in no other way, or `verify`
 * would take the write for tampering.
 */
export class SealedRows {
  /** The digests, including this transaction's changes so far. They are undefined in a read-only transaction. */
  readonly digestsOfWrite: RowDigests | undefined;
  readonly #db: Database;
  readonly #dialect: SqlDialect;
  readonly #profile: string;

  constructor(db: Database, dialect: SqlDialect, profile: string, digests: RowDigests | undefined) {
    this.#db = db;
    this.#dialect = dialect;
    this.#profile = profile;
    this.digestsOfWrite = digests;
  }

  async insert<Table extends SealedTable>(table: Table, given: readonly Tables[Table][]): Promise<void> {
    const rows = given.map(asStored);
    this.#digests.add(table, rows);
    await insertRows(this.#db, table, rows as never[]);
  }

  /** Inserts the rows whose primary key is not taken. */
  async insertMissing<Table extends SealedTable>(table: Table, rows: readonly Tables[Table][]): Promise<void> {
    for (const batch of batches(rows, VALUES_PER_STATEMENT)) {
      const insert = this.#db.insertInto<SealedTable>(table).values(batch as never[]);
      const added = await insert
        .onConflict((conflict) => conflict.doNothing())
        .returningAll()
        .execute();
      this.#digests.add(table, added);
    }
  }

  /** Reads the rows that match. It uses the same statement as the start of `update`, so one `ReadAhead` serves both. */
  async find<Table extends Exclude<SealedTable, 'payloads'>>(
    table: Table,
    filter: RowFilter<Table>,
  ): Promise<Tables[Table][]> {
    const found = [...this.#conditions(filter)].map(({ sql: where, values }) => this.#select(table, where, values));
    return (await Promise.all(found)).flat() as Tables[Table][];
  }

  /** Updates the rows that match, and returns their number. */
  async update<Table extends SealedTable>(
    table: Table,
    filter: RowFilter<Table>,
    given: Partial<Tables[Table]>,
  ): Promise<number> {
    // `profile` is dropped from the change. A row never changes its profile, and Citus refuses a statement that sets
    // it.
    const change = asStored({ ...given, profile: undefined });
    let count = 0;
    const settings = Object.keys(change).map((column) => `"${column}" = ?`);
    for (const { sql: where, values } of this.#conditions(filter)) {
      const before = await this.#select(table, where, values);
      if (before.length === 0) continue;
      const sql = `update ${table} set ${settings} where ${where}`;
      await write(this.#db, this.#dialect.compile({ sql, values: [...Object.values(change), ...values] }));
      this.#digests.remove(table, before);
      this.#digests.add(
        table,
        before.map((row) => ({ ...row, ...change })),
      );
      count += before.length;
    }
    return count;
  }

  /** Updates the row with this key. If there is none, inserts one that also has the values in `initial`. */
  async upsert<Table extends SealedTable>(
    table: Table,
    key: Partial<Tables[Table]>,
    change: Partial<Tables[Table]>,
    initial: Partial<Tables[Table]> = {},
  ): Promise<void> {
    if ((await this.update(table, key as RowFilter<Table>, change)) > 0) return;
    await this.insert(table, [{ profile: this.#profile, ...key, ...initial, ...change } as Tables[Table]]);
  }

  async delete<Table extends SealedTable>(table: Table, filter: RowFilter<Table>): Promise<void> {
    for (const { sql: where, values } of this.#conditions(filter)) {
      const sql = `delete from ${table} where ${where} returning ${sealedColumns(table)}`;
      this.#digests.remove(table, await this.#run({ sql, values }));
    }
  }

  /** Deletes all the profile's rows of a table, without reading them. */
  async clear(table: SealedTable): Promise<void> {
    this.#digests.clear(table);
    await this.#db.deleteFrom(table).where('profile', '=', this.#profile).execute();
  }

  /** Reads the sealed columns of all the profile's rows in a table, a page at a time. */
  scan(table: SealedTable): AsyncIterable<object[]> {
    const sql = `select ${sealedColumns(table)} from ${table} where profile = ?`;
    return this.#dialect.scan(this.#db, { sql, values: [this.#profile] }, table === 'packs' ? 1 : ROWS_PER_PAGE);
  }

  #select(table: SealedTable, where: string, values: readonly unknown[]): Promise<object[]> {
    return this.#run({ sql: `select ${sealedColumns(table)} from ${table} where ${where}`, values });
  }

  async #run(statement: SqlStatement): Promise<object[]> {
    return (await this.#db.executeQuery<object>(this.#dialect.compile(statement))).rows;
  }

  get #digests(): RowDigests {
    if (this.digestsOfWrite) return this.digestsOfWrite;
    throw new Error('A transaction that only reads cannot write rows');
  }

  /** Returns one condition, or one for each batch of the filter's list. */
  *#conditions(filter: object): Generator<SqlStatement> {
    const columns: [string, unknown][] = Object.entries({ ...filter, profile: this.#profile });
    const list: unknown[] = columns.map(([, value]) => value).find(Array.isArray) ?? [undefined];
    for (const batch of batches([...new Set(list)], VALUES_PER_STATEMENT)) {
      const tests = columns.map(([column, value]) => {
        if (value === null) return `"${column}" is null`;
        return Array.isArray(value) ? `"${column}" in (${batch.map(() => '?')})` : `"${column}" = ?`;
      });
      const values = columns.flatMap(([, value]) => (Array.isArray(value) ? batch : value === null ? [] : [value]));
      yield { sql: tests.join(' and '), values };
    }
  }
}

/**
 * Drops undefined values and replaces lone surrogates. A digest must match what the database returns, and neither
 * database returns a lone surrogate unchanged.
 */
function asStored<Row extends object>(row: Row): Row {
  const stored: Record<string, unknown> = {};
  for (const column in row) {
    const value = row[column];
    if (value !== undefined) stored[column] = typeof value === 'string' ? value.toWellFormed() : value;
  }
  return stored as Row;
}
