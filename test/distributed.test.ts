import { sql as raw, sql as statement } from 'kysely';
import { describe, expect, onTestFinished, test } from 'vitest';
import { PROFILE_TABLES } from '../src/ledger/index.ts';
import { selectByValues, valuesInRows } from '../src/store/index.ts';
import { MIGRATIONS } from '../src/store/migrations/index.ts';
import { createIndex, profileTable, required } from '../src/store/migrations/migration.ts';
import { HAS_CITUS, POSTGRES_URL, postgres, undistributedPostgres } from './support/databases.ts';
import { cliIn, setUp } from './support/docket.ts';
import { contentsOf } from './support/formats.mjs';
import { fullProfile } from './support/full-profile.ts';
import { failure, found, remember } from './support/memory.ts';
import { scratch } from './support/scratch.ts';
import { clientOf, serving } from './support/server.ts';
import { converse, user } from './support/sessions.ts';
import { insertRow } from './support/tampering.ts';

const distribute = ({ home, database }, ...flags) =>
  cliIn(home, home)(['store', 'distribute', ...flags], { env: { DOCKET_DATABASE_URL: database } });

const shardedTables = async (sql) =>
  (
    await sql(`select logicalrelid::text as name from pg_dist_partition
      where colocationid = (select colocationid from pg_dist_partition where logicalrelid = 'shard_group'::regclass)`)
  ).map(({ name }) => name);

test('store distribute refuses SQLite, and a number of shards that cannot work', async () => {
  const home = scratch();
  expect((await distribute({ home })).stderr).toMatch(/Only a store on PostgreSQL.*store copy/s);
  expect((await distribute({ home }, '--shards', '1')).stderr).toContain('from 2 to');
});

