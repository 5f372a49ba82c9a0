import { CompiledQuery, Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import { DocketError, messageOf, SECOND, sha256, systemCodeOf } from '../base/index.ts';
import type { Dialect, Statement } from './dialect.ts';
import { postgresFullText } from './postgres-full-text.ts';
import { postgresVectors } from './postgres-vectors.ts';
import type { Database, Tables } from './tables.ts';

const HINTS: [code: RegExp, hint: string][] = [
  [
    /^E(CONN|PIPE|NOTFOUND|AI_AGAIN|TIMEDOUT|HOSTUNREACH)|^57P|^08/,
    'Check that the server runs and that the URL is right.',
  ],
  [/^28/, 'Check the user and the password in the URL.'],
  [/^3D000/, 'Create the database first.'],
  [/^3F000/, 'Create the schema that search_path names first.'],
  [/^25006/, 'This server only reads. Give the URL of the primary.'],
  [/^22P05/, "The database's encoding lacks some characters. Make one with the encoding UTF8."],
  [/^53300/, "Each Docket process uses up to ten connections. Raise the server's max_connections."],
  [
    /^55P03/,
    'Another connection holds a lock that Docket needs. pg_locks shows which: end it, or wait for it to finish.',
  ],
  [/^42P07/, 'Give Docket a database of its own.'],
  [/^42501/, 'The user needs the right to create and change tables.'],
  [/^53100/, "The server's disk is full."],
];

/** The driver gives no code to a connection that is lost or never comes about. */
const codeOf = (error: unknown): string =>
  systemCodeOf(error) || (/connect/i.test(messageOf(error)) ? 'ECONNRESET' : '');

// Without a limit, one process that hangs in a write would stop that profile's writers in all others without a word.
const LIMIT_WAITING = `select set_config('lock_timeout', '60s', true) where current_setting('lock_timeout') = '0'`;

const lockOf = (name: string): number => Number.parseInt(sha256(`docket:${name}`).slice(0, 13), 16);

async function run(connection: Database, statement: Statement): Promise<object[]> {
  let count = 0;
  const numbered = statement.sql.replaceAll('?', () => `$${++count}`);
  return (await connection.executeQuery<object>(CompiledQuery.raw(numbered, [...statement.values]))).rows;
}

export function postgresDialect(url: string): Dialect {
  const location = describeUrl(url);
  // Only this pool reads 64-bit integers as numbers: the host application may use pg too.
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({ connectionString: url, types, connectionTimeoutMillis: 30 * SECOND });
  // A lost connection also fails its query. Without listeners the event would end the process.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));

  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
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
    async beginRead(connection) {
      await sql`begin isolation level repeatable read read only`.execute(connection);
    },
    async beginWrite(connection, profile) {
      const store = lockOf('store');
      const locks =
        profile === null
          ? `pg_advisory_xact_lock(${store})`
          : `pg_advisory_xact_lock_shared(${store}), pg_advisory_xact_lock(${lockOf(`profile:${profile}`)})`;
      await sql.raw(`begin isolation level read committed; ${LIMIT_WAITING}; select ${locks}`).execute(connection);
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
    hintFor: (error) => HINTS.find(([code]) => code.test(codeOf(error)))?.[1],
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
