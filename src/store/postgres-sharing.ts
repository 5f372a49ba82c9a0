// Most of a small transaction's cost is its round trips, its commit, and the switches between processes. So under load,
// small reads or writes of several profiles share one transaction. Sharing never changes a result: if a shared
// transaction cannot serve one of its members, that member is run again in a transaction of its own.
import { AsyncResource } from 'node:async_hooks';
import pg from 'pg';
import type { SharedRead, SharedWrite, TransactionSharing } from './dialect.ts';
import { Grouper } from './grouper.ts';
import { tryLocks } from './postgres-locks.ts';
import type { Pipeline } from './postgres-pipeline.ts';
import type { PostgresPool } from './postgres-pool.ts';
import { Writer } from './postgres-writer.ts';
import type { Database } from './tables.ts';

/** A member may send this many statements that were not read ahead. One that needs more would delay the others. */
const MAX_STATEMENTS_PER_WRITE = 50;

/** Makes a shared transaction fail soon if one member's statement is slow, or waits for a locked row. */
const limitStatementTime = (pipeline: Pipeline): void =>
  pipeline.defer("select set_config('statement_timeout', $1, true)", ['500ms']);

/** A read or a write that is waiting for its result. Its first outcome is final. */
class Member<Task extends SharedRead<unknown>> {
  readonly task: Task;
  readonly #resolve: (result: unknown) => void;
  /** The work runs in its caller's context, or its spans would join the trace of another member. */
  readonly #context = new AsyncResource('transaction');
  #isSettled = false;

  constructor(task: Task, resolve: (result: never) => void) {
    this.task = task;
    this.#resolve = resolve as (result: unknown) => void;
  }

  /** Runs the work on a shared connection. `accept` settles the member with this attempt's outcome. */
  async attempt(db: Database): Promise<{ hasFailed: boolean; accept(): void }> {
    const outcome = this.#context.runInAsyncScope(async () => this.task.work(db));
    const hasFailed = await outcome.then(
      () => false,
      () => true,
    );
    return { hasFailed, accept: () => void this.#settle(() => outcome) };
  }

  /** Runs the work in a transaction of its own, and resolves when that has ended. */
  runAlone(): Promise<unknown> {
    return this.#settle(() => this.#context.runInAsyncScope(this.task.alone));
  }

  fail(error: unknown): void {
    void this.#settle(() => Promise.reject(error));
  }

  async #settle(start: () => Promise<unknown>): Promise<void> {
    if (this.#isSettled) return;
    this.#isSettled = true;
    const outcome = start();
    this.#resolve(outcome);
    await outcome.catch(() => {});
  }
}

type ReadMember = Member<SharedRead<unknown>>;
type WriteMember = Member<SharedWrite<unknown>>;

export function sharedTransactions(pool: PostgresPool): TransactionSharing {
  const grouperOf = <Task extends SharedRead<unknown>>(share: (group: Member<Task>[], db: Database) => Promise<void>) =>
    new Grouper<Member<Task>>(async (group) => {
      if (group.length === 1) return void (await group[0]?.runAlone());
      try {
        await pool.withConnection((db) => share(group, db));
      } catch (error) {
        // The connection failed. Nothing is repeated, because a commit may have gone through.
        for (const member of group) member.fail(error);
      }
    });
  const reads = grouperOf<SharedRead<unknown>>((group, db) => runSharedReads(group, db, pool.pipelineOf(db)));
  const writes = grouperOf<SharedWrite<unknown>>((group, db) => runSharedWrites(group, pool, pool.pipelineOf(db)));
  return {
    read: (task) => new Promise((resolve) => reads.add(new Member(task, resolve))),
    write: (task) => new Promise((resolve) => writes.add(new Member(task, resolve))),
  };
}

async function runSharedReads(group: ReadMember[], db: Database, pipeline: Pipeline): Promise<void> {
  pipeline.beginRead();
  limitStatementTime(pipeline);
  await Promise.all(
    group.map(async (member) => {
      const { accept } = await member.attempt(db);
      // After one statement has failed, PostgreSQL refuses every member's later statements.
      if (pipeline.hasFailed) void member.runAlone();
      else accept();
    }),
  );
  pipeline.endRead();
}

async function runSharedWrites(group: WriteMember[], pool: PostgresPool, pipeline: Pipeline): Promise<void> {
  pipeline.beginWrite();
  limitStatementTime(pipeline);
  const attempts = await attemptWrites(group, pool, pipeline);
  // A write that failed halfway can be undone only together with the others.
  const mayCommit = !pipeline.hasFailed && !attempts.some(({ isHalfDone }) => isHalfDone);
  if (mayCommit && (await tryCommit(pipeline))) for (const { accept } of attempts) accept();
  // After a refused commit, the rollback's answer is further proof that the connection was not lost.
  else await pipeline.rollBack().catch((error) => mayCommit && Promise.reject(error));
  // Each member that has no outcome yet runs alone. `runAlone` does nothing for the others.
  for (const member of group) void member.runAlone();
}

/** The SQLSTATE codes of a connection that was lost or ended. A pooler or a proxy may send them in the server's place. */
const CONNECTION_ERRORS = /^(?:08|57P)/;

/** Returns false if the server has refused the commit or a statement before it, and throws if the outcome is unknown. */
async function tryCommit(pipeline: Pipeline): Promise<boolean> {
  try {
    await pipeline.commit();
    return true;
  } catch (error) {
    if (error instanceof pg.DatabaseError && !CONNECTION_ERRORS.test(error.code ?? '')) return false;
    throw error;
  }
}

/** Runs the writes whose locks are free. Each of the others waits for its lock alone, so that the group never waits for one. */
async function attemptWrites(group: WriteMember[], pool: PostgresPool, pipeline: Pipeline) {
  const profiles = group.map(({ task }) => task.profile);
  // Each statement sees what was committed when it began, so the reads that follow the locks see the previous writers'
  // rows.
  const locking = tryLocks(pipeline, profiles);
  const attempts = group.map(async (member, at) => {
    const writer = new Writer(pipeline, MAX_STATEMENTS_PER_WRITE);
    const db = pool.databaseOn(writer);
    // An error of the reads is ignored, because the write repeats them.
    const [locks] = await Promise.allSettled([locking, writer.readAhead(() => member.task.readAhead(db))]);
    if (locks.status === 'rejected' || !locks.value[at]) return void member.runAlone();
    const { hasFailed, accept } = await member.attempt(db);
    writer.end();
    if (writer.isOverLimit) return { accept: () => {}, isHalfDone: writer.hasWritten };
    return { accept, isHalfDone: hasFailed && writer.hasWritten };
  });
  return (await Promise.all(attempts)).filter((attempt) => attempt !== undefined);
}
