import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../../test/support/scratch.ts';
import { sqliteDialect } from './sqlite.ts';
import { Store } from './store.ts';

/** Opens a store with one table, and a second connection that sees only what has been committed. */
async function openNotes() {
  const path = join(scratch(), 'store.db');
  const store = new Store(sqliteDialect(path));
  await store.dialect.prepare();
  await store.write(null, (db) => sql`create table notes (name text)`.execute(db));
  const outside = new Sqlite(path, { readonly: true });
  onTestFinished(() => store.close().then(() => void outside.close()));
  const committed = () => outside.prepare('select name from notes order by name').pluck().all();
  const add = (name, afterwards = async (_db) => {}) =>
    store.write(name, async (db) => {
      await sql`insert into notes values (${name})`.execute(db);
      await afterwards(db);
    });
  return { add, committed };
}

const fail = async () => {
  throw new Error('refused');
};
const statusesOf = async (writes) => (await Promise.allSettled(writes)).map(({ status }) => status);

test('each of several concurrent writes is committed by the time that it resolves', async () => {
  const { add, committed } = await openNotes();
  const names = ['a', 'b', 'c', 'd'];
  expect(await Promise.all(names.map((name) => add(name).then(() => committed().includes(name))))).toEqual(
    names.map(() => true),
  );
});

test.each(['a', 'b', 'c'])('a write that fails undoes only its own changes: %s', async (failing) => {
  const { add, committed } = await openNotes();
  const names = ['a', 'b', 'c'];
  expect(await statusesOf(names.map((name) => add(name, name === failing ? fail : undefined)))).toEqual(
    names.map((name) => (name === failing ? 'rejected' : 'fulfilled')),
  );
  expect(committed()).toEqual(names.filter((name) => name !== failing));
});

test('if SQLite ends the whole transaction, no write that was lost is acknowledged', async () => {
  const { add, committed } = await openNotes();
  const names = ['a', 'b', 'c'];
  const loseAll = (db) => sql`rollback`.execute(db).then(fail);
  const statuses = await statusesOf(names.map((name) => add(name, name === 'b' ? loseAll : undefined)));
  expect(committed()).toEqual(names.filter((_, at) => statuses[at] === 'fulfilled'));
  expect(statuses.slice(1)).toEqual(['rejected', 'fulfilled']);
});
