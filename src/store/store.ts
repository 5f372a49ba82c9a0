import { sql } from 'kysely';
import { DocketError, messageOf } from '../base/index.ts';
import type { Dialect } from './dialect.ts';
import type { Database } from './tables.ts';

type Work<Result> = (db: Database) => Promise<Result>;

/** Transactions over either database. They do not nest: on SQLite an inner one would wait for the outer for ever. */
export class Store {
  readonly dialect: Dialect;
  readonly #running = new Set<Promise<unknown>>();
  #closed = false;

  constructor(dialect: Dialect) {
    this.dialect = dialect;
  }

  read<Result>(work: Work<Result>): Promise<Result> {
    return this.#transaction((db) => this.dialect.beginRead(db), work);
  }

  /** Runs as the only writer of the profile, or of the whole store for null. All of it happens, or none. */
  write<Result>(profile: string | null, work: Work<Result>): Promise<Result> {
    return this.#transaction((db) => this.dialect.beginWrite(db, profile), work);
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

  async #transaction<Result>(begin: Work<void>, work: Work<Result>): Promise<Result> {
    if (this.#closed) throw new DocketError('storage_error', 'This Docket has been closed');
    const running = this.dialect.db.connection().execute(async (db) => {
      try {
        await begin(db);
        const result = await work(db);
        await sql`commit`.execute(db);
        return result;
      } catch (error) {
        // The database may have rolled back by itself, or be gone. The first error is the one that says why.
        await sql`rollback`.execute(db).catch(() => {});
        throw error;
      }
    });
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