describe.skipIf(!POSTGRES_URL)('on PostgreSQL', () => {
  test.skipIf(HAS_CITUS)('store distribute names the missing extension, and the store works as before', async () => {
    const world = await setUp({ on: postgres });
    const { code, stderr } = await distribute(world);
    expect(code).not.toBe(0);
    expect(stderr).toMatch(/does not have the Citus extension.*create extension citus/s);
    await remember((await world.reopen()).owner, 'The walrus eats clams');
    expect(await found(world.owner, 'walrus')).toHaveLength(1);
  });

  test('every unique key includes the profile, as Citus requires, except those that store distribute changes', async () => {
    const { sql } = await setUp({ on: undistributedPostgres });
    const others = await sql(`select indexname from pg_indexes where schemaname = current_schema()
      and indexdef like 'CREATE UNIQUE%' and indexdef not like '%(profile%' order by 1`);
    expect(others.map(({ indexname }) => indexname)).toEqual(['api_keys_pkey', 'store_meta_pkey']);
  });

  test('a full-text match uses the GIN index, and it and a lookup stay on one shard', async () => {
    const { core, sql } = await serving({ on: postgres });
    await sql(`insert into search_documents select profile, n, 'memory', n, 0, 1, 1, '', ('t' || n)::tsvector
      from generate_series(1, 3000) as n, unnest(array['ana', 'bo']) as profile`);
    await sql('analyze search_documents');
    const { store } = core.ledger;
    const { fullText } = store.dialect;
    const plans = [];
    await store.query(async (db) => {
      const explaining = {
        getExecutor: () =>
          Object.assign(Object.create(null), {
            adapter: db.getExecutor().adapter,
            transformQuery: (node) => node,
            compileQuery: (...parts) => db.getExecutor().compileQuery(...parts),
            async executeQuery(query) {
              plans.push(JSON.stringify(await sql(`explain ${query.sql}`, ...query.parameters)));
              return db.executeQuery(query);
            },
          }),
      };
      expect(await fullText.match(explaining, 'ana', { oneOfEach: [['t7', 't9']], limit: 5 })).toEqual([9, 7]);
      expect(await fullText.documentsMatching(explaining, 'bo', [['t7']])).toMatchObject([{ owner: 7 }]);
      const owners = valuesInRows('search_documents', 'key', [7], ['owner']);
      expect(await selectByValues({ db: explaining, profile: 'bo' }, 'search_documents', 'key', owners)).toHaveLength(
        1,
      );
    });
    expect(plans).toHaveLength(3);
    for (const plan of plans.slice(0, 2)) {
      expect(plan).toContain('Index Scan on search_index');
      expect(plan).not.toContain('search_documents_key');
    }
    if (HAS_CITUS) for (const plan of plans) expect(plan).toContain('Task Count: 1"');
  });

  // On Citus the rows are read by a worker, whose statistics the coordinator does not have.
  test.skipIf(HAS_CITUS)('a lookup in a large profile among many small ones reads only the wanted rows', async () => {
    const { core, sql } = await serving({ on: postgres });
    await sql(`insert into payloads (profile, id, seq, commitment)
      select 'user/' || (n / 5), n, 1, ''::bytea from generate_series(1, 10000) as n
      union all select 'large', n, 1, '' from generate_series(1, 2000) as n`);
    await sql('analyze payloads');
    const ids = Array.from({ length: 100 }, (_, at) => 1 + at * 7);
    const rowsRead = await core.ledger.store.read(async (db) => {
      // PostgreSQL settles on one plan for all profiles once it has run a prepared statement five times.
      for (let at = 0; at < 10; at++) await selectByValues({ db, profile: `user/${at}` }, 'payloads', 'id', ids);
      const soFar = async () =>
        (
          await raw`select seq_tup_read + idx_tup_fetch as count from pg_stat_xact_user_tables where relid = 'payloads'::regclass`.execute(
            db,
          )
        ).rows[0].count;
      const before = await soFar();
      expect(await selectByValues({ db, profile: 'large' }, 'payloads', 'id', ids)).toHaveLength(100);
      return (await soFar()) - before;
    });
    expect(rowsRead).toBe(100);
  });

  test('an API key is refused if a second profile has a key with the same id', async () => {
    const { sql, url, keyFor } = await serving({ on: postgres });
    const key = await keyFor('agent');
    if (!HAS_CITUS) await sql('alter table api_keys drop constraint api_keys_pkey');
    await insertRow(sql, 'api_keys', { ...(await sql('select * from api_keys'))[0], profile: 'eve' });
    expect((await clientOf(url, key)('GET /v1/memory/items')).status).toBe(503);
  });

  test("another profile's pack is reported as forbidden, and an unknown one as not found", async () => {
    const { docket, owner } = await setUp({ on: postgres });
    const { id } = await owner.sessions.export(await converse(owner, [user('Hello')]));
    const { packs } = docket.as({ profile: 'bo', role: 'owner' });
    await expect(packs.get(id)).rejects.toMatchObject(failure('forbidden', "another profile's"));
    await expect(packs.get('0'.repeat(24))).rejects.toMatchObject(failure('not_found'));
  });
});

// These tests are skipped individually, because a skipped suite fails CI, and CI has no Citus.
const withCitus = test.skipIf(!HAS_CITUS);

withCitus('a store that is in use is fully distributed, and leaves no row on the coordinator', async () => {
  const world = await fullProfile(undistributedPostgres);
  const { owner, sql, url, keyFor } = world;
  const [key, before] = [await keyFor('owner'), await contentsOf(owner)];
  expect((await distribute(world, '--shards', '3')).stdout).toContain(`${PROFILE_TABLES.length} tables in 3 shards`);

  expect((await shardedTables(sql)).sort()).toEqual([...PROFILE_TABLES, 'shard_group'].sort());
  const sizes = await sql('select pg_relation_size(name)::int as size from unnest(?::text[]) as name', PROFILE_TABLES);
  expect(sizes.filter(({ size }) => size > 0)).toEqual([]);
  const unmovable = await sql(
    `select relname from pg_class where oid = any(?::regclass[]) and relreplident != 'f'
      and not exists (select from pg_index where indrelid = pg_class.oid and indisprimary)`,
    PROFILE_TABLES,
  );
  expect(unmovable).toEqual([]);
  expect(await contentsOf(owner)).toEqual(before);
  await remember(owner, 'The otter eats clams');
  expect(await found(owner, 'otter')).toHaveLength(1);
  expect((await clientOf(url, key)('POST /v1/sessions', {})).status).toBe(201);
  expect((await owner.ledger.verify()).ok).toBe(true);
  await expect(sql('update packs set bytes = 1')).rejects.toThrow('immutable');

  expect((await distribute(world)).stdout).toContain('already distributed, in 3 shards');
  expect((await distribute(world, '--shards', '8')).stderr).toContain('alter_distributed_table');
});

