import type { Database } from './tables.ts';

export interface Distribution {
  shards: number;
  /** The number of servers that hold a shard. */
  workers: number;
  /** The number of tables that were distributed just now. */
  tables: number;
}

/** Spreads a store's profiles over several servers. Both methods run in a transaction that writes the whole store. */
export interface Cluster {
  /** Distributes those of the tables that are not yet. Without `shards`, the server's setting decides their number. */
  distribute(db: Database, tables: readonly string[], shards?: number): Promise<Distribution>;
  /** Runs a change of the schema. If the store is distributed, so are the profile tables that the change adds. */
  distributingNewTables(db: Database, change: () => Promise<void>): Promise<void>;
}
