import { sql } from 'kysely';
import type { FullText, FullTextQuery } from './full-text.ts';
import { insertRows, selectIn } from './rows.ts';
import { runCached, runSql } from './statements.ts';

const expressionOf = (groups: FullTextQuery['oneOfEach']): string =>
  groups.map((tokens) => `(${tokens.join(' | ')})`).join(' & ');

export const postgresFullText: FullText = {
  async create(db) {
    await sql`alter table search_documents add column tokens tsvector not null`.execute(db);
    // A pending list would be scanned by every query, and would keep erased tokens.
    await sql`create index search_index on search_documents using gin (tokens) with (fastupdate = off)`.execute(db);
  },

  async lastKey(db, profile) {
    const [last] = await runCached(db, 'last key', [profile], () =>
      db
        .selectFrom('search_documents')
        .select('key')
        .where('profile', '=', profile)
        .orderBy('key', 'desc')
        .limit(sql.lit(1)),
    );
    return last?.key ?? 0;
  },

  // Tokens are letters and digits, so a list of them with spaces between is a tsvector as PostgreSQL writes it.
  insert: (db, documents) =>
    insertRows(
      db,
      'search_documents',
      documents.map(({ row, tokens }) => ({ ...row, tokens: tokens.join(' ') })),
    ),

  changeCounts: (profile, changes) =>
    sql`insert into search_counts (profile, term, count) select ${profile}, key::bigint, value::bigint from json_each_text(${changes})
      on conflict (profile, term) do update set count = search_counts.count + excluded.count`,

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
    const expression = expressionOf(oneOfEach);
    // The matches are materialised, or the planner walks the primary key backwards in the hope of meeting enough of them.
    const [row] = await runSql<{ keys: number[] }>(
      db,
      'match',
      [expression, profile, limit],
      () => sql`with matches as materialized
      (select profile, key from search_documents where tokens @@ ${expression}::tsquery)
      select to_json(array(select key from matches where profile = ${profile} order by key desc limit ${limit})) as keys`,
    );
    return row?.keys ?? [];
  },

  documentsMatching(db, profile, oneOfEach) {
    const expression = expressionOf(oneOfEach);
    return runSql(
      db,
      'matching documents',
      [expression, profile],
      () => sql`with matches as materialized
      (select profile, key, collection, owner, start, stop, length, terms from search_documents where tokens @@ ${expression}::tsquery)
      select * from matches where profile = ${profile}`,
    );
  },
};
