import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { expect, it, onTestFinished, vi } from 'vitest';
import { setUp } from './support/docket.ts';
import { remember } from './support/memory.ts';

async function lockedStore() {
  const { owner, home } = await setUp();
  await remember(owner, 'The team drinks tea');
  const holder = new Sqlite(join(home, 'store.db'));
  onTestFinished(() => holder.close());
  holder.exec('begin immediate');
  return { owner, unlock: () => holder.exec('rollback') };
}

it('a write waits for a lock that another connection holds', async () => {
  const { owner, unlock } = await lockedStore();
  const write = remember(owner, 'Tea is at four');
  expect(await Promise.race([write, sleep(100, 'waiting')])).toBe('waiting');
  unlock();
  await write;
  expect(await owner.memory.search('tea')).toHaveLength(2);
});

it('a lock that is never released is reported with a hint, and the store works afterwards', async () => {
  const { owner, unlock } = await lockedStore();
  let now = performance.now();
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 20_000));
  await expect(remember(owner, 'Tea is at four').finally(() => clock.mockRestore())).rejects.toMatchObject({
    message: expect.stringContaining('locked'),
    hint: expect.stringContaining('Another process'),
  });
  unlock();
  expect(await owner.memory.search('tea')).toHaveLength(1);
  expect((await owner.ledger.verify()).ok).toBe(true);
});
