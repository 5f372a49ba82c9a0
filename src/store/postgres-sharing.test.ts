import { sql } from 'kysely';
import { describe, expect, onTestFinished, test } from 'vitest';
import { POSTGRES_URL, undistributedPostgres } from '../../test/support/databases.ts';
import { postgresDialect } from './postgres.ts';
import { write } from './statements.ts';
import { Store } from './store.ts';

const NAMES = ['a', 'b', 'c'];

/** Opens a store with one table. Each row records the transaction that wrote it. */
async function openNotes() {
  const { database, sql: outside } = await undistributedPostgres.create();
  await outside("create table notes (name text check (name != 'refused'), writer bigint default txid_current())");
  const open = () => {
    const store = new Store(postgresDialect(database));
    onTestFinished(() => store.close());
    return store;
  };
  const store = open();
  const insert = (db, name) => write(db, sql`insert into notes (name) values (${name})`.compile(db));
  const add = (name, work = insert) => store.write(name, (db) => work(db, name), { mayShare: true });
  const committed = async () => (await outside('select name from notes order by name')).map(({ name }) => name);
  const transactions = async () => (await outside('select distinct writer from notes')).length;
  return { store, open, outside, insert, add, committed, transactions };
}

const outcomesOf = async (tasks) =>
  (await Promise.allSettled(tasks)).map(({ status, reason }) => reason?.message ?? status);

function gate() {
  let open = () => {};
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  onTestFinished(() => open());
  return { opened, open };
}

