// A round trip to PostgreSQL costs more than most of Docket's statements do. So a connection sends together all the
// statements that are issued in one turn of the event loop, and holds back those whose result nobody needs.
import type { CompiledQuery, DatabaseConnection, QueryResult } from 'kysely';
import type pg from 'pg';
import { Batch, type BatchedStatement, isBatchable, type PreparedStatements } from './postgres-batch.ts';
import { isDeferrable } from './statements.ts';

/** A long write waits for the server once it has deferred this many statements, which bounds its memory. */
const MAX_DEFERRED = 64;

/** The rollback that ends a read waits this many milliseconds for another statement to share a round trip with. */
const ROLLBACK_DELAY_MS = 5;

const TRANSACTION_CONTROL = /^(?:begin[\w ]*|commit|rollback)$/;
const WRITTEN_TABLE = /^(?:insert into|update|delete from) "?(\w+)/;

type Result = QueryResult<never>;

interface Transaction {
  /**
   * The transaction's first error. PostgreSQL refuses all later statements with a generic error, so this one is
   * reported for them too.
   */
  failure?: unknown;
  /**
   * The results that were read ahead, by statement. A result stays valid until the transaction writes to a table that
   * its statement names.
   */
  readAhead: Map<string, { sql: string; result: Promise<Result> }>;
  isReadingAhead: boolean;
}

export class Pipeline implements DatabaseConnection {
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

  begin(statement: string): void {
    this.#transaction = { readAhead: new Map(), isReadingAhead: false };
    this.#enqueue(statement, []).catch(() => {});
  }

  /** Runs `reads` and keeps their results, so that the same statements later in the transaction need no round trip. */
  async readAhead(reads: () => Promise<unknown>): Promise<void> {
    const transaction = this.#transaction;
    if (!transaction) return;
    transaction.readAhead.clear();
    transaction.isReadingAhead = true;
    await reads().finally(() => {
      transaction.isReadingAhead = false;
    });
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
    this.#enqueue('rollback', []).catch(() => {});
    const queue = this.#queue;
    setTimeout(
      () => queue === this.#queue && this.#transaction === undefined && this.#flush(),
      ROLLBACK_DELAY_MS,
    ).unref();
  }

  send(sql: string, parameters: readonly unknown[] = []): Promise<Result> {
    if (!this.#isScheduled) setImmediate(() => this.#flush());
    this.#isScheduled = true;
    return this.#enqueue(sql, parameters);
  }

  async executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    const { sql, parameters } = query;
    const transaction = this.#transaction;
    if (!transaction) return this.send(sql, parameters);
    if (sql.startsWith('select')) return this.#select(transaction, query);

    const table = WRITTEN_TABLE.exec(sql)?.[1] ?? '';
    for (const [key, read] of transaction.readAhead) if (read.sql.includes(table)) transaction.readAhead.delete(key);
    if (!isDeferrable(query) || this.#queue.length >= MAX_DEFERRED) return this.send(sql, parameters);
    this.#enqueue(sql, parameters).catch(() => {});
    return { rows: [] };
  }

  streamQuery(): never {
    throw new Error("Docket reads long results through the dialect's scan");
  }

  async #select({ readAhead, isReadingAhead }: Transaction, { sql, parameters }: CompiledQuery): Promise<Result> {
    if (!isReadingAhead && readAhead.size === 0) return this.send(sql, parameters);
    const key =
      sql + JSON.stringify(parameters.map((value) => (Buffer.isBuffer(value) ? value.toString('hex') : value)));
    const result = readAhead.get(key)?.result ?? this.send(sql, parameters);
    if (isReadingAhead) readAhead.set(key, { sql, result });
    // The rows are copied, because some readers change them.
    return { rows: (await result).rows.map((row: object) => ({ ...row }) as never) };
  }

  #enqueue(text: string, values: readonly unknown[]): Promise<Result> {
    const transaction = this.#transaction;
    return new Promise((resolve, reject) => {
      const settle: BatchedStatement['settle'] = (error, result) => {
        if (transaction) transaction.failure ??= error;
        const failure = transaction?.failure ?? error;
        if (failure || !result) reject(failure);
        else resolve(result);
      };
      this.#queue.push({ text, values, name: this.#nameOf(text, values.length), settle });
    });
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
