import { DocketError, KeyedQueue, messageOf } from '../base/index.ts';
import { Backlog } from './backlog.ts';
import type { SharedRead, SqlDialect } from './dialect.ts';
import type { Database } from './tables.ts';

type Work<Result> = (db: Database) => Promise<Result>;

interface WriteHints {
  /** The reads that may share a round trip with the lock. */
  readAhead?: Work<unknown>;
  /** The write is known to change few rows. */
  isSmall?: boolean;
  /**
   * The write takes only a few round trips, and has no effect outside the store. It may then share a transaction with
   * other profiles' writes, and is run again if that transaction fails.
   */
  mayShare?: boolean;
}

/**
 * Runs transactions on either database. Transactions must not be nested: on SQLite, the inner one would wait for the
 * outer one for ever.
 */
export class Store {
  readonly dialect: SqlDialect;
  readonly backlog = new Backlog();
  readonly #running = new Set<Promise<unknown>>();
  readonly #writes = new KeyedQueue<string | null>();
  #closed = false;

  constructor(dialect: SqlDialect) {
    this.dialect = dialect;
  }

  /** Runs a transaction that sees one snapshot. With `mayShare`, it may serve other reads too, and `work` may be run twice. */
  read<Result>(work: Work<Result>, { mayShare = false } = {}): Promise<Result> {
    const { sharing } = this.dialect;
    const alone = () => this.#transaction((db) => this.dialect.beginRead(db), work, 'read');
    return this.#tracked(mayShare && sharing ? () => this.#inBacklog({ work, alone }, sharing.read) : alone);
  }

  /** Runs statements that do not need a common snapshot, and therefore need no transaction. */
  query<Result>(work: Work<Result>): Promise<Result> {
    return this.dialect.name === 'sqlite' || this.#closed
      ? this.read(work)
      : this.#connect(work).catch((error) => Promise.reject(this.explain(error)));
  }

  /** Runs a transaction as the only writer of the profile or, for null, of the whole store. */
  write<Result>(
    profile: string | null,
    work: Work<Result>,
    { readAhead = async () => {}, isSmall = false, mayShare = false }: WriteHints = {},
  ): Promise<Result> {
    const leaveQueue = profile === null ? () => {} : this.backlog.join(profile);
    // A profile's writers wait here and not on a connection, or one busy profile could take up the whole pool.
    const { dialect } = this;
    const { writeInGroup, sharing } = dialect;
    const begin: Work<void> = (db) => dialect.beginWrite(db, profile, () => readAhead(db)).then(leaveQueue);
    const alone = () => this.#transaction(begin, work, 'commit');
    const inGroup: Work<Result> = (db) => {
      leaveQueue();
      return work(db);
    };
    const start = () => {
      if (profile === null) return alone();
      if (writeInGroup) return writeInGroup(inGroup, isSmall);
      if (!sharing || !mayShare) return alone();
      return this.#inBacklog({ work: inGroup, alone }, (task) => sharing.write({ ...task, profile, readAhead }));
    };
    return this.#tracked(() => this.#writes.run(profile, start)).finally(leaveQueue);
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    await Promise.allSettled(this.#running);
    await this.dialect.db.destroy();
  }

  explain(error: unknown): DocketError {
    if (error instanceof DocketError) return error;
    const cause = error instanceof AggregateError ? error.errors[0] : error;
    const message = `The store at ${this.dialect.location} failed: ${messageOf(cause)}`;
    return new DocketError('storage_error', message, { hint: this.dialect.hintFor(cause), cause });
  }

  #connect<Result>(attempt: Work<Result>): Promise<Result> {
    const { dialect } = this;
    const leaveQueue = this.backlog.join(null);
    const connected: Work<Result> = (db) => {
      leaveQueue();
      return attempt(db);
    };
    return dialect.withConnection(connected).finally(leaveQueue);
  }

  /** Counts a task as waiting for a connection until the shared transaction runs it, or until it is run alone. */
  #inBacklog<Result>(
    { work, alone }: SharedRead<Result>,
    share: (task: SharedRead<Result>) => Promise<Result>,
  ): Promise<Result> {
    const leaveQueue = this.backlog.join(null);
    return share({
      work(db) {
        leaveQueue();
        return work(db);
      },
      alone() {
        leaveQueue();
        return alone();
      },
    }).finally(leaveQueue);
  }

  #transaction<Result>(begin: Work<void>, work: Work<Result>, end: 'commit' | 'read'): Promise<Result> {
    return this.#connect(async (db) => {
      try {
        await begin(db);
        const result = await work(db);
        await this.dialect.end(db, end);
        return result;
      } catch (error) {
        // An error of the rollback is ignored, since the database may have rolled back already or be gone. The first
        // error names the cause.
        await this.dialect.end(db, 'rollback').catch(() => {});
        throw error;
      }
    });
  }

  /** Starts a transaction, and keeps `close` waiting until it has ended. */
  async #tracked<Result>(start: () => Promise<Result>): Promise<Result> {
    if (this.#closed) throw new DocketError('storage_error', 'This Docket has been closed');
    const running = start();
    this.#running.add(running);
    try {
      return await running;
    } catch (error) {
      throw this.explain(error);
    } finally {
      this.#running.delete(running);
    }
  }
}