withCitus('a store whose tables are no longer sharded, as after a restore, can be distributed again', async () => {
  const world = await setUp({ on: postgres });
  await world.owner.keys.create({ role: 'agent' });
  await world.sql('select undistribute_table(name) from unnest(?::regclass[]) as name', [
    ...PROFILE_TABLES,
    'shard_group',
  ]);
  expect((await distribute(world)).stdout).toContain(`Distributed ${PROFILE_TABLES.length} tables`);
  expect((await world.owner.ledger.verify()).ok).toBe(true);
});

withCitus("none of a profile's statements goes to a second shard", async () => {
  const { database, home, clock, reopen } = await setUp({ on: postgres });
  const strict = new URL(database);
  strict.searchParams.set('options', `${strict.searchParams.get('options')} -c citus.multi_task_query_log_level=error`);
  const { docket, owner } = await reopen({ database: strict.href, home, clock });
  await expect(docket.as({ profile: 'ana', role: 'system' }).profiles.list()).rejects.toThrow('multi-task');

  const sessionId = await converse(owner, [user('The walrus eats clams'), user('A slip')]);
  await remember(owner, 'The walrus sleeps on ice');
  for (const part of ['tusks', 'whiskers'])
    await owner.documents.add({ name: 'walrus.md', content: `It has ${part}.` });
  expect((await owner.context.build({ summary: 'walrus', sessionId })).text).toContain('sleeps on ice');
  await owner.packs.get((await owner.sessions.export(sessionId)).id);
  await owner.keys.revoke((await owner.keys.create({ role: 'agent' })).id);
  await owner.lineage.erase('message', `${sessionId}:2`);
  expect(await owner.jobs.run('audit')).toMatchObject({ status: 'ran' });
  expect((await owner.ledger.verify()).ok).toBe(true);
});

withCitus('a read transaction sees a consistent snapshot of its shard', async () => {
  const { core, owner } = await serving({ on: postgres });
  await remember(owner, 'First');
  await core.ledger.store.read(async (db) => {
    const size = () => db.selectFrom('ledger_heads').select('size').where('profile', '=', 'ana').execute();
    const before = await size();
    await remember(owner, 'Second');
    expect(await size()).toEqual(before);
  });
});

withCitus('a later migration changes sharded tables and shards its new one, all or nothing', async () => {
  const { owner, sql, reopen } = await setUp({ on: postgres });
  await remember(owner, 'A note');
  let fails = true;
  MIGRATIONS.push(async (db, { textType, refuseUpdates }) => {
    await statement`update job_states set holder = null`.execute(db);
    await db.schema.alterTable('sessions').addColumn('colour', textType).execute();
    await createIndex(db, 'sessions', 'by_colour', ['colour']);
    await profileTable(db, 'labels').addColumn('size', 'bigint', required).execute();
    await statement`insert into labels select profile, size from ledger_heads`.execute(db);
    await refuseUpdates(db, 'labels');
    if (fails) throw new Error('Interrupted');
  });
  onTestFinished(() => void MIGRATIONS.pop());
  await expect(reopen()).rejects.toThrow('Interrupted');
  fails = false;
  await reopen();
  expect(await shardedTables(sql)).toContain('labels');
  expect(await sql('select profile from labels')).toEqual([{ profile: 'ana' }]);
  await expect(sql('update labels set size = 0')).rejects.toThrow('immutable');
  expect(await sql('select colour from sessions')).toEqual([]);
});
