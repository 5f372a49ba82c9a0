import type { ColumnDataType, CompiledQuery, Expression } from 'kysely';
import type { FullText } from './full-text.ts';
import type { Database, Tables } from './tables.ts';
import type { VectorIndex } from './vector-index.ts';

/** SQL with a `?` for each value. */
export interface Statement {
  sql: string;
  values: readonly unknown[];
}

export type ColumnType = ColumnDataType | Expression<unknown>;

/** All that differs between the two databases. */
export interface Dialect {
  readonly name: 'sqlite' | 'postgres';
  /** Where the store is, for messages. It never holds a password. */
  readonly location: string;
  readonly db: Database;
  /** Ordered by its bytes. A locale's order breaks ranges of ids, and changes under an index with the system's version. */
  readonly textType: ColumnType;
  readonly bytesType: ColumnDataType;
  readonly fullText: FullText;
  readonly vectors: VectorIndex;
  hasTable(connection: Database, table: string): Promise<boolean>;
  /** Sets what lasts in the database itself. Runs only once the store is known to be ours to change. */
  prepare(): Promise<void>;
  /** Lends a connection. `work` is run again if `beginWrite` could not wait for its lock there. */
  withConnection<Result>(work: (connection: Database) => Promise<Result>): Promise<Result>;
  /** Starts a transaction that sees one state. */
  beginRead(connection: Database): Promise<void>;
  /**
   * Starts a transaction that is the only writer of the profile, or of the whole store for null. Where round trips are
   * costly, `readAhead` runs together with taking the lock, and its statements then cost nothing when they are repeated.
   */
  beginWrite(connection: Database, profile: string | null, readAhead?: () => Promise<unknown>): Promise<void>;
  end(connection: Database, how: 'commit' | 'rollback' | 'read'): Promise<void>;
  refuseUpdates(connection: Database, table: string): Promise<void>;
  /** Clears what erasures have left behind in the files. Runs outside any transaction. */
  scrub(): Promise<void>;
  /** Writes the files anew, so that they hold no earlier version of these tables' rows. Runs outside any transaction. */
  rewriteFiles(tables: readonly (keyof Tables)[]): Promise<void>;
  /** Keeps the planner from sampling a column's values, and drops the samples that it has. */
  keepOutOfStatistics(connection: Database, table: string, column: string, type: ColumnType): Promise<void>;
  /** Returns once every committed write is on disk, whatever the settings for durability. Runs outside any transaction. */
  flush(): Promise<void>;
  compile(statement: Statement): CompiledQuery;
  /** Reads a result of any size in pages. The transaction must write nothing meanwhile. */
  scan(connection: Database, select: Statement, pageSize: number): AsyncIterable<object[]>;
  /** Runs work that reads many rows once, without letting them fill a cache in this process. */
  withSmallCache<Result>(connection: Database, work: () => Promise<Result>): Promise<Result>;
  hintFor(error: unknown): string | undefined;
}
