// A commit costs more than a small write does, since it waits for the disk. So the writes that are waiting for SQLite's one
// connection share a transaction. Each has a savepoint of its own, and none is acknowledged before the commit.
import { AsyncResource } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { CompiledQuery } from 'kysely';
import type { SqlDialect } from './dialect.ts';
import type { SqliteWriters } from './sqlite-writers.ts';
import type { Database } from './tables.ts';

/** A group takes no further write after this many milliseconds, so that it does not keep readers or other processes waiting. */
const MAX_GROUP_MS = 25;

const COMMIT = CompiledQuery.raw('commit');
const ROLLBACK = CompiledQuery.raw('rollback');
const SAVEPOINT = CompiledQuery.raw('savepoint one_write');
const RELEASE = CompiledQuery.raw('release one_write');
const UNDO = CompiledQuery.raw('rollback to one_write');
// A savepoint keeps a copy of each page that its write changes. For small writes those copies stay in memory. Other work
// keeps SQLite's temporary file, because an erasure or a vacuum may copy the whole store there.
const JOURNAL_IN_MEMORY = CompiledQuery.raw('pragma temp_store = memory');
const JOURNAL_AS_USUAL = CompiledQuery.raw('pragma temp_store = default');

interface PendingWrite {
  /** The write is known to change few rows. */
  isSmall: boolean;
  work(connection: Database): Promise<unknown>;
  resolve(result: never): void;
  reject(error: unknown): void;
}

export class WriteGroups {
  readonly #withConnection: SqlDialect['withConnection'];
  readonly #writers: SqliteWriters;
  readonly #waiting: PendingWrite[] = [];
  #isWriting = false;

  constructor(withConnection: SqlDialect['withConnection'], writers: SqliteWriters) {
    this.#withConnection = withConnection;
    this.#writers = writers;
  }

  /** Runs `work` atomically, and resolves once it is committed. If `work` fails, only its own changes are undone. */
  write<Result>(work: (connection: Database) => Promise<Result>, isSmall: boolean): Promise<Result> {
    return new Promise((resolve, reject) => {
      // The work is bound to its caller's context, or its spans would join the trace of the group's first write.
      const context = new AsyncResource('write');
      this.#waiting.push({
        isSmall,
        work: (connection) => context.runInAsyncScope(work, null, connection),
        resolve,
        reject,
      });
      if (!this.#isWriting) void this.#writeAll();
    });
  }

  async #writeAll(): Promise<void> {
    this.#isWriting = true;
    while (this.#waiting.length > 0) {
      // The group begins in the next turn of the event loop, so that the requests that have arrived by then join it.
      await nextTurn();
      const count = this.#waiting.length;
      await this.#writers
        .retrying(() => this.#withConnection((connection) => this.#writeNextGroup(connection)))
        // The transaction could not begin, so the writes that were waiting for it fail. Writes that arrived in the
        // meantime have not waited for their full timeout, and are tried again.
        .catch((error) => {
          for (const { reject } of this.#waiting.splice(0, count)) reject(error);
        });
    }
    this.#isWriting = false;
  }

  async #writeNextGroup(connection: Database): Promise<void> {
    if (!this.#waiting[0]?.isSmall) return this.#writeGroup(connection, () => true);
    await connection.executeQuery(JOURNAL_IN_MEMORY);
    await this.#writeGroup(connection, ({ isSmall }) => isSmall).finally(() =>
      connection.executeQuery(JOURNAL_AS_USUAL),
    );
  }

  async #writeGroup(connection: Database, mayJoin: (write: PendingWrite) => boolean): Promise<void> {
    await this.#writers.begin(connection);
    const endsAt = performance.now() + MAX_GROUP_MS;
    const takeNext = () => {
      const [next] = this.#waiting;
      return next && mayJoin(next) && performance.now() < endsAt ? this.#waiting.shift() : undefined;
    };
    const group: PendingWrite[] = [];
    const outcomes: (() => void)[] = [];
    try {
      for (let write = this.#waiting.shift(); write; write = takeNext()) {
        const { work, resolve } = write;
        // The first write needs no savepoint, because it can be undone by ending the transaction.
        if (group.push(write) > 1) outcomes.push(await inSavepoint(connection, write));
        else outcomes.push(resolve.bind(null, (await work(connection)) as never));
      }
      await connection.executeQuery(COMMIT);
    } catch (error) {
      // An error from the rollback is ignored, because SQLite may already have rolled back by itself.
      await connection.executeQuery(ROLLBACK).catch(() => {});
      for (const { reject } of group) reject(error);
      return;
    }
    for (const report of outcomes) report();
  }
}

/** Runs a write, and returns the function that reports its outcome. It throws only if the whole transaction is lost. */
async function inSavepoint(connection: Database, { work, resolve, reject }: PendingWrite): Promise<() => void> {
  await connection.executeQuery(SAVEPOINT);
  const report = await work(connection).then(
    (result) => () => resolve(result as never),
    async (error) => {
      // If the savepoint cannot be rolled back, the original error fails the whole group. After an error such as a full
      // disk, SQLite ends the transaction itself, and the savepoint no longer exists.
      await connection.executeQuery(UNDO).catch(() => Promise.reject(error));
      return () => reject(error);
    },
  );
  await connection.executeQuery(RELEASE);
  return report;
}
