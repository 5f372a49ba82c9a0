import type { ColumnDataType, Expression } from 'kysely';
import type { FullText } from './full-text.ts';
import type { Database } from './tables.ts';
import type { VectorIndex } from './vector-index.ts';

/** All that differs between the two databases. */
export interface Dialect {
  readonly name: 'sqlite' | 'postgres';
  /** Where the store is, for messages. It never holds a password. */
  readonly location: string;
  readonly db: Database;
  /** Ordered by its bytes. A locale's order breaks ranges of ids, and changes under an index with the system's version. */
  readonly textType: ColumnDataType | Expression<unknown>;
  readonly bytesType: ColumnDataType;
  readonly fullText: FullText;
  readonly vectors: VectorIndex;
  hasTable(connection: Database, table: string): Promise<boolean>;
  /** Sets what lasts in the database itself. Runs only once the store is known to be ours to change. */
  prepare(): Promise<void>;
  /** Starts a transaction that sees one state. */
  beginRead(connection: Database): Promise<void>;
  /** Starts a transaction that is the only writer of the profile, or of the whole store for null. */
  beginWrite(connection: Database, profile: string | null): Promise<void>;
  /** Makes the database itself refuse every update of a table's rows. */
  refuseUpdates(connection: Database, table: string): Promise<void>;
  /** Clears what erasures have left behind in the files. Runs outside any transaction. */
  scrub(): Promise<void>;
  hintFor(error: unknown): string | undefined;
}
