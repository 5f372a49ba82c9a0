import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { callerFactory } from '../../src/base/index.ts';
import { writeExport } from '../../src/export/index.ts';
import { CACHE_TABLES } from '../../src/ledger/tables.ts';
import { describeOnBoth } from '../support/databases.ts';
import { cliIn, setUp } from '../support/docket.ts';
import { fullProfile } from '../support/full-profile.ts';
import { commit, note } from '../support/memory.ts';
import { folderWith } from '../support/scratch.ts';
import { serving } from '../support/server.ts';
import { converse, user } from '../support/sessions.ts';
import { deleteRow, insertRow, profileTables } from '../support/tampering.ts';

/** Returns a different value of the same type. PostgreSQL's driver returns large integers as strings. */
function differentValue(value, random) {
  if (value === null) return '1';
  if (/^-?\d{1,16}$/.test(String(value)) && !Buffer.isBuffer(value)) return Number(value) + 1000 + (random % 1000);
  if (typeof value === 'string') return `${value}x`;
  const bytes = value.length > 0 ? Buffer.from(value) : Buffer.of(0);
  bytes[random % bytes.length] ^= 1;
  return bytes;
}

describeOnBoth('verify', (on) => {
  test('detects any single changed, removed or added value or row, except in the caches', async () => {
    const world = await fullProfile(on);
    const { owner, sql } = world;
    const numbers = fc.sample(fc.nat(), { seed: 23, numRuns: 2000 });
    const missed = [];
    /** Replaces a row, verifies the ledger and undoes the change. Returns false if the database rejects the new row. */
    const attempt = async (what, table, removed, added) => {
      if (removed) await deleteRow(sql, table, removed);
      const isStored = !added || (await insertRow(sql, table, added).then(Boolean, () => false));
      if (isStored && (await owner.ledger.verify()).ok) missed.push(what);
      if (added && isStored) await deleteRow(sql, table, added);
      if (removed) await insertRow(sql, table, removed);
      return isStored;
    };

    for (const table of (await profileTables(world)).filter((name) => !CACHE_TABLES.includes(name))) {
      const rows = await sql(`select * from ${table}`);
      expect(rows, table).not.toEqual([]);
      const anyRow = () => rows[numbers.pop() % rows.length];
      await attempt(`a removed row of ${table}`, table, anyRow());
      const columns = Object.keys(rows[0]);
      // PostgreSQL is slower and runs the same checks, so it gets one column of each table.
      for (const column of world.database ? [columns[numbers.pop() % columns.length]] : columns) {
        const row = anyRow();
        const changed = { ...row, [column]: differentValue(row[column], numbers.pop()) };
        expect(await attempt(`a changed ${table}.${column}`, table, row, changed), `${table}.${column}`).toBe(true);
        if (row[column] !== null)
          await attempt(`an emptied ${table}.${column}`, table, row, { ...row, [column]: null });
      }
      const others = Object.entries(anyRow()).map(([column, value]) => [
        column,
        value && differentValue(value, numbers.pop()),
      ]);
      await attempt(`an added row of ${table}`, table, undefined, { ...Object.fromEntries(others), profile: 'ana' });
      expect((await owner.ledger.verify()).fault, `after ${table}`).toBeNull();
    }
    expect(missed).toEqual([]);
  });

  test('names the table and the entry of a commit whose status was changed', async () => {
    const { owner, agent, sql } = await setUp({ on });
    await commit(owner, note('First'));
    const { id } = await commit(agent, note('Second'));
    await owner.memory.promote(id);
    await sql("update memory_commits set status = 'rejected' where id = ?", id);
    expect((await owner.ledger.verify()).fault).toMatchObject({ kind: 'changed', seq: 2, table: 'memory_commits' });
  });

  test('keeps failing after Docket has updated a row that was tampered with', async () => {
    const { owner, sql } = await setUp({ on });
    const id = await converse(owner, [user('One')]);
    await sql('update sessions set learned = 1');
    await owner.sessions.append(id, [user('Two')]);
    expect((await owner.ledger.verify()).fault).toMatchObject({ table: 'sessions' });
  });

  test('skips the texts before a checkpoint when incremental, but still checks permission rows', async () => {
    const { owner, sql } = await setUp({ on });
    await owner.guard.grant({ scope: 'op:remote' });
    await owner.context.build({ summary: 'Before' });
    const checkpoint = await owner.ledger.checkpoint();
    await owner.context.build({ summary: 'After' });
    const verify = () => owner.ledger.verify({ checkpoint, incremental: true });
    await sql('update payloads set body = salt where seq = 2');
    expect(await verify()).toMatchObject({ ok: true, checkedAfter: 2 });
    expect((await owner.ledger.verify({ checkpoint })).fault.seq).toBe(2);
    await sql('update grants set uses_left = 5');
    expect((await verify()).fault.table).toBe('grants');
    await sql('update payloads set body = salt where seq = 3');
    expect((await verify()).fault.seq).toBe(3);
    await expect(owner.ledger.verify({ incremental: true })).rejects.toThrow('needs a checkpoint');
  });

  test('splits a long ledger among threads, and still names the damaged entry', async () => {
    const { owner, sql, core } = await serving({ on });
    const caller = callerFactory({ profile: 'ana', role: 'owner' })();
    for (let part = 0; part < 21; part++)
      await core.ledger.write(caller, async (journal) => {
        await journal.payloads.put(
          Array.from({ length: 1000 }, (_, at) => `${part}-${at}`),
          journal.nextSeq,
        );
        journal.append({ type: 'test.filled', subject: String(part) });
      });
    expect((await owner.ledger.verify()).fault).toBeNull();
    const [{ seq }] = await sql('select seq from payloads where id = 15000');
    await sql('update payloads set body = salt where id = 15000');
    expect((await owner.ledger.verify()).fault).toMatchObject({ seq: Number(seq), kind: 'changed' });
  });
});

