import { sql } from 'kysely';
import { countsAsJson, type FullText, type FullTextQuery, SCORED_COLUMNS } from './full-text.ts';
import { insertRows, writeIn } from './rows.ts';
import { cached, runCached, runSql } from './statements.ts';

const expressionOf = (groups: FullTextQuery['oneOfEach']): string =>
  groups.map((tokens) => `(${tokens.join(' | ')})`).join(' & ');

/**
 * Builds the `from` and `where` of a full-text query. Citus routes a query to one shard only if it filters by profile.
 * That filter uses a different collation from the column's, so that the planner chooses the GIN index and not the
 * primary key.
 */
const matching = (profile: string, expression: string) =>
  sql`search_documents where profile = ${profile} collate "C" and tokens @@ ${expression}::tsquery`;

const ADD_TO_COUNT = sql`on conflict (profile, term) do update set count = search_counts.count + excluded.count`;

export const postgresFullText = (isDistributed: () => boolean): FullText => ({
  async create(db) {
    await sql`alter table search_documents add column tokens tsvector not null`.execute(db);
    // Fast updates are off, because every query would scan their pending list, and that list would keep erased tokens.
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

  changeCounts(db, profile, changes) {
    // On Citus the rows are listed as values, which it routes directly. It would send the rows of an `insert … select`
    // through a temporary file.
    if (isDistributed()) {
      const rows = changes.map(([term, change]) => sql`(${profile}, ${term}, ${change})`);
      const insert = sql`insert into search_counts (profile, term, count) values ${sql.join(rows)} ${ADD_TO_COUNT}`;
      return insert.compile(db);
    }
    const json = countsAsJson(changes);
    const insert = () => sql`insert into search_counts (profile, term, count)
      select ${profile}, key::bigint, value::bigint from json_each_text(${json}) ${ADD_TO_COUNT}`;
    return cached(db, 'change counts', [profile, json], () => ({ compile: () => insert().compile(db) }));
  },

  async remove(db, profile, keys) {
    await writeIn(db, keys, (batch) =>
      db.deleteFrom('search_documents').where('profile', '=', profile).where('key', 'in', batch),
    );
  },

  // PostgreSQL needs no purge: a vacuum removes dead entries from a GIN index, and autovacuum completes one that was
  // interrupted.
  async noteErasure() {},
  isScrubDue: async () => false,
  async purge() {},

  async match(db, profile, { oneOfEach, limit }) {
    const expression = expressionOf(oneOfEach);
    // The matches are materialised. Otherwise the planner scans the primary key backwards, hoping to meet enough
    // matches early.
    const [row] = await runSql<{ keys: number[] }>(
      db,
      'match',
      [profile, expression, limit],
      () => sql`with matches as materialized (select key from ${matching(profile, expression)})
      select to_json(array(select key from matches order by key desc limit ${limit})) as keys`,
    );
    return row?.keys ?? [];
  },

  documentsMatching(db, profile, oneOfEach) {
    const expression = expressionOf(oneOfEach);
    return runSql(
      db,
      'matching documents',
      [profile, expression],
      () => sql`select ${sql.raw(SCORED_COLUMNS)} from ${matching(profile, expression)}`,
    );
  },
});
