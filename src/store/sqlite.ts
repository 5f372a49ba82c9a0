import { CompiledQuery, Kysely, SqliteDialect, sql } from 'kysely';
import { memoize, newId, systemCodeOf } from '../base/index.ts';
import type { SqlDialect } from './dialect.ts';
import { writeMetaValue } from './meta.ts';
import { databaseOn } from './one-connection.ts';
import { openSqliteFile, prepareStatement, type SqliteFile, whenUnlocked } from './sqlite-file.ts';
import { sqliteFullText, UNSCRUBBED } from './sqlite-full-text.ts';
import { sqliteVectors } from './sqlite-vectors.ts';
import { WriteGroups } from './sqlite-write-groups.ts';
import { SqliteWriters } from './sqlite-writers.ts';
import type { Database, Tables } from './tables.ts';

const HINTS: [code: RegExp, hint: string][] = [
  [/^SQLITE_BUSY/, 'Another process has held the store for a minute. End it, or wait for it to finish.'],
  [/^SQLITE_FULL|^ENOSPC/, 'The disk is full. Free some room and try again.'],
  [/^SQLITE_(READONLY|CANTOPEN|PERM)|^E(ACCES|ROFS|PERM)/, 'Make the folder writable, or name another with --home.'],
  [/^SQLITE_(CORRUPT|NOTADB)/, 'The file is damaged. Restore it from a backup, together with keys.json.'],
  [/^SQLITE_IOERR/, 'Check that the disk works and has room.'],
];

// The cache is 64 MB, because with the default of 2 MB a search would read most pages from the file again. `fullfsync`
// is on, because on macOS a plain fsync leaves the data in the drive's cache.
const USUAL_CACHE = 'pragma cache_size = -65536';
// The log grows to 16 MB between checkpoints. Writes change the same pages again and again, so a rarer checkpoint copies
// fewer pages in all.
const CHECKPOINTS = 'pragma wal_autocheckpoint = 8000';
const SETTINGS = `pragma secure_delete = on; pragma fullfsync = on; ${USUAL_CACHE}; ${CHECKPOINTS}`;

const BEGIN_READ = CompiledQuery.raw('begin');
const TAKE_SNAPSHOT = CompiledQuery.raw('select 1 from sqlite_schema limit 1');

const CACHED_STATEMENTS = 500;

const [COMMIT, ROLLBACK] = [CompiledQuery.raw('commit'), CompiledQuery.raw('rollback')];

export function sqliteDialect(path: string, durability: 'full' | 'normal' = 'full'): SqlDialect {
  let opened: SqliteFile | undefined;
  const open = async () => {
    const file = openSqliteFile(path);
    opened = file;
    try {
      await whenUnlocked(() => file.exec(`pragma synchronous = ${durability}; ${SETTINGS}`));
    } catch (error) {
      file.close();
      throw error;
    }
    const prepare = (statement: string) => prepareStatement(file, statement);
    const prepareOnce = memoize(prepare, CACHED_STATEMENTS);
    // Pragmas are not cached, because some of them take effect when they are prepared.
    return {
      prepare: (statement: string) => (statement.startsWith('pragma') ? prepare : prepareOnce)(statement),
      close: () => void file.close(),
    };
  };
  const dialect = new SqliteDialect({ database: open });
  const db = new Kysely<Tables>({ dialect });
  const executor = db.getExecutor();
  let exclusive: Database | undefined;
  const withConnection: SqlDialect['withConnection'] = (work) =>
    executor.provideConnection((connection) => {
      exclusive ??= databaseOn(connection, dialect, executor.adapter);
      return work(exclusive);
    });
  const writers = new SqliteWriters();
  const groups = new WriteGroups(withConnection, writers);
  return {
    name: 'sqlite',
    location: path,
    db,
    textType: 'text',
    bytesType: 'blob',
    fullText: sqliteFullText,
    vectors: sqliteVectors((extension) => withConnection(async () => void opened?.loadExtension(extension))),
    async hasTable(connection, table) {
      const { rows } = await sql`select 1 from sqlite_schema where name = ${table}`.execute(connection);
      return rows.length > 0;
    },
    async prepare() {
      // The page size applies only to a new file. It is small because a write touches a page in each of some twenty
      // B-trees, and logs each page whole.
      await sql`pragma page_size = 2048`.execute(db);
      await whenUnlocked(() => sql`pragma journal_mode = wal`.execute(db));
    },
    withConnection: (work) => writers.retrying(() => withConnection(work)),
    async beginRead(connection) {
      await connection.executeQuery(BEGIN_READ);
      // The first read takes the snapshot, and may have to wait for a recovery.
      await whenUnlocked(() => connection.executeQuery(TAKE_SNAPSHOT));
    },
    writeInGroup: (work, isSmall) => groups.write(work, isSmall),
    beginWrite: (connection) => writers.begin(connection),
    async end(connection, how) {
      await connection.executeQuery(how === 'rollback' ? ROLLBACK : COMMIT);
    },
    async refuseUpdates(connection, table) {
      await sql
        .raw(
          `create trigger ${table}_are_immutable before update on ${table} begin select raise(abort, '${table} are immutable'); end`,
        )
        .execute(connection);
    },
    async scrub() {
      const pending = await db
        .selectFrom('store_meta')
        .select('value')
        .where('key', '=', UNSCRUBBED)
        .executeTakeFirst();
      if (!pending) return;
      // The file is vacuumed, because secure_delete zeroes deleted rows but not the copies that a row left behind when
      // its page was split.
      await whenUnlocked(() => sql`vacuum`.execute(db));
      await whenUnlocked(async () => {
        const { rows } = await sql<{ busy: number }>`pragma wal_checkpoint(truncate)`.execute(db);
        if (rows[0]?.busy)
          throw Object.assign(new Error('a reader keeps erased text in the log'), { code: 'SQLITE_BUSY' });
      });
      await whenUnlocked(() =>
        db.deleteFrom('store_meta').where('key', '=', UNSCRUBBED).where('value', '=', pending.value).execute(),
      );
    },
    async rewriteFiles() {
      await whenUnlocked(() => writeMetaValue(db, UNSCRUBBED, newId()));
      await this.scrub();
    },
    // Docket never runs `analyze`, so SQLite keeps no samples.
    async keepOutOfStatistics() {},
    async flush() {
      // A checkpoint syncs the log to disk before it copies from it. It is retried while a reader or another checkpoint
      // blocks it.
      await whenUnlocked(async () => {
        const { rows } = await sql<{ busy: number }>`pragma wal_checkpoint(full)`.execute(db);
        if (rows[0]?.busy) throw Object.assign(new Error('another process holds the log'), { code: 'SQLITE_BUSY' });
      });
    },
    compile: ({ sql, values }) => CompiledQuery.raw(sql, [...values]),
    async *scan(_connection, select, pageSize) {
      let page: object[] = [];
      for (const row of opened?.prepare<unknown[], object>(select.sql).iterate(...select.values) ?? []) {
        if (page.push(row) < pageSize) continue;
        yield page;
        page = [];
      }
      yield page;
    },
    async withSmallCache(connection, work) {
      await sql`pragma cache_size = -2048`.execute(connection);
      return work().finally(() => sql.raw(USUAL_CACHE).execute(connection));
    },
    hintFor: (error) => HINTS.find(([code]) => code.test(systemCodeOf(error)))?.[1],
  };
}
