import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeOnBoth, HAS_CITUS } from '../support/databases.ts';
import { decryptedStore } from '../support/decrypted.ts';
import { setUp } from '../support/docket.ts';
import { everyColumn } from '../support/erasure.ts';
import { fullProfile } from '../support/full-profile.ts';
import { remember } from '../support/memory.ts';
import { serving } from '../support/server.ts';
import { saveTables } from '../support/tampering.ts';

/** Lists the columns of which PostgreSQL keeps samples. On Citus the workers keep them. */
async function sampledColumns(sql) {
  const [{ schema }] = await sql('select current_schema() as schema');
  const query = `select string_agg(attname, ' ') as result from pg_stats where schemaname = '${schema}'`;
  const rows = await (HAS_CITUS ? sql('select result from run_command_on_workers(?)', query) : sql(query));
  return rows.flatMap(({ result }) => result.split(' '));
}

describeOnBoth('encryption', (on) => {
  test('leaves no plain text in any column, file or planner statistic', async () => {
    const world = await fullProfile(on, 'quinsy');
    const { home, database, sql } = world;
    expect(await decryptedStore(world)).toContain('A quinsy message');
    expect((await everyColumn(world)).split('\n').filter((line) => /quinsy/i.test(line))).toEqual([]);
    if (database) {
      await sql('analyze payloads, packs, memory_drafts, profile_keys');
      const sampled = await sampledColumns(sql);
      expect(sampled).toContain('commitment');
      expect(sampled.filter((name) => ['body', 'document', 'wrapped'].includes(name))).toEqual([]);
    } else {
      const files = readdirSync(home).filter((name) => name.startsWith('store.db'));
      expect(files.filter((name) => readFileSync(join(home, name)).includes('quinsy'))).toEqual([]);
    }
  });

  test("makes a copy of a profile's texts unreadable once the profile is erased", async () => {
    const { owner, reopen, sql } = await setUp({ on });
    const item = await remember(owner, 'Has quinsy');
    const restoreTables = await saveTables(sql, 'payloads', 'memory_revisions', 'memory_commits');
    await restoreTables();
    expect((await owner.memory.item(item)).content).toBe('Has quinsy');
    await owner.lineage.erase('profile', 'ana');
    await restoreTables();
    await expect((await reopen()).owner.memory.item(item)).rejects.toThrow('changed or removed');
  });

  test('lets a process read what another wrote after it erased the profile', async () => {
    const { owner, reopen } = await setUp({ on });
    await remember(owner, 'Before');
    const other = (await reopen()).owner;
    await other.lineage.erase('profile', 'ana');
    expect((await owner.memory.item(await remember(other, 'After'))).content).toBe('After');
  });

  test("erases a client's address and user agent with the profile, and the ledger still verifies", async () => {
    const { owner, as } = await serving({ on });
    await (await as('owner', {}, { 'user-agent': 'Walrus/1.0' }))('POST /v1/sessions', {});
    const metadata = async () => (await owner.ledger.list({ type: 'session.created' })).items[0].caller.metadata;
    expect(await metadata()).toMatchObject({ client: '127.0.0.1', userAgent: 'Walrus/1.0' });
    await owner.lineage.erase('profile', 'ana');
    expect(await metadata()).toMatchObject({ client: '[erased]', userAgent: '[erased]' });
    expect((await owner.ledger.verify()).ok).toBe(true);
  });
});
