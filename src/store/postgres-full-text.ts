import { sql } from 'kysely';
import type { FullText } from './full-text.ts';
import { insertRows, selectIn } from './rows.ts';

export const postgresFullText: FullText = {
  async create(db) {
    await sql`alter table search_documents add column tokens tsvector not null`.execute(db);
    // A pending list would be scanned by every query, and would keep erased tokens.
    await sql`create index search_index on search_documents using gin (tokens) with (fastupdate = off)`.execute(db);
  },

  async lastKey(db, profile) {
    const query = db.selectFrom('search_documents').select('key').where('profile', '=', profile);
    return (await query.orderBy('key', 'desc').limit(1).executeTakeFirst())?.key ?? 0;
  },

  async insert(db, documents) {
    const rows = documents.map(({ row, tokens }) => ({ ...row, tokens: sql`array_to_tsvector(${tokens}::text[])` }));
    await insertRows(db, 'search_documents', rows);
  },

  async remove(db, profile, keys) {
    await selectIn(keys, (batch) =>
      db.deleteFrom('search_documents').where('profile', '=', profile).where('key', 'in', batch).execute(),
    );
  },

  // A vacuum removes dead entries from a GIN index, and autovacuum makes up for one that was cut short.
  async noteErasure() {},
  isScrubOwed: async () => false,
  async purge() {},

  async match(db, profile, { oneOfEach, limit }) {
    const expression = oneOfEach.map((tokens) => `(${tokens.join(' | ')})`).join(' & ');
    // Materialised, or the planner walks the primary key backwards in the hope of meeting enough matches.
    const { rows } = await sql<{ keys: number[] }>`with matches as materialized
      (select profile, key from search_documents where tokens @@ ${expression}::tsquery)
      select to_json(array(select key from matches where profile = ${profile} order by key desc limit ${limit})) as keys`.execute(
      db,
    );
    return rows[0]?.keys ?? [];
  },
};
