import type { ColumnDefinitionBuilder } from 'kysely';
import type { SqlDialect } from '../dialect.ts';
import type { Database } from '../tables.ts';

/**
 * One change of the schema. It runs in the same transaction as the change of version. A released migration is never
 * edited.
 */
export type Migration = (db: Database, dialect: SqlDialect) => Promise<void>;

export const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

/**
 * Starts a table whose rows belong to a profile, as all but `store_meta` do. On a distributed store it is sharded once the
 * migrations have run, so each of its unique keys must include `profile`.
 */
export const profileTable = (db: Database, name: string) =>
  db.schema.createTable(name).addColumn('profile', 'text', required);

export async function createIndex(db: Database, table: string, name: string, columns: string[]): Promise<void> {
  await db.schema
    .createIndex(`${table}_${name}`)
    .on(table)
    .columns(['profile', ...columns])
    .execute();
}
