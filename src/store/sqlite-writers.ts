import { CompiledQuery } from 'kysely';
import { BLOCKING_WAIT_MS, isBusy, whenUnlocked } from './sqlite-file.ts';
import type { Database } from './tables.ts';

const BEGIN_WRITE = CompiledQuery.raw('begin immediate');
const NEVER_BLOCK = CompiledQuery.raw('pragma busy_timeout = 0');
const BLOCK_BRIEFLY = CompiledQuery.raw(`pragma busy_timeout = ${BLOCKING_WAIT_MS}`);

/** Another thread or process holds the write lock. The transaction has done nothing yet, so repeating it is safe. */
class WriteLockTaken extends Error {
  readonly code = 'SQLITE_BUSY';
}

const isLockTaken = (error: unknown): boolean => error instanceof WriteLockTaken;

/**
 * Makes writers wait for SQLite's write lock without holding the store's one connection, so that reads can go on
 * meanwhile.
 */
export class SqliteWriters {
  #lastInLine: Promise<unknown> = Promise.resolve();

  /** Takes the write lock, or throws at once an error that `retrying` recognises. */
  async begin(connection: Database): Promise<void> {
    await connection.executeQuery(NEVER_BLOCK);
    try {
      await connection.executeQuery(BEGIN_WRITE);
    } catch (error) {
      throw isBusy(error) ? new WriteLockTaken('database is locked') : error;
    } finally {
      await connection.executeQuery(BLOCK_BRIEFLY);
    }
  }

  /**
   * Repeats a transaction that found the write lock taken. Waiting writers form a queue, and only the first one polls.
   */
  async retrying<Result>(transaction: () => Promise<Result>): Promise<Result> {
    try {
      return await transaction();
    } catch (error) {
      if (!isLockTaken(error)) throw error;
    }
    const since = performance.now();
    const done = this.#lastInLine.then(() => whenUnlocked(transaction, isLockTaken, since));
    this.#lastInLine = done.catch(() => {});
    return done;
  }
}
