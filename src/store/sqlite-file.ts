import { closeSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { SECOND, systemCodeOf } from '../base/index.ts';

// The type is imported inline. Otherwise the published types would keep the import, and users do not have these types
// installed.
export type SqliteFile = import('better-sqlite3').Database;

// SQLite waits for a lock by blocking the thread. The wait is kept short, because this same thread may hold the lock.
export const BLOCKING_WAIT_MS = 10;
const MAX_WAIT_MS = 60 * SECOND;

export function openSqliteFile(path: string): SqliteFile {
  try {
    // The file is created here with mode 600, because SQLite would make it readable by all. The write-ahead log copies
    // the file's mode.
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if (systemCodeOf(error) !== 'EEXIST') throw error;
  }
  return new Sqlite(path, { timeout: BLOCKING_WAIT_MS });
}

/** Opens another program's database without changing it. */
export const readSqliteFile = (path: string): SqliteFile => new Sqlite(path, { readonly: true, fileMustExist: true });

export const isBusy = (error: unknown): boolean => systemCodeOf(error).startsWith('SQLITE_BUSY');

/** Repeats `attempt` for as long as another connection holds the lock that it needs. */
export async function whenUnlocked<Result>(
  attempt: () => Result | Promise<Result>,
  isLocked = isBusy,
  waitingSince?: number,
): Promise<Result> {
  let since = waitingSince;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      since ??= performance.now();
      if (!isLocked(error) || performance.now() > since + MAX_WAIT_MS) throw error;
      await sleep(1 + Math.random() * 5);
    }
  }
}
