import { CompiledQuery, sql } from 'kysely';
import { DocketError, memoize } from '../base/index.ts';
import type { SqlDialect, SqlStatement } from './dialect.ts';
import { LockWaiters } from './lock-waiters.ts';
import { citus, isDistributed, spanWorkers } from './postgres-citus.ts';
import { postgresFullText } from './postgres-full-text.ts';
import { hintFor } from './postgres-hints.ts';
import { lockStore, lockTimeoutOf, tryLocks, waitForLock } from './postgres-locks.ts';
import { PostgresPool } from './postgres-pool.ts';
import { sharedTransactions } from './postgres-sharing.ts';
import { postgresVectors } from './postgres-vectors.ts';
import { withNumberedParameters } from './statements.ts';
import type { Database } from './tables.ts';

const MAX_STATEMENTS = 500;
const compileText = memoize((text: string) => CompiledQuery.raw(withNumberedParameters(text)), MAX_STATEMENTS);
const compile = ({ sql, values }: SqlStatement): CompiledQuery => ({ ...compileText(sql), parameters: values });

const run = async (connection: Database, statement: SqlStatement): Promise<object[]> =>
  (await connection.executeQuery<object>(compile(statement))).rows;

export function postgresDialect(url: string): SqlDialect {
  const location = describeUrl(url);
  const pool = new PostgresPool(url);
  const { db } = pool;
  const waiters = new LockWaiters();
  const sharing = sharedTransactions(pool);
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
    // On Citus no transaction is shared, so that each stays on one shard.
    get sharing() {
      return hasShards ? undefined : sharing;
    },
    beginRead: async (connection) => pool.pipelineOf(connection).beginRead(),
    async beginWrite(connection, profile, readAhead = async () => {}) {
      const pipeline = pool.pipelineOf(connection);
      const writer = pipeline.beginWrite();
      if (profile === null) {
        await lockStore(pipeline);
        return spanWorkers(connection);
      }
      // Each statement sees what was committed when it began, so the reads that follow the lock see the previous
      // writer's rows.
      const [[isTaken]] = await Promise.all([tryLocks(pipeline, [profile]), writer.readAhead(readAhead)]);
      if (isTaken) return;
      await waiters.wait(() => waitForLock(pipeline, profile), await lockTimeoutOf(pipeline));
      await writer.readAhead(readAhead);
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
