import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../base/index.ts';

/** This many of the pool's ten connections may wait for a lock that another process holds. */
const MAX_WAITERS = 3;
const FIRST_PAUSE = 10;
const MAX_PAUSE_MS = SECOND;

/**
 * Thrown when too many connections already wait for a lock. It has the code of PostgreSQL's own lock timeout, so the
 * caller sees a timeout if the retries run out.
 */
class TooManyWaiters extends Error {
  readonly code = '55P03';
  readonly patience: number;

  constructor(patience: number) {
    super('another process held a lock for too long');
    this.patience = patience;
  }
}

/**
 * Keeps writers that wait for another process from filling the pool. A few wait in the database's queue, which is fair.
 * The others give their connection back and try again later.
 */
export class LockWaiters {
  #waiting = 0;

  /**
   * Waits for the lock on this connection, unless too many wait already. `patience` is the writer's total time limit in
   * milliseconds.
   */
  async wait(takeLock: () => Promise<unknown>, patience: number): Promise<void> {
    if (this.#waiting >= MAX_WAITERS) throw new TooManyWaiters(patience);
    this.#waiting++;
    await takeLock().finally(() => this.#waiting--);
  }

  /**
   * Repeats a transaction that was not allowed to wait. The transaction had not begun its work, so repeating it is
   * safe.
   */
  async retrying<Result>(transaction: () => Promise<Result>): Promise<Result> {
    const startedAt = performance.now();
    for (let pause = FIRST_PAUSE; ; pause = Math.min(pause * 2, MAX_PAUSE_MS)) {
      try {
        return await transaction();
      } catch (error) {
        if (!(error instanceof TooManyWaiters) || performance.now() - startedAt >= error.patience) throw error;
      }
      await sleep(pause * (0.5 + Math.random() / 2));
    }
  }
}
