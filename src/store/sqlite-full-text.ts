import { sql } from 'kysely';
import { newId } from '../base/index.ts';
import { countsAsJson, type FullText, type FullTextQuery, SCORED_COLUMNS } from './full-text.ts';
import { insertRows, selectIn } from './rows.ts';
import { cached, runSql } from './statements.ts';
import type { Database } from './tables.ts';

/** A key of `store_meta` that is set until a scrub has finished, so that an interrupted scrub is run again. */
export const UNSCRUBBED = 'unscrubbed';
/** A key of `store_meta` that is set from an erasure until the index has been rebuilt. */
const UNPURGED = 'unpurged';

async function index(db: Database, entries: [key: number, tokens: string][]): Promise<void> {
  const json = JSON.stringify(entries);
  const insert = () =>
    sql`insert into search_index (rowid, tokens) select value ->> 0, value ->> 1 from json_each(${json})`;
  await runSql(db, 'index tokens', [json], insert);
}

const expressionOf = (groups: FullTextQuery['oneOfEach']): string =>
  groups.map((tokens) => `(${tokens.join(' OR ')})`).join(' AND ');

/**
 * The full-text index on SQLite. One FTS5 table serves every profile, because their tokens are keyed hashes that never
 * match another profile's.
 */
export const sqliteFullText: FullText = {
  async create(db) {
    await sql`create virtual table search_index
      using fts5(tokens, content='', contentless_delete=1, detail=none, tokenize=ascii)`.execute(db);
    await sql`create unique index search_documents_by_key on search_documents (key)`.execute(db);
  },

  async lastKey(db) {
    const last = () => sql<{ key: number | null }>`select max(key) as key from search_documents`;
    return (await runSql(db, 'last key', [], last))[0]?.key ?? 0;
  },

  async insert(db, documents) {
    await insertRows(
      db,
      'search_documents',
      documents.map(({ row }) => row),
    );
    await index(
      db,
      documents.map(({ row, tokens }) => [row.key, tokens.join(' ')]),
    );
  },

  // The statement below needs "where true", or SQLite would take the word "on" for the start of a join's condition.
  changeCounts(db, profile, changes) {
    // The changes are one JSON text, so the statement is the same for any number of them.
    const json = countsAsJson(changes);
    const insert =
      () => sql`insert into search_counts (profile, term, count) select ${profile}, cast(key as integer), value from json_each(${json}) where true
      on conflict (profile, term) do update set count = search_counts.count + excluded.count`;
    return cached(db, 'change counts', [profile, json], () => ({ compile: () => insert().compile(db) }));
  },

  async remove(db, profile, keys) {
    await selectIn(keys, (batch) =>
      db.deleteFrom('search_documents').where('profile', '=', profile).where('key', 'in', batch).execute(),
    );
    await sql`delete from search_index where rowid in (select value from json_each(${JSON.stringify(keys)}))`.execute(
      db,
    );
  },

  async noteErasure(db) {
    await sql`insert or replace into store_meta values (${UNPURGED}, '')`.execute(db);
  },

  async isScrubDue(db) {
    const notes = db.selectFrom('store_meta').select('key').where('key', 'in', [UNPURGED, UNSCRUBBED]);
    return (await notes.executeTakeFirst()) !== undefined;
  },

  // The whole index is rebuilt, because an FTS5 delete only adds a tombstone, and even a merge keeps terms as the keys
  // of pages.
  async purge(db, tokensOf) {
    const { numDeletedRows } = await db.deleteFrom('store_meta').where('key', '=', UNPURGED).executeTakeFirstOrThrow();
    if (numDeletedRows === 0n) return;
    await sql`insert into search_index (search_index) values ('delete-all')`.execute(db);
    const documents = db.selectFrom('search_documents').select(['key', 'terms']).orderBy('key').limit(5000);
    for (
      let rows = await documents.execute();
      rows.length > 0;
      rows = await documents.where('key', '>', rows.at(-1)?.key ?? 0).execute()
    ) {
      await index(
        db,
        rows.map(({ key, terms }) => [key, tokensOf(terms).join(' ')]),
      );
    }
    await sql`insert or replace into store_meta values (${UNSCRUBBED}, ${newId()})`.execute(db);
  },

  async match(db, _profile, { oneOfEach, limit }) {
    const expression = expressionOf(oneOfEach);
    // The keys are returned as one JSON array, which reaches JavaScript many times faster than a row for each key.
    const keys = () => sql<{ keys: string }>`select json_group_array(rowid) as keys from
      (select rowid from search_index where search_index match ${expression} order by rowid desc limit ${limit})`;
    const [row] = await runSql(db, 'match', [expression, limit], keys);
    return JSON.parse(row?.keys ?? '[]');
  },

  documentsMatching(db, profile, oneOfEach) {
    const expression = expressionOf(oneOfEach);
    return runSql(
      db,
      'matching documents',
      [expression, profile],
      () => sql`select ${sql.raw(SCORED_COLUMNS)} from search_index cross join search_documents
      where search_index match ${expression} and key = search_index.rowid and +profile = ${profile}`,
    );
  },
};
