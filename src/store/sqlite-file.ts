import { closeSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import type { SqliteStatement } from 'kysely';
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

/**
 * Prepares a statement for Kysely. Rows are read as arrays and turned into objects here, which is a third faster than
 * letting the driver build them.
 */
export function prepareStatement(file: SqliteFile, sql: string): SqliteStatement {
  const statement = file.prepare<unknown[], unknown[]>(sql);
  if (!statement.reader) return statement;
  statement.raw();
  let names: string[] = [];
  let blank: Record<string, unknown> = {};
  const toRow = (values: unknown[]) => {
    // The columns are read again if their number changes, as that of `select *` does after a migration.
    if (values.length !== names.length) {
      names = statement.columns().map(({ name }) => name);
      blank = Object.fromEntries(names.map((name) => [name, null]));
    }
    const row = { ...blank };
    for (let at = 0; at < names.length; at++) if (values[at] !== null) row[names[at] ?? ''] = values[at];
    return row;
  };
  return {
    reader: true,
    all: (parameters) => statement.all(parameters).map(toRow),
    run: (parameters) => statement.run(parameters),
    iterate: (parameters) => statement.all(parameters).map(toRow).values(),
  };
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
