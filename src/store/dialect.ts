import type { ColumnDataType, CompiledQuery, Expression } from 'kysely';
import type { Cluster } from './cluster.ts';
import type { FullText } from './full-text.ts';
import type { Database, Tables } from './tables.ts';
import type { VectorIndex } from './vector-index.ts';

/** SQL with a `?` for each value. */
export interface SqlStatement {
  sql: string;
  values: readonly unknown[];
}

export type ColumnType = ColumnDataType | Expression<unknown>;

/** A read that may share its transaction with others. It may be run twice. */
export interface SharedRead<Result> {
  work(connection: Database): Promise<Result>;
  /** Runs the work in a transaction of its own. */
  alone(): Promise<Result>;
}

/** A write that may share its transaction with those of other profiles. It may be run twice, but is committed once at most. */
export interface SharedWrite<Result> extends SharedRead<Result> {
  profile: string;
  /** Makes the reads that `work` will repeat. */
  readAhead(connection: Database): Promise<unknown>;
}

export interface TransactionSharing {
  read<Result>(task: SharedRead<Result>): Promise<Result>;
  write<Result>(task: SharedWrite<Result>): Promise<Result>;
}

/** Everything that differs between SQLite and PostgreSQL. Code outside this folder uses only this interface. */
export interface SqlDialect {
  readonly name: 'sqlite' | 'postgres';
  /** The store's path or URL, for error messages. It never holds a password. */
  readonly location: string;
  readonly db: Database;
  /**
   * The column type for text, which sorts by bytes. A locale's order would break range queries on ids, and can change
   * under an index when the system is upgraded.
   */
  readonly textType: ColumnType;
  readonly bytesType: ColumnDataType;
  readonly fullText: FullText;
  readonly vectors: VectorIndex;
  /** The operations that distribute the store over several servers. Only PostgreSQL has them. */
  readonly cluster?: Cluster;
  /** Runs short reads and writes of several profiles in one transaction. Only undistributed PostgreSQL has this. */
  readonly sharing?: TransactionSharing | undefined;
  hasTable(connection: Database, table: string): Promise<boolean>;
  /**
   * Applies the settings that persist in the database, and reads how it is laid out. Call it only once the store's
   * format and keys have been checked.
   */
  prepare(): Promise<void>;
  /**
   * Runs `work` on a connection of its own. `work` is run again if `beginWrite` could not wait for its lock on that
   * connection.
   */
  withConnection<Result>(work: (connection: Database) => Promise<Result>): Promise<Result>;
  /** Starts a read-only transaction that sees one snapshot. */
  beginRead(connection: Database): Promise<void>;
  /**
   * Starts a transaction that is the only writer of the profile or, for null, of the whole store. On PostgreSQL,
   * `readAhead` runs in the same round trip as the lock, and its statements cost nothing when the transaction repeats
   * them.
   */
  beginWrite(connection: Database, profile: string | null, readAhead?: () => Promise<unknown>): Promise<void>;
  /** If present, this runs a profile's write in place of `beginWrite` and `end`, and may commit it together with others. */
  writeInGroup?<Result>(work: (connection: Database) => Promise<Result>, isSmall: boolean): Promise<Result>;
  end(connection: Database, how: 'commit' | 'rollback' | 'read'): Promise<void>;
  refuseUpdates(connection: Database, table: string): Promise<void>;
  /** Clears what erasures have left behind in the files. Runs outside any transaction. */
  scrub(): Promise<void>;
  /**
   * Rewrites the database's files, so that they hold no earlier version of these tables' rows. Runs outside any
   * transaction.
   */
  rewriteFiles(tables: readonly (keyof Tables)[]): Promise<void>;
  /**
   * Keeps the planner from sampling a column's values, and drops the samples that it has. Citus refuses this for a
   * table that is distributed already, so do it in the migration that creates the table.
   */
  keepOutOfStatistics(connection: Database, table: string, column: string, type: ColumnType): Promise<void>;
  /** Returns once every committed write is on disk, whatever the settings for durability. Runs outside any transaction. */
  flush(): Promise<void>;
  compile(statement: SqlStatement): CompiledQuery;
  /** Reads a result of any size in pages. The transaction must write nothing meanwhile. */
  scan(connection: Database, select: SqlStatement, pageSize: number): AsyncIterable<object[]>;
  /** Runs work that reads many rows once, without letting them fill a cache in this process. */
  withSmallCache<Result>(connection: Database, work: () => Promise<Result>): Promise<Result>;
  hintFor(error: unknown): string | undefined;
}
