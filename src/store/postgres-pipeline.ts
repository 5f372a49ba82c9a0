// A round trip to PostgreSQL costs more than most of Docket's statements do. So a connection sends together all the
// statements that are issued in one turn of the event loop, and holds back those whose result nobody needs.
import type { CompiledQuery, DatabaseConnection, QueryResult } from 'kysely';
import type pg from 'pg';
import { Batch, type BatchedStatement, isBatchable, type PreparedStatements } from './postgres-batch.ts';
import { type StatementSender, Writer } from './postgres-writer.ts';

/** The rollback that ends a read waits this many milliseconds for another statement to share a round trip with. */
const ROLLBACK_DELAY_MS = 5;

const TRANSACTION_CONTROL = /^(?:begin[\w ]*|commit|rollback)$/;

type Result = QueryResult<never>;

const ignore = (): void => {};

interface Transaction {
  /**
   * The transaction's first error. PostgreSQL refuses all later statements with a generic error, so this one is
   * reported for them too.
   */
  failure?: unknown;
  /** The writer that handles the statements given to `executeQuery`. A read has none. */
  writer?: Writer;
}

export class Pipeline implements DatabaseConnection, StatementSender {
  readonly client: pg.PoolClient;
  readonly #nameOf: (sql: string, parameters: number) => string | undefined;
  readonly #prepared: PreparedStatements = new Map();
  #queue: BatchedStatement[] = [];
  #isScheduled = false;
  #transaction: Transaction | undefined;

  /** `nameOf` returns the name under which a statement is prepared, or undefined if it is not worth preparing. */
  constructor(client: pg.PoolClient, nameOf: (sql: string, parameters: number) => string | undefined) {
    this.client = client;
    this.#nameOf = nameOf;
  }

  /** Whether a statement of the open transaction has failed. */
  get hasFailed(): boolean {
    return Boolean(this.#transaction?.failure);
  }

  beginRead(): void {
    this.#transaction = {};
    this.defer('begin isolation level repeatable read read only');
  }

  beginWrite(): Writer {
    const writer = new Writer(this);
    this.#transaction = { writer };
    this.defer('begin isolation level read committed');
    return writer;
  }

  async commit(): Promise<void> {
    const committed = this.send('commit');
    this.#transaction = undefined;
    await committed;
  }

  async rollBack(): Promise<void> {
    this.#transaction = undefined;
    await this.send('rollback');
  }

  /**
   * Ends a read without waiting. Nothing depends on the rollback, so it is sent with this connection's next statement.
   */
  endRead(): void {
    this.#transaction = undefined;
    this.defer('rollback');
    const queue = this.#queue;
    setTimeout(
      () => queue === this.#queue && this.#transaction === undefined && this.#flush(),
      ROLLBACK_DELAY_MS,
    ).unref();
  }

  send<Row = never>(sql: string, parameters: readonly unknown[] = []): Promise<QueryResult<Row>> {
    if (!this.#isScheduled) setImmediate(() => this.#flush());
    this.#isScheduled = true;
    return new Promise((resolve, reject) => this.#enqueue(sql, parameters, resolve, reject));
  }

  defer(sql: string, parameters: readonly unknown[] = []): void {
    this.#enqueue(sql, parameters, ignore, ignore);
  }

  executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    return this.#transaction?.writer?.executeQuery(query) ?? this.send(query.sql, query.parameters);
  }

  streamQuery(): never {
    throw new Error("Docket reads long results through the dialect's scan");
  }

  #enqueue(
    text: string,
    values: readonly unknown[],
    resolve: (result: Result) => void,
    reject: (error: unknown) => void,
  ): void {
    const transaction = this.#transaction;
    const settle: BatchedStatement['settle'] = (error, result) => {
      if (transaction) transaction.failure ??= error;
      const failure = transaction?.failure ?? error;
      if (failure || !result) reject(failure);
      else resolve(result);
    };
    this.#queue.push({ text, values, name: this.#nameOf(text, values.length), settle });
  }

  #flush(): void {
    const queue = this.#queue;
    [this.#queue, this.#isScheduled] = [[], false];
    const { stream } = this.client.connection;
    let batch: BatchedStatement[] = [];
    const endBatch = () => {
      if (batch.length > 0) this.client.query(new Batch(this.client, batch, this.#prepared));
      batch = [];
    };
    stream.cork();
    for (const statement of queue) {
      const { text, values } = statement;
      const canJoin =
        values.length > 0 ? values.every(isBatchable) : queue.length > 1 && TRANSACTION_CONTROL.test(text);
      // A rollback starts a new batch, or the server would skip it after an error in the statements before it.
      if (!canJoin || text === 'rollback') endBatch();
      if (canJoin) batch.push(statement);
      else this.#sendAlone(statement);
    }
    endBatch();
    stream.uncork();
  }

  /**
   * Sends a statement through the driver. A text without parameters may hold several statements, or one such as
   * `vacuum` that cannot be batched.
   */
  #sendAlone({ text, values, settle }: BatchedStatement): void {
    this.client.query<never>({ text, values: [...values] }, (error, results) => {
      if (error) return settle(error);
      // The last result is used, because a text with several statements has a result for each.
      const { rows, rowCount } = [results].flat().at(-1) ?? results;
      settle(undefined, { rows, numAffectedRows: BigInt(rowCount ?? 0) });
    });
  }
}
