// Citus spreads a store over several PostgreSQL servers. Every table of a profile is sharded by `profile` in one colocation
// group, so a profile's transaction runs on one worker. `store_meta` and the advisory locks stay on the coordinator.
import { sql } from 'kysely';
import { DocketError } from '../base/index.ts';
import type { Cluster, Distribution } from './cluster.ts';
import type { Database } from './tables.ts';

/** This empty table is distributed first, and every other table is colocated with it. */
const SHARD_GROUP = 'shard_group';

/** Lists the tables in Docket's schema that have a `profile` column. */
async function profileTablesIn(db: Database): Promise<string[]> {
  const { rows } = await sql<{ name: string }>`select relname as name from pg_class
    join pg_namespace on pg_namespace.oid = relnamespace join pg_attribute on attrelid = pg_class.oid
    where nspname = current_schema() and relkind = 'r' and attname = 'profile'`.execute(db);
  return rows.map(({ name }) => name);
}

const hasCitus = async (db: Database): Promise<boolean> =>
  (await sql`select 1 from pg_extension where extname = 'citus'`.execute(db)).rows.length > 0;

/**
 * Asks Citus's catalogue whether the store is distributed. The tables alone cannot show it, because a restored dump has
 * the same tables.
 */
export async function isDistributed(db: Database): Promise<boolean> {
  if (!(await hasCitus(db))) return false;
  const query = sql`select 1 from pg_dist_partition
    where logicalrelid = to_regclass(quote_ident(current_schema()) || '.' || ${SHARD_GROUP})`;
  return (await query.execute(db)).rows.length > 0;
}

/**
 * Configures a Citus transaction for schema changes. One that mixes them with row changes must use a single connection
 * to each worker. Triggers are allowed too: Citus calls them unsafe because they might reach another shard, but
 * Docket's only raise an error.
 */
const allowSchemaChanges = (db: Database) =>
  sql`select set_config('citus.multi_shard_modify_mode', 'sequential', true),
    set_config('citus.enable_unsafe_triggers', 'on', true)`.execute(db);

/** Prepares a transaction that writes the whole store, such as a migration or a rotation of keys. */
export async function spanWorkers(db: Database): Promise<void> {
  if (!(await isDistributed(db))) return;
  await allowSchemaChanges(db);
  // This delete of no rows writes to every shard, which makes Citus commit in two phases. If only one worker were
  // written to, Citus would commit there separately from the coordinator, and a crash could leave `store_meta` out of
  // date.
  await sql`delete from ${sql.table(SHARD_GROUP)}`.execute(db);
}

async function assertCluster(db: Database): Promise<void> {
  if (!(await hasCitus(db)))
    throw new DocketError('storage_error', 'This database does not have the Citus extension', {
      hint: 'Install Citus on each server, add it to shared_preload_libraries, and run "create extension citus" in this database on each.',
    });
  const workers = sql`select 1 from pg_dist_node where isactive and shouldhaveshards and noderole = 'primary'`;
  if ((await workers.execute(db)).rows.length === 0)
    throw new DocketError('storage_error', 'Citus has no worker to hold the shards', {
      hint: "On the coordinator, run citus_set_coordinator_host('HOST', PORT), and citus_add_node('HOST', PORT) for each worker.",
    });
}

async function createShardGroup(db: Database, shards: number | undefined): Promise<void> {
  await sql`create table if not exists ${sql.table(SHARD_GROUP)} (profile text not null primary key)`.execute(db);
  if (shards !== undefined) await sql`select set_config('citus.shard_count', ${String(shards)}, true)`.execute(db);
  await sql`select create_distributed_table(${SHARD_GROUP}, 'profile', colocate_with => 'none')`.execute(db);
}

async function distributeTable(db: Database, table: string): Promise<void> {
  if (table === 'api_keys') {
    // The primary key gains `profile`, because Citus enforces only unique keys that include it. The Authenticator
    // refuses an id that two profiles have.
    await sql`alter table api_keys drop constraint api_keys_pkey, add primary key (profile, id)`.execute(db);
    await sql`create index if not exists api_keys_by_id on api_keys (id)`.execute(db);
  }
  // A table without a primary key gets a full replica identity. Citus moves a shard that is in use by logical
  // replication, which must be able to identify each row.
  const key = await sql`select 1 from pg_index where indrelid = ${table}::regclass and indisprimary`.execute(db);
  if (key.rows.length === 0) await sql`alter table ${sql.table(table)} replica identity full`.execute(db);
  await sql`select create_distributed_table(${table}, 'profile', colocate_with => ${SHARD_GROUP})`.execute(db);
  // The coordinator's copy of the rows is deleted. Citus would leave it there, where no erasure would reach it.
  await sql`select truncate_local_data_after_distributing_table(${table})`.execute(db);
}

async function describe(db: Database): Promise<Omit<Distribution, 'tables'>> {
  const { rows } = await sql<{ shards: number; workers: number }>`select count(*) as shards,
    count(distinct groupid) as workers from pg_dist_shard join pg_dist_placement using (shardid)
    where logicalrelid = ${SHARD_GROUP}::regclass`.execute(db);
  return rows[0] ?? { shards: 0, workers: 0 };
}

export const citus: Cluster = {
  async distribute(db, tables, wanted) {
    await assertCluster(db);
    await allowSchemaChanges(db);
    if (!(await isDistributed(db))) await createShardGroup(db, wanted);
    const { shards, workers } = await describe(db);
    if (wanted !== undefined && wanted !== shards)
      throw new DocketError('conflict', `The store is already distributed, in ${shards} shards`, {
        hint: `Citus changes the number: select alter_distributed_table('${SHARD_GROUP}', shard_count => ${wanted}, cascade_to_colocated => true).`,
      });
    if (shards < 2)
      throw new DocketError('invalid_input', 'A distributed store needs at least 2 shards', {
        hint: 'Give more with --shards.',
      });
    const { rows: local } = await sql<{ name: string }>`select name from unnest(${[...tables]}::text[]) as name
      where name::regclass not in (select logicalrelid from pg_dist_partition)`.execute(db);
    for (const { name } of local) await distributeTable(db, name);
    return { shards, workers, tables: local.length };
  },

  async distributingNewTables(db, change) {
    if (!(await isDistributed(db))) return change();
    const before = new Set(await profileTablesIn(db));
    await change();
    for (const table of await profileTablesIn(db)) if (!before.has(table)) await distributeTable(db, table);
  },
};
