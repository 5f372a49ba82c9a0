import type { Database } from './tables.ts';

export interface Distribution {
  shards: number;
  /** The number of servers that hold a shard. */
  workers: number;
  /** The number of tables that this call distributed. */
  tables: number;
}

/** Spreads a store's profiles over several servers. Both methods run in a transaction that writes the whole store. */
export interface Cluster {
  /**
   * Distributes each of the tables that is not distributed yet. Without `shards`, the server's setting decides the
   * number of shards.
   */
  distribute(db: Database, tables: readonly string[], shards?: number): Promise<Distribution>;
  /** Runs a schema change. In a distributed store, it also distributes the profile tables that the change adds. */
  distributingNewTables(db: Database, change: () => Promise<void>): Promise<void>;
}