describe.skipIf(!POSTGRES_URL)('shared transactions on PostgreSQL', () => {
  test('concurrent writes share a transaction, and each is committed by the time that it resolves', async () => {
    const { add, committed, transactions } = await openNotes();
    const isCommitted = (name) => add(name).then(async () => (await committed()).includes(name));
    expect(await Promise.all(NAMES.map(isCommitted))).toEqual([true, true, true]);
    expect(await transactions()).toBe(1);
  });

  test("a profile's writes stay in order, and each sees the one before", async () => {
    const { add, insert, committed } = await openNotes();
    const next = async (db, name) => {
      const { rows } = await sql`select count(*) as count from notes where name like ${`${name}%`}`.execute(db);
      await insert(db, name + rows[0].count);
    };
    await Promise.all([...NAMES, ...NAMES].map((name) => add(name, next)));
    expect(await committed()).toEqual(['a0', 'a1', 'b0', 'b1', 'c0', 'c1']);
  });

  test.each([
    ['before it writes', async () => Promise.reject(new Error('mistake')), 'mistake'],
    [
      'after it has written',
      (db, insert) => insert(db, 'b').then(() => Promise.reject(new Error('mistake'))),
      'mistake',
    ],
    ['in a statement that is sent with the commit', (db, insert) => insert(db, 'refused'), 'notes_name_check'],
    ['in a read', (db) => sql`select 1 / ${0}`.execute(db), 'division by zero'],
  ])('a write that fails %s leaves nothing, and the others are stored once', async (_, failing, message) => {
    const { add, insert, committed } = await openNotes();
    expect(await outcomesOf([add('a'), add('b', (db) => failing(db, insert)), add('c')])).toEqual([
      'fulfilled',
      expect.stringContaining(message),
      'fulfilled',
    ]);
    expect(await committed()).toEqual(['a', 'c']);
  });

  test('a branch that a failed write left running stores nothing', async () => {
    const { add, insert, committed } = await openNotes();
    const roundTrip = (db) => sql`select ${1}::int`.execute(db);
    const failing = (db) =>
      Promise.all([roundTrip(db).then(() => insert(db, 'b')), Promise.reject(new Error('mistake'))]);
    const slow = (db, name) => roundTrip(db).then(() => roundTrip(db).then(() => insert(db, name)));
    await outcomesOf([add('a', slow), add('b', failing)]);
    expect(await committed()).toEqual(['a']);
  });

  test.each([
    ['profile', 'b'],
    ['row', 'other'],
  ])('a write whose %s another process has locked waits alone', async (kind, holder) => {
    const { add, open, outside, committed } = await openNotes();
    await outside("insert into notes values ('old')");
    const rename = (db) => write(db, sql`update notes set name = ${'b'} where name = 'old'`.compile(db));
    const [locked, release] = [gate(), gate()];
    const holding = open().write(holder, async (db) => {
      if (kind === 'row') await sql`select 1 from notes for update`.execute(db);
      locked.open();
      await release.opened;
    });
    await locked.opened;
    const [a, b, c] = [add('a'), add('b', rename), add('c')];
    await Promise.all([a, c]);
    expect(await committed()).toEqual(['a', 'c', 'old']);
    release.open();
    await Promise.all([holding, b]);
    expect(await committed()).toEqual(NAMES);
  });

  test.each([false, true])(
    'a write of many statements moves to a transaction of its own; it writes first: %s',
    async (writesFirst) => {
      const { add, insert, committed, outside } = await openNotes();
      const chatty = async (db, name) => {
        if (writesFirst) await insert(db, name);
        for (let count = 0; count < 100; count++) await sql`select ${count}::int`.execute(db);
        if (!writesFirst) await insert(db, name);
      };
      await Promise.all([add('a'), add('b', chatty), add('c')]);
      expect(await committed()).toEqual(NAMES);
      expect(
        await outside("select name from notes where writer = (select writer from notes where name = 'b')"),
      ).toEqual([{ name: 'b' }]);
    },
  );

  test('if the connection is lost before the commit, the other writes are stored once', async () => {
    const { add, committed } = await openNotes();
    const hangUp = (db) => sql`select pg_terminate_backend(pg_backend_pid()), pg_sleep(${5})`.execute(db);
    expect(await outcomesOf([add('a'), add('b', hangUp), add('c')])).toEqual([
      'fulfilled',
      expect.stringContaining('failed'),
      'fulfilled',
    ]);
    expect(await committed()).toEqual(['a', 'c']);
  });

  test('a read that waits for a locked table does not keep the others waiting', async () => {
    const { store, open } = await openNotes();
    const [locked, release] = [gate(), gate()];
    const holding = open().write('other', async (db) => {
      await sql`lock table notes`.execute(db);
      locked.open();
      await release.opened;
    });
    await locked.opened;
    const read = (query) => store.read(async (db) => (await query.execute(db)).rows, { mayShare: true });
    const [waiting, quick] = [read(sql`select name from notes limit ${1}`), read(sql`select ${1}::int as one`)];
    expect(await quick).toEqual([{ one: 1 }]);
    release.open();
    expect([await waiting, await holding]).toEqual([[], undefined]);
  });

  test('a group that is stuck does not hold up later writes', async () => {
    const { add, committed } = await openNotes();
    const [begun, release] = [gate(), gate()];
    const stuck = () => {
      begun.open();
      return release.opened;
    };
    const first = Promise.all([add('a', stuck), add('b')]);
    await begun.opened;
    await add('c');
    expect(await committed()).toEqual(['c']);
    release.open();
    await first;
  });

  test('if the connection is lost during the commit, no write is acknowledged or repeated', async () => {
    const { add, insert, outside, committed } = await openNotes();
    await outside(`create function hang_up() returns trigger language plpgsql
      as $$ begin perform pg_terminate_backend(pg_backend_pid()), pg_sleep(5); return null; end $$`);
    await outside(`create constraint trigger hang_up after insert on notes deferrable initially deferred
      for each row when (new.name = 'b') execute function hang_up()`);
    const attempts = [];
    const counted = (db, name) => insert(db, name).then(() => attempts.push(name));
    expect(await outcomesOf(NAMES.map((name) => add(name, counted)))).not.toContain('fulfilled');
    expect([attempts, await committed()]).toEqual([NAMES, []]);
  });

  test('concurrent reads share a transaction, and one that fails does not affect the others', async () => {
    const { store } = await openNotes();
    const read = (divisor) => {
      const query = sql`select 6 / ${divisor}::int as result, pg_backend_pid() as connection`;
      // The error is swallowed, as it is by a reader that has a fallback.
      const work = (db) =>
        query.execute(db).then(
          ({ rows }) => rows[0],
          ({ message }) => ({ result: message }),
        );
      return store.read(work, { mayShare: true });
    };
    expect(new Set((await Promise.all([1, 2, 3].map(read))).map(({ connection }) => connection)).size).toBe(1);
    expect((await Promise.all([1, 0, 3].map(read))).map(({ result }) => result)).toEqual([6, 'division by zero', 2]);
  });
});
