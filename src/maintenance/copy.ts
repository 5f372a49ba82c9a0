import { sql } from 'kysely';
import { DocketError } from '../base/index.ts';
import { PROFILE_TABLES } from '../ledger/index.ts';
import { tokensOf } from '../search/index.ts';
import { type Database, insertRows, type Store, type Tables } from '../store/index.ts';

// Vectors are not copied. Each database encodes them differently, and they are recomputed on demand.
const TABLES = PROFILE_TABLES.filter((table) => table !== 'vectors');
const ROWS_PER_PAGE = 500;
/** Smaller page sizes for the tables whose rows can be megabytes each. */
const LARGE_ROWS_PER_PAGE = { payloads: 100, packs: 1 } as Partial<Record<keyof Tables, number>>;

/**
 * Copies a SQLite store into an empty store, and returns the number of rows in each table. It reads one snapshot and
 * writes in one transaction, so either everything is copied or nothing is.
 */
export async function copyStore(source: Store, target: Store): Promise<Record<string, number>> {
  if (source.dialect.name !== 'sqlite')
    throw new DocketError('invalid_input', 'Only a SQLite store can be copied', {
      hint: 'Unset DOCKET_DATABASE_URL, and give the target with --to.',
    });
  return source.read((from) =>
    target.write(null, async (to) => {
      if (await to.selectFrom('ledger_heads').select('profile').limit(1).executeTakeFirst()) {
        throw new DocketError('conflict', `The store at ${target.dialect.location} is not empty`);
      }
      const counts: Record<string, number> = {};
      for (const table of TABLES) {
        counts[table] = 0;
        for await (const rows of pagesOf(from, table)) {
          if (table !== 'search_documents') await insertRows(to, table, rows as never[]);
          else
            await target.dialect.fullText.insert(
              to,
              (rows as Tables[typeof table][]).map((row) => ({ row, tokens: tokensOf(row.terms) })),
            );
          counts[table] += rows.length;
        }
      }
      return counts;
    }),
  );
}

async function* pagesOf(db: Database, table: keyof Tables): AsyncGenerator<object[]> {
  for (let after = 0; ; ) {
    const { rows } = await sql<{
      source_rowid: number;
    }>`select rowid as source_rowid, * from ${sql.table(table)} where rowid > ${after} order by rowid limit ${LARGE_ROWS_PER_PAGE[table] ?? ROWS_PER_PAGE}`.execute(
      db,
    );
    if (rows.length === 0) return;
    after = rows.at(-1)?.source_rowid ?? after;
    yield rows.map(({ source_rowid: _, ...row }) => row);
  }
}