test('the manual lists every cache table that verify skips', () => {
  const manual = readFileSync('docs/ledger.md', 'utf8');
  expect(CACHE_TABLES.filter((table) => !manual.includes(`\`${table}\``))).toEqual([]);
});

test('verifying a profile that does not exist reports that it is missing', async () => {
  const { stdout, code } = await cliIn(folderWith({}))(['ledger', 'verify', '--profile', 'nobody']);
  expect([code, stdout]).toEqual([1, expect.stringContaining('no profile "nobody"')]);
});

test('both verify --all-profiles and export report a damaged profile', async () => {
  const { docket, home, sql } = await setUp();
  for (const profile of ['ana', 'bo', 'cy']) await converse(docket.as({ profile, role: 'owner' }), [user('Hello')]);
  const run = cliIn(folderWith({}), home);
  await sql("delete from ledger_heads where profile = 'bo'");
  const verified = await run(['ledger', 'verify', '--all-profiles']);
  expect([verified.code > 0, verified.stderr]).toEqual([true, expect.stringContaining('"bo" was altered')]);
  expect(verified.stdout).toMatch(/Profile ana\s+The ledger verifies.*Profile cy\s+The ledger verifies/s);
  await sql("update messages set role = 'assistant'");
  const exported = await run(['export', 'out', '--profile', 'ana']);
  expect([exported.code > 0, exported.stderr]).toEqual([
    true,
    expect.stringContaining('may not be what Docket recorded'),
  ]);
});

test('an export from the library is complete even for a damaged profile, and reports the damage', async () => {
  const { owner, sql } = await setUp();
  await converse(owner, [user('Hello')]);
  expect(await writeExport(owner.lineage.export, folderWith({}))).toMatchObject({ fault: null });
  await sql("update messages set role = 'assistant'");
  const { fault, counts, folder } = await writeExport(owner.lineage.export, folderWith({}));
  expect([fault, counts.messages]).toEqual([(await owner.ledger.verify()).fault, 1]);
  expect(readFileSync(join(folder, 'README.md'), 'utf8')).toContain(fault.message);
});

test.each([1, 1500, 2400])(
  'finds a changed row among entries that made hundreds of rows each: message %i',
  async (number) => {
    const { owner, sql } = await setUp();
    const { id } = await owner.sessions.create();
    for (const first of [0, 800, 1600])
      await owner.sessions.append(
        id,
        Array.from({ length: 800 }, (_, at) => user(`Note ${first + at}`)),
      );
    expect(await owner.ledger.verify()).toMatchObject({ ok: true, size: 4 });
    await sql("update messages set role = 'assistant' where number = ?", number);
    expect((await owner.ledger.verify()).fault).toMatchObject({
      seq: 1 + Math.ceil(number / 800),
      message: expect.stringContaining('does not agree with its row'),
    });
  },
);
