import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openDocket } from '../src/index.ts';
import { githubToken, password } from './support/credentials.ts';
import { describeOnBoth, POSTGRES_URL, postgres } from './support/databases.ts';
import { cliIn, setUp } from './support/docket.ts';
import { folderWith, scratch } from './support/scratch.ts';

describeOnBoth('the store', (on) => {
  test('returns a packet intact after a restart, including awkward characters', async () => {
    const { docket, owner, reopen } = await setUp({ on });
    const packet = await owner.context.build({
      summary: "nul \0, a lone \ud800, 🙂, 日本語, '; drop table packets; --",
    });
    await docket.close();
    const { context } = (await reopen()).owner;
    for (const id of [packet.id, packet.id.slice(0, 6).toUpperCase(), 'last'])
      expect(await context.get(id)).toEqual(packet);
  });

  test('keeps profiles apart', async () => {
    const { docket, owner } = await setUp({ on });
    const summary = `Rotate ${githubToken()}`;
    const packet = await owner.context.build({ summary });
    const other = docket.as({ profile: 'bo', role: 'owner' });
    await expect(other.context.get(packet.id)).rejects.toMatchObject({ code: 'not_found' });
    expect((await other.context.list()).items).toEqual([]);
    expect((await other.ledger.list()).items).toEqual([]);
    expect((await other.context.build({ summary })).text).not.toBe(packet.text);
  });

  test('lists in pages, and by task', async () => {
    const { owner } = await setUp({ on });
    for (const at of [1, 2, 3, 4, 5])
      await owner.context.build({ summary: `Step ${at}\nmore`, taskId: at % 2 ? 'odd' : 'even' });
    const first = await owner.context.list({ taskId: 'odd', limit: 2 });
    const second = await owner.context.list({ taskId: 'odd', limit: 2, cursor: first.nextCursor });
    expect([...first.items, ...second.items].map(({ summary }) => summary)).toEqual(['Step 5', 'Step 3', 'Step 1']);
    expect(second.nextCursor).toBeNull();
  });

  test('loses no write from concurrent writers in one or several processes, even while the store is being created', async () => {
    const home = scratch();
    const { database } = await on.create(home);
    const docket = cliIn(home, home);
    const env = { DOCKET_DATABASE_URL: database, DOCKET_PROFILE: 'ana' };
    const processes = [1, 2, 3, 4].map((at) => docket.json(['context', `Process ${at}`, '--no-project'], { env }));
    const opened = await Promise.all([1, 2].map(() => openDocket({ home, database })));
    const owners = opened.map((one) => one.as({ profile: 'ana', role: 'owner' }));
    const builds = Array.from({ length: 20 }, (_, at) => owners[at % 2].context.build({ summary: `Build ${at}` }));
    await Promise.all([...processes, ...builds]);
    expect(await owners[0].ledger.verify()).toMatchObject({ ok: true, size: 24 });
    await Promise.all(opened.map((one) => one.close()));
  });

  test('refuses a store from a newer version, and does not change it', async () => {
    const { docket, reopen, sql, home, database } = await setUp({ on });
    await docket.close();
    await sql("update store_meta set value = '999' where key = 'version'");
    const state = async () =>
      database ? sql('select * from store_meta order by key') : readFileSync(join(home, 'store.db'));
    const before = await state();
    await expect(reopen()).rejects.toMatchObject({ code: 'storage_error', message: expect.stringContaining('999') });
    expect(await state()).toEqual(before);
  });

  test('refuses missing or wrong keys, and opens again with the right ones', async () => {
    const { owner, reopen, home } = await setUp({ on });
    await owner.sessions.create({});
    const path = join(home, 'keys.json');
    const keys = readFileSync(path);
    rmSync(path);
    await expect(reopen()).rejects.toThrow('is missing');
    writeFileSync(path, readFileSync(join((await setUp()).home, 'keys.json')));
    await expect(reopen()).rejects.toThrow('other keys');
    writeFileSync(path, keys);
    expect((await (await reopen()).owner.ledger.verify()).ok).toBe(true);
  });

  test('reports an error when it is used after closing', async () => {
    const { docket, owner } = await setUp({ on });
    await docket.close();
    await expect(owner.context.list()).rejects.toMatchObject({ code: 'storage_error' });
  });
});

describe.skipIf(!POSTGRES_URL)('SQLite and PostgreSQL', () => {
  test('produce the same packet hash for the same state', async () => {
    const task = { summary: 'login token', project: folderWith({ 'login.ts': `const token = '${githubToken()}';\n` }) };
    const local = await setUp();
    const shared = await setUp({ on: postgres, home: local.home });
    const packet = await local.owner.context.build(task);
    expect(packet.policy.redactions).toBe(1);
    expect((await shared.owner.context.build(task)).hash).toBe(packet.hash);
  });
});

test('only the user can read the data folder', async () => {
  const { home } = await setUp({ home: join(scratch(), 'new') });
  const modeOf = (name) => statSync(join(home, name)).mode & 0o777;
  expect(['.', 'keys.json', 'store.db', 'store.db-wal'].map(modeOf)).toEqual([0o700, 0o600, 0o600, 0o600]);
});

test('a damaged store file is reported with a hint', async () => {
  const home = folderWith({
    'store.db': 'not a database, though long enough to have a header of one hundred bytes'.repeat(9),
  });
  await expect(openDocket({ home })).rejects.toMatchObject({
    code: 'storage_error',
    hint: expect.stringContaining('backup'),
  });
});

test("an unreachable database is reported without the URL's password", async () => {
  const database = `postgres://app:${password()}@127.0.0.1:1/docket`;
  const error = await openDocket({ home: scratch(), database }).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'storage_error', message: expect.stringContaining('127.0.0.1:1/docket') });
  expect(error.message).not.toContain(password());
  await expect(openDocket({ home: scratch(), database: 'mysql://x' })).rejects.toMatchObject({ code: 'invalid_input' });
});
