import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import pg from 'pg';
import { describe, onTestFinished } from 'vitest';
import { postgresDialect } from '../../src/store/postgres.ts';
import { Store } from '../../src/store/store.ts';

export const POSTGRES_URL = process.env.DOCKET_TEST_POSTGRES_URL;

async function queryPostgres(url, statement, values = []) {
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  try {
    return (await client.query(statement, values)).rows;
  } finally {
    await client.end();
  }
}

const PGVECTOR_OFFERED = "select 1 from pg_available_extensions where name = 'vector'";
export const HAS_PGVECTOR = Boolean(POSTGRES_URL) && (await queryPostgres(POSTGRES_URL, PGVECTOR_OFFERED)).length > 0;

const CITUS_CREATED = "select 1 from pg_extension where extname = 'citus'";
export const HAS_CITUS = Boolean(POSTGRES_URL) && (await queryPostgres(POSTGRES_URL, CITUS_CREATED)).length > 0;

/** Marks an empty schema as distributed, so that the migrations shard each table that they create. */
async function distributeEmpty(url) {
  const store = new Store(postgresDialect(url));
  await store.write(null, (db) => store.dialect.cluster.distribute(db, [], 2)).finally(() => store.close());
}

/**
 * Creates pgvector in the public schema, because the tests' schemas are dropped. The lock keeps two test files from
 * creating it at once.
 */
export const createPgvector = () =>
  queryPostgres(POSTGRES_URL, 'select pg_advisory_xact_lock(1); create extension if not exists vector schema public');

/** Creates a separate schema for one test. `sql` bypasses Docket, as someone who tampers with the database would. */
export const undistributedPostgres = {
  name: 'PostgreSQL',
  async create() {
    const schema = `test_${randomBytes(8).toString('hex')}`;
    await queryPostgres(POSTGRES_URL, `create schema ${schema}`);
    onTestFinished(() => queryPostgres(POSTGRES_URL, `drop schema ${schema} cascade`));
    const url = new URL(POSTGRES_URL);
    url.searchParams.set('options', `-c search_path=${schema}`);
    const sql = (statement, ...values) => {
      let count = 0;
      const numbered = statement.replaceAll('?', () => `$${++count}`);
      return queryPostgres(url.href, numbered, values);
    };
    return { database: url.href, sql };
  },
};

/** Creates a separate schema for one test, and distributes it if the URL points to a Citus coordinator. */
export const postgres = {
  name: 'PostgreSQL',
  async create() {
    const created = await undistributedPostgres.create();
    if (HAS_CITUS) await distributeEmpty(created.database);
    return created;
  },
};

export const sqlite = {
  name: 'SQLite',
  async create(home) {
    const sql = async (statement, ...values) => {
      const db = new Sqlite(join(home, 'store.db'));
      try {
        const prepared = db.prepare(statement);
        return prepared.reader ? prepared.all(...values) : prepared.run(...values);
      } finally {
        db.close();
      }
    };
    return { database: undefined, sql };
  },
};

/** Runs one suite on both databases. */
export function describeOnBoth(title, suite) {
  describe(`${title} on SQLite`, () => suite(sqlite));
  describe.skipIf(!POSTGRES_URL)(`${title} on PostgreSQL`, () => suite(postgres));
}
