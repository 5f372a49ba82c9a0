import {
  type DatabaseConnection,
  type Dialect,
  DummyDriver,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
} from 'kysely';
import pg from 'pg';
import { SECOND } from '../base/index.ts';
import { databaseOn } from './one-connection.ts';
import { Pipeline } from './postgres-pipeline.ts';
import type { Database, Tables } from './tables.ts';

/**
 * Each prepared statement takes memory in every connection, so their number is limited. Statements with very long lists
 * of values seldom repeat.
 */
const [MAX_PREPARED, MAX_PARAMETERS] = [400, 520];

/**
 * Detects whether the connection goes straight to PostgreSQL. A pooler such as PgBouncer may run each transaction on
 * another connection, which lacks the prepared statements. A pooler announces a process id that is not the backend's.
 */
async function isDirect(client: pg.PoolClient): Promise<boolean> {
  const { rows } = await client.query('select pg_backend_pid() as id');
  return rows[0]?.id === Object(client).processID;
}

/**
 * A prepared statement keeps its plan until the table is next analysed. One that was planned on a nearly empty table
 * would go on scanning all of it while it grows, so table scans are the planner's last choice. That raises their
 * estimated cost past the threshold for JIT compilation, which therefore is turned off.
 */
const PLANNER_SETTINGS = 'set enable_seqscan = off; set jit = off';

/** Sets up a new connection, and returns whether statements can be prepared on it. */
async function setUp(client: pg.PoolClient): Promise<boolean> {
  if (!(await isDirect(client))) return false;
  await client.query(PLANNER_SETTINGS);
  return true;
}

/** A pool of connections that pipeline their statements. */
export class PostgresPool {
  /** This Kysely instance runs each statement on any free connection. */
  readonly db: Database;
  readonly #pool: pg.Pool;
  readonly #adapter = new PostgresAdapter();
  readonly #dialect: Dialect;
  readonly #names = new Map<string, string>();
  readonly #lent = new WeakMap<pg.PoolClient, { pipeline: Pipeline; db: Database }>();
  readonly #pipelines = new WeakMap<Database, Pipeline>();

  constructor(url: string) {
    // The parser that reads 64-bit integers as numbers is set for this pool only, because the host application may use
    // pg too.
    const types = new pg.TypeOverrides();
    types.setTypeParser(pg.types.builtins.INT8, Number);
    const settings = {
      connectionString: url,
      types,
      connectionTimeoutMillis: 30 * SECOND,
      keepAlive: true,
      pipeline: true,
    };
    this.#pool = new pg.Pool(settings);
    // A lost connection also fails its query, which reports the error. Without these listeners, the event would end the
    // process.
    this.#pool.on('error', () => {});
    this.#pool.on('connect', (client) => client.on('error', () => {}));
    this.#dialect = this.#dialectOver({
      acquireConnection: async () => (await this.#acquire()).pipeline,
      releaseConnection: async (pipeline: Pipeline) => pipeline.client.release(),
      destroy: () => this.#pool.end(),
    });
    this.db = new Kysely<Tables>({ dialect: this.#dialect });
  }

  /** Runs `work` on one connection. */
  async withConnection<Result>(work: (db: Database) => Promise<Result>): Promise<Result> {
    const { db, pipeline } = await this.#acquire();
    return work(db).finally(() => pipeline.client.release());
  }

  /** Returns a Kysely instance that hands its statements to this connection. */
  databaseOn(connection: DatabaseConnection): Database {
    return databaseOn(connection, this.#dialect, this.#adapter);
  }

  pipelineOf(db: Database): Pipeline {
    const pipeline = this.#pipelines.get(db);
    if (!pipeline) throw new Error('A transaction needs a connection of its own');
    return pipeline;
  }

  async #acquire(): Promise<{ pipeline: Pipeline; db: Database }> {
    const client = await this.#pool.connect();
    const known = this.#lent.get(client);
    if (known) return known;
    const prepares = await setUp(client).catch((error) => {
      client.release(error);
      throw error;
    });
    const pipeline = new Pipeline(client, (sql, parameters) => (prepares ? this.#nameOf(sql, parameters) : undefined));
    const db = this.databaseOn(pipeline);
    this.#pipelines.set(db, pipeline);
    this.#lent.set(client, { pipeline, db });
    return { pipeline, db };
  }

  #nameOf(sql: string, parameters: number): string | undefined {
    const isWorthIt = parameters > 0 && parameters <= MAX_PARAMETERS && !sql.startsWith('declare');
    if (isWorthIt && this.#names.size < MAX_PREPARED && !this.#names.has(sql))
      this.#names.set(sql, `docket_${this.#names.size}`);
    return this.#names.get(sql);
  }

  #dialectOver(driver: object): Dialect {
    return {
      createAdapter: () => this.#adapter,
      createDriver: () => Object.assign(new DummyDriver(), driver),
      createIntrospector: (db) => new PostgresIntrospector(db),
      createQueryCompiler: () => new PostgresQueryCompiler(),
    };
  }
}
