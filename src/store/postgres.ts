import { CompiledQuery, Kysely, PostgresDialect, type PostgresPool, type PostgresPoolClient, sql } from 'kysely';
import pg from 'pg';
import { DocketError, SECOND, sha256 } from '../base/index.ts';
import type { Dialect, Statement } from './dialect.ts';
import { LockWaiters } from './lock-waiters.ts';
import { postgresFullText } from './postgres-full-text.ts';
import { hintFor } from './postgres-hints.ts';
import { postgresVectors } from './postgres-vectors.ts';
import type { Database, Tables } from './tables.ts';

/** Sets a limit for one transaction, which also works behind PgBouncer. A limit that the operator has set stays. */
const limit = (name: string, value: string): string =>
  `case when current_setting('${name}') = '0' then set_config('${name}', '${value}', true) end`;

/**
 * A process that freezes in a transaction would keep its locks for ever. The server ends it once it has sent nothing, or
 * read nothing, for `silence`. Writers wait longer than that for a lock, so they outlast a frozen replica.
 */
const limits = (silence: string): string =>
  `select ${limit('lock_timeout', '60s')}, ${limit('idle_in_transaction_session_timeout', silence)}, ${limit('tcp_user_timeout', silence)}`;

const WRITE_LIMITS = limits('30s');
/** Migrations and copies may compute for long between two statements. */
const WHOLE_STORE_LIMITS = limits('10min');

const lockOf = (name: string): number => Number.parseInt(sha256(`docket:${name}`).slice(0, 13), 16);

async function run(connection: Database, statement: Statement): Promise<object[]> {
  let count = 0;
  const numbered = statement.sql.replaceAll('?', () => `$${++count}`);
  return (await connection.executeQuery<object>(CompiledQuery.raw(numbered, [...statement.values]))).rows;
}

/** For a text of several statements the driver gives a list of results, which Kysely cannot read. It gets the last. */
const withLastResults = (pool: pg.Pool): PostgresPool => ({
  end: () => pool.end(),
  async connect() {
    const client = await pool.connect();
    const query = async (text: string, values: unknown[]) => [await client.query(text, values)].flat().at(-1);
    return { query, release: () => client.release() } as unknown as PostgresPoolClient;
  },
});

export function postgresDialect(url: string): Dialect {
  const location = describeUrl(url);
  // Only this pool reads 64-bit integers as numbers: the host application may use pg too.
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({ connectionString: url, types, connectionTimeoutMillis: 30 * SECOND, keepAlive: true });
  // A lost connection also fails its query. Without listeners the event would end the process.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));

  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool: withLastResults(pool) }) });
  const waiters = new LockWaiters();
  return {
    name: 'postgres',
    location,
    db,
    textType: sql`text collate "C"`,
    bytesType: 'bytea',
    fullText: postgresFullText,
    vectors: postgresVectors(db),
    async hasTable(connection, table) {
      const query = sql`select 1 from pg_tables where schemaname = current_schema() and tablename = ${table}`;
      return (await query.execute(connection)).rows.length > 0;
    },
    async prepare() {},
    withConnection: (transaction) => waiters.retrying(() => db.connection().execute(transaction)),
    async beginRead(connection) {
      await sql`begin isolation level repeatable read read only`.execute(connection);
    },
    async beginWrite(connection, profile) {
      const store = lockOf('store');
      const begin = 'begin isolation level read committed';
      if (profile === null)
        return void (await sql
          .raw(`${begin}; ${WHOLE_STORE_LIMITS}; select pg_advisory_xact_lock(${store})`)
          .execute(connection));
      const own = lockOf(`profile:${profile}`);
      const tryLocks = `select case when pg_try_advisory_xact_lock_shared(${store}) then pg_try_advisory_xact_lock(${own}) end as taken,
        (extract(epoch from current_setting('lock_timeout')::interval) * 1000)::bigint as patience`;
      const [tried] = (
        await sql
          .raw<{ taken: boolean | null; patience: number }>(`${begin}; ${WRITE_LIMITS}; ${tryLocks}`)
          .execute(connection)
      ).rows;
      if (tried?.taken) return;
      const takeLocks = sql.raw(`select pg_advisory_xact_lock_shared(${store}), pg_advisory_xact_lock(${own})`);
      await waiters.wait(() => takeLocks.execute(connection), tried?.patience ?? 0);
    },
    async refuseUpdates(connection, table) {
      await sql
        .raw(`create function refuse_update_of_${table}() returns trigger language plpgsql
          as $$ begin raise exception '${table} are immutable'; end $$;
        create trigger ${table}_are_immutable before update on ${table} for each row execute function refuse_update_of_${table}()`)
        .execute(connection);
    },
    async scrub() {
      await sql`vacuum (skip_locked, index_cleanup on) payloads, search_documents, search_counts, vectors, packs, memory_drafts, profile_keys`.execute(
        db,
      );
    },
    async rewriteFiles(tables) {
      await sql`vacuum full ${sql.join(tables.map((table) => sql.table(table)))}`.execute(db);
    },
    async keepOutOfStatistics(connection, table, column, type) {
      // Setting a column's type drops its samples, even if the type stays the same.
      await connection.schema
        .alterTable(table)
        .alterColumn(column, (builder) => builder.setDataType(type))
        .execute();
      await sql`alter table ${sql.table(table)} alter column ${sql.ref(column)} set statistics 0`.execute(connection);
    },
    async flush() {
      // A synchronous commit flushes the log up to itself, and so every commit before it.
      await sql`begin; set local synchronous_commit = on; update store_meta set value = value; commit`.execute(db);
    },
    run,
    // Every part of one statement sees the rows as they were when it began.
    selectThenChange: (connection, select, change) =>
      run(connection, {
        sql: `with changed as (${change.sql}) ${select.sql}`,
        values: [...change.values, ...select.values],
      }),
    async *scan(connection, select, pageSize) {
      await run(connection, { ...select, sql: `declare scan no scroll cursor for ${select.sql}` });
      for (let isFull = true; isFull; ) {
        const rows = await run(connection, { sql: `fetch ${pageSize} from scan`, values: [] });
        isFull = rows.length === pageSize;
        yield rows;
      }
      await sql`close scan`.execute(connection);
    },
    withSmallCache: (_, work) => work(),
    hintFor,
  };
}

function describeUrl(url: string): string {
  // The driver also takes a user without a host, which is how a socket is named: postgres://USER@/NAME?host=FOLDER.
  const spelt = URL.canParse(url) ? url : url.replace('@/', '@localhost/');
  const parsed = URL.canParse(spelt) ? new URL(spelt) : undefined;
  if (!parsed || !/^postgres(ql)?:$/.test(parsed.protocol)) {
    throw new DocketError('invalid_input', 'The database must be a postgres:// URL', {
      hint: 'Write it as postgres://USER:PASSWORD@HOST:5432/NAME, with special characters percent-encoded.',
    });
  }
  return `postgres://${parsed.searchParams.get('host') ?? parsed.host}${parsed.pathname}`;
}
