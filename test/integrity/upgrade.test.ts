import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeOnBoth, postgres, undistributedPostgres } from '../support/databases.ts';
import { cliIn, setUp } from '../support/docket.ts';
import { everyColumn } from '../support/erasure.ts';
import { FIXTURE_SETTINGS } from '../support/formats.mjs';
import { found, note, remember } from '../support/memory.ts';
import { lossesIn, oldStoreDump, oldStoreFile } from '../support/old-store.mjs';
import { folderWith, scratch } from '../support/scratch.ts';
import { clientOf, serving } from '../support/server.ts';
import { insertRow } from '../support/tampering.ts';

describeOnBoth('the encryption of a store of format 10', (on) => {
  async function oldStore() {
    const home = scratch();
    // No store of that format was distributed.
    const created = await (on === postgres ? undistributedPostgres : on).create(home);
    if (created.database) await created.sql(oldStoreDump());
    else writeFileSync(join(home, 'store.db'), oldStoreFile());
    return { ...created, home, open: () => setUp({ ...FIXTURE_SETTINGS, home, on: { create: () => created } }) };
  }

  test('resumes after an interruption, keeps every hash, and leaves no plain text', async () => {
    const store = await oldStore();
    const { sql, database, home } = store;
    expect(await everyColumn(store)).toContain('cy has quinsy');
    if (database) await sql('analyze payloads');
    const stop = database
      ? "create trigger stop before update on payloads for each row when (new.profile = 'cy') execute function refuse_update_of_packs()"
      : "create trigger stop before update on payloads when new.profile = 'cy' begin select raise(abort, 'immutable'); end";
    await sql(stop);
    await expect(store.open()).rejects.toThrow('immutable');
    const halfway = await everyColumn(store);
    expect(['ana', 'cy'].map((profile) => halfway.includes(`${profile} has quinsy`))).toEqual([false, true]);

    await sql(`drop trigger stop ${database ? 'on payloads' : ''}`);
    const [{ docket }] = await Promise.all([store.open(), store.open()]);
    expect(await everyColumn(store)).not.toMatch(/quinsy/i);
    if (database)
      expect(await sql("select 1 from pg_stats where schemaname = current_schema() and attname = 'body'")).toEqual([]);
    else expect(readFileSync(join(home, 'store.db')).includes('quinsy')).toBe(false);
    expect(await lossesIn(docket)).toEqual([]);
  });

  test('finds and erases the packets from before and after the upgrade that held an item', async () => {
    const store = await oldStore();
    const { context, memory, lineage, ledger } = (await store.open()).docket.as({ profile: 'ana', role: 'owner' });
    const [old, [item]] = [await context.get('last'), await memory.search('quinsy')];
    await memory.commit({ edits: ['hurts', 'heals', 'returns'].map((verb) => note(`Quinsy ${verb}`)) });
    const packet = await context.build({ summary: 'quinsy' });
    expect(await store.sql('select seq from packet_reference_lists')).toHaveLength(1);
    expect((await lineage.impact(item.id)).packets.map(({ id }) => id)).toEqual([packet.id, old.id]);
    await lineage.erase('item', item.id);
    for (const table of ['packet_references', 'packet_reference_lists'])
      expect(await store.sql(`select seq from ${table} where profile = 'ana'`)).toEqual([]);
    expect((await ledger.verify()).ok).toBe(true);
  });

  test('does not make a changed text or a forged ledger head pass verification', async () => {
    const { sql, open } = await oldStore();
    await sql("update payloads set body = ? where profile = 'ana' and id = 1", Buffer.from('Planted'));
    await sql("update ledger_heads set signed_at = 1 where profile = 'bo'");
    const { docket } = await open();
    const verdicts = ['ana', 'bo', 'cy'].map((profile) => docket.as({ profile, role: 'owner' }).ledger.verify());
    expect((await Promise.all(verdicts)).map(({ ok }) => ok)).toEqual([false, false, true]);
  });
});

const FORGE_UPGRADE_MARKER = "insert into store_meta values ('encrypting', '{}')";

test('a forged upgrade marker neither makes a forged key valid nor damages a profile', async () => {
  const { owner, sql, reopen, url, keyFor } = await serving();
  await remember(owner, 'Walrus');
  const key = await keyFor('owner', { profile: 'bo' });
  const [row] = await sql('select * from api_keys');
  await sql('delete from api_keys');
  await insertRow(sql, 'api_keys', { ...row, profile: 'eve', prefix: '' });
  await insertRow(sql, 'barred_calls', { profile: 'eve', call_hash: 1 });
  await sql(FORGE_UPGRADE_MARKER);
  expect(await found((await reopen()).owner, 'walrus')).toEqual(['Walrus']);
  expect((await clientOf(url, key)('GET /v1/ledger')).status).toBe(503);
});

test('a store whose keys were rotated is never upgraded again', async () => {
  const { home, sql, reopen } = await setUp();
  await cliIn(folderWith({}), home).json(['store', 'rotate-keys']);
  await sql(FORGE_UPGRADE_MARKER);
  await expect(reopen()).rejects.toThrow('look like one of an older format');
});
