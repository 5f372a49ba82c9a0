import { CompiledQuery, sql } from 'kysely';
import { DocketError, memoize, sha256 } from '../base/index.ts';
import type { SqlDialect, SqlStatement } from './dialect.ts';
import { LockWaiters } from './lock-waiters.ts';
import { citus, isDistributed, spanWorkers } from './postgres-citus.ts';
import { postgresFullText } from './postgres-full-text.ts';
import { hintFor } from './postgres-hints.ts';
import { PostgresPool } from './postgres-pool.ts';
import { postgresVectors } from './postgres-vectors.ts';
import { withNumberedParameters } from './statements.ts';
import type { Database } from './tables.ts';

/**
 * Builds SQL that sets a timeout for one transaction, which also works behind PgBouncer. A timeout that the operator
 * has set is left alone.
 */
const limit = (name: string, value: string): string =>
  `case when current_setting('${name}') = '0' then set_config('${name}', '${value}', true) end`;

/**
 * Builds SQL that sets a transaction's timeouts. A process that freezes in a transaction would keep its locks for ever,
 * so the server ends it once it has sent or read nothing for `silence`. Writers wait longer than that for a lock, so
 * they outlast a frozen replica.
 */
const limits = (silence: string): string =>
  `select ${limit('lock_timeout', '60s')}, ${limit('idle_in_transaction_session_timeout', silence)}, ${limit('tcp_user_timeout', silence)}`;

const WRITE_LIMITS = limits('30s');
/**
 * Longer timeouts for writes to the whole store, because migrations and copies may compute for a long time between two
 * statements.
 */
const WHOLE_STORE_LIMITS = limits('10min');

const lockOf = (name: string): number => Number.parseInt(sha256(`docket:${name}`).slice(0, 13), 16);

const MAX_STATEMENTS = 500;
const compileText = memoize((text: string) => CompiledQuery.raw(withNumberedParameters(text)), MAX_STATEMENTS);
const compile = ({ sql, values }: SqlStatement): CompiledQuery => ({ ...compileText(sql), parameters: values });

const run = async (connection: Database, statement: SqlStatement): Promise<object[]> =>
  (await connection.executeQuery<object>(compile(statement))).rows;

/**
 * SQL that mixes the current schema into an advisory lock's id. Such locks belong to the whole database, so stores in
 * different schemas would otherwise wait for each other.
 */
const IN_SCHEMA = '# hashtext(current_schema())::bigint';
const STORE_LOCK = `${lockOf('store')} ${IN_SCHEMA}`;
const PROFILE_LOCK = `$1::bigint ${IN_SCHEMA}`;

const TRY_LOCKS = `${WRITE_LIMITS}, case when pg_try_advisory_xact_lock_shared(${STORE_LOCK}) then pg_try_advisory_xact_lock(${PROFILE_LOCK}) end as taken`;
const TAKE_LOCKS = `select pg_advisory_xact_lock_shared(${STORE_LOCK}), pg_advisory_xact_lock(${PROFILE_LOCK})`;
const READ_LOCK_TIMEOUT = `select (extract(epoch from current_setting('lock_timeout')::interval) * 1000)::bigint as patience`;

export function postgresDialect(url: string): SqlDialect {
  const location = describeUrl(url);
  const pool = new PostgresPool(url);
  const { db } = pool;
  const waiters = new LockWaiters();
  let hasShards = false;
  return {
    name: 'postgres',
    location,
    db,
    textType: sql`text collate "C"`,
    bytesType: 'bytea',
    fullText: postgresFullText(() => hasShards),
    vectors: postgresVectors(db),
    cluster: citus,
    async hasTable(connection, table) {
      const query = sql`select 1 from pg_tables where schemaname = current_schema() and tablename = ${table}`;
      return (await query.execute(connection)).rows.length > 0;
    },
    async prepare() {
      hasShards = await isDistributed(db);
    },
    withConnection: (work) => waiters.retrying(() => pool.withConnection(work)),
    beginRead: async (connection) =>
      pool.pipelineOf(connection).begin('begin isolation level repeatable read read only'),
    async beginWrite(connection, profile, readAhead = async () => {}) {
      const pipeline = pool.pipelineOf(connection);
      const firstRow = async <Row>(statement: string, ...values: unknown[]) =>
        (await pipeline.send(statement, values)).rows[0] as Row;
      pipeline.begin('begin isolation level read committed');
      if (profile === null) {
        await firstRow(`${WHOLE_STORE_LIMITS}; select pg_advisory_xact_lock(${STORE_LOCK})`);
        return spanWorkers(connection);
      }
      const lock = lockOf(`profile:${profile}`);
      // Each statement sees what was committed when it began, so the reads that follow the lock see the previous
      // writer's rows.
      const [{ taken }] = await Promise.all([
        firstRow<{ taken: boolean | null }>(TRY_LOCKS, lock),
        pipeline.readAhead(readAhead),
      ]);
      if (taken) return;
      const { patience } = await firstRow<{ patience: number }>(READ_LOCK_TIMEOUT);
      await waiters.wait(() => firstRow(TAKE_LOCKS, lock), patience);
      await pipeline.readAhead(readAhead);
    },
    async end(connection, how) {
      const pipeline = pool.pipelineOf(connection);
      await (how === 'read' ? pipeline.endRead() : how === 'commit' ? pipeline.commit() : pipeline.rollBack());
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
    compile,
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
  // A placeholder host is added so that a socket URL can be parsed. The driver accepts one with a user but no host:
  // postgres://USER@/NAME?host=FOLDER.
  const parseable = URL.canParse(url) ? url : url.replace('@/', '@localhost/');
  const parsed = URL.canParse(parseable) ? new URL(parseable) : undefined;
  if (!parsed || !/^postgres(ql)?:$/.test(parsed.protocol)) {
    throw new DocketError('invalid_input', 'The database must be a postgres:// URL', {
      hint: 'Write it as postgres://USER:PASSWORD@HOST:5432/NAME, with special characters percent-encoded.',
    });
  }
  return `postgres://${parsed.searchParams.get('host') ?? parsed.host}${parsed.pathname}`;
}
