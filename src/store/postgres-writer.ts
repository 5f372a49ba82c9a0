import type { CompiledQuery, DatabaseConnection, QueryResult } from 'kysely';
import { isDeferrable } from './statements.ts';

/** A long write waits for the server once it has deferred this many statements, which bounds its memory. */
const MAX_DEFERRED = 64;

const WRITTEN_TABLE = /^(?:insert into|update|delete from) "?(\w+)/;

type Result = QueryResult<never>;

/** The connection through which a writer sends its statements. */
export interface StatementSender {
  send(sql: string, parameters: readonly unknown[]): Promise<Result>;
  /** Holds a statement back until the next one is sent. If the held statement fails, the next one reports its error. */
  defer(sql: string, parameters: readonly unknown[]): void;
}

interface PrefetchedRead {
  parameters: readonly unknown[];
  result: Promise<Result>;
}

const areEqual = (one: readonly unknown[], other: readonly unknown[]): boolean =>
  one.every((value, at) => {
    const theirs = other[at];
    return value === theirs || (Buffer.isBuffer(value) && Buffer.isBuffer(theirs) && value.equals(theirs));
  });

/**
 * Runs the statements of one write in a transaction. It answers reads from the results that were fetched with the lock,
 * and holds back the statements whose result nobody needs.
 */
export class Writer implements DatabaseConnection {
  readonly #sender: StatementSender;
  /** The results that were read ahead, by SQL. A result is dropped when a table that its SQL names is written to. */
  readonly #prefetched = new Map<string, PrefetchedRead[]>();
  #statementsLeft: number;
  #deferred = 0;
  #isReadingAhead = false;
  #hasWritten = false;
  #hasEnded = false;

  /** The writer fails after sending `maxStatements`. Statements that are read ahead or held back do not count. */
  constructor(sender: StatementSender, maxStatements = Number.POSITIVE_INFINITY) {
    this.#sender = sender;
    this.#statementsLeft = maxStatements;
  }

  get isOverLimit(): boolean {
    return this.#statementsLeft < 0;
  }

  get hasWritten(): boolean {
    return this.#hasWritten;
  }

  /** Runs `reads` and keeps their results, so that the same statements later need no round trip. */
  async readAhead(reads: () => Promise<unknown>): Promise<void> {
    this.#prefetched.clear();
    this.#isReadingAhead = true;
    try {
      await reads();
    } finally {
      this.#isReadingAhead = false;
    }
  }

  /** Refuses all further statements. A write that failed may still have branches running, and they must change nothing. */
  end(): void {
    this.#hasEnded = true;
  }

  executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    if (this.#hasEnded) return Promise.reject(new Error('The write has ended'));
    const { sql, parameters } = query;
    if (sql.startsWith('select')) return this.#select(sql, parameters);
    this.#hasWritten = true;
    const table = WRITTEN_TABLE.exec(sql)?.[1] ?? '';
    for (const read of this.#prefetched.keys()) if (read.includes(table)) this.#prefetched.delete(read);
    if (!isDeferrable(query) || this.#deferred >= MAX_DEFERRED) return this.#send(sql, parameters);
    this.#deferred++;
    this.#sender.defer(sql, parameters);
    return Promise.resolve({ rows: [] });
  }

  streamQuery(): never {
    throw new Error("Docket reads long results through the dialect's scan");
  }

  #send(sql: string, parameters: readonly unknown[]): Promise<Result> {
    if (!this.#isReadingAhead) this.#statementsLeft--;
    if (this.isOverLimit) return Promise.reject(new Error('The write needs too many statements'));
    this.#deferred = 0;
    return this.#sender.send(sql, parameters);
  }

  #select(sql: string, parameters: readonly unknown[]): Promise<Result> {
    const reads = this.#prefetched.get(sql) ?? [];
    const known = reads.find((read) => areEqual(read.parameters, parameters));
    if (known) return known.result.then(copyOf);
    const result = this.#send(sql, parameters);
    if (!this.#isReadingAhead) return result;
    this.#prefetched.set(sql, [...reads, { parameters, result }]);
    return result.then(copyOf);
  }
}

/** Copies a result that may be returned again, because some readers change their rows. */
const copyOf = ({ rows }: Result): Result => ({ rows: rows.map((row: object) => ({ ...row }) as never) });
