import {
  type CompiledQuery,
  type DatabaseConnection,
  DefaultQueryExecutor,
  type Dialect,
  type DialectAdapter,
  DummyDriver,
  Kysely,
  type QueryResult,
} from 'kysely';
import type { Database, Tables } from './tables.ts';

/**
 * Returns a Kysely instance that hands each statement straight to one connection. Kysely's own `connection()` runs only
 * one statement at a time, and passes each through a dozen promises. `adapter` must be the same for all connections of a
 * store, because compiled statements are cached under it.
 */
export function databaseOn(connection: DatabaseConnection, dialect: Dialect, adapter: DialectAdapter): Database {
  const executor = new DirectExecutor(connection, dialect, adapter);
  return new Kysely<Tables>({ config: { dialect }, dialect, driver: new DummyDriver(), executor });
}

class DirectExecutor extends DefaultQueryExecutor {
  readonly #connection: DatabaseConnection;

  constructor(connection: DatabaseConnection, dialect: Dialect, adapter: DialectAdapter) {
    super(dialect.createQueryCompiler(), adapter, { provideConnection: (use) => use(connection) });
    this.#connection = connection;
  }

  override executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    return this.#connection.executeQuery(query);
  }
}
