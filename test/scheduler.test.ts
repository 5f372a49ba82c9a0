import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DAY, HOUR, MINUTE } from '../src/base/index.ts';
import { closeCore, openCore } from '../src/core.ts';
import { Scheduler } from '../src/jobs/scheduler.ts';
import { describeOnBoth } from './support/databases.ts';
import { setUp } from './support/docket.ts';
import { loopback } from './support/loopback.ts';
import { commit, contentsOf, note } from './support/memory.ts';
import { folderWith } from './support/scratch.ts';
import { converse, user } from './support/sessions.ts';

/** Creates a scheduler. `after` advances the clock, runs a round, and returns that round's receipts. */
async function schedulerOver({ home, database, clock }, config = {}) {
  const core = await openCore({ home, database, clock, config });
  onTestFinished(() => closeCore(core));
  const reported = [];
  const scheduler = new Scheduler(core, {
    signal: new AbortController().signal,
    onReceipt: ({ job, status }, profile) => reported.push(`${profile} ${job} ${status}`),
    onError: (error) => reported.push(error.message),
  });
  const after = async (time) => {
    clock.time += time;
    await scheduler.runRound();
    return reported.splice(0).sort();
  };
  return { core, after };
}

describeOnBoth('the scheduler', (on) => {
  test('writes nothing for idle profiles, and reads only the one that changed', async () => {
    const parts = await setUp({ on });
    const webhook = { url: (await loopback((_, response) => response.end())).url, secret: 'A'.repeat(32) };
    const config = { webhook, retention: { sessionDays: 90, packetDays: 90 }, memory: { retireBelow: 0.01 } };
    const [ana, bo, cy] = ['ana', 'bo', 'cy'].map((profile) => parts.docket.as({ profile, role: 'owner' }));
    for (const client of [ana, bo, cy]) await commit(client, note('Likes tea'));
    const { core, after } = await schedulerOver(parts, config);
    expect(await after(0)).toHaveLength(6);
    const writes = vi.spyOn(core.ledger.store, 'write');
    for (let day = 0; day < 8; day++) expect(await after(DAY)).toEqual([]);
    expect(writes).not.toHaveBeenCalled();

    // These rounds finish the audit's pass over the three profiles.
    for (let round = 0; round < 3; round++) await after(MINUTE);
    const reads = vi.spyOn(core.ledger, 'read');
    await commit(bo, note('Likes coffee'));
    expect(await after(MINUTE)).toEqual(['bo audit ran', 'bo checkpoint ran']);
    expect(new Set(reads.mock.calls.map(([profile]) => profile))).toEqual(new Set(['bo']));
  });

  test('visits a profile when the passing of time gives it work, even after a restart', async () => {
    const parts = await setUp({ on });
    const { owner } = parts;
    const config = { retention: { sessionDays: 10, packetDays: 20 }, memory: { retireBelow: 0.5 } };
    const episodes = ['Fixed the import.', 'Had lunch.', 'Shipped it.'].map((text) => note(text, { tier: 'episodic' }));
    await commit(owner, note('Brief', { tier: 'working' }), note('Fades'), ...episodes);
    await owner.context.build({ summary: 'Anything' });
    await converse(owner, [user('Hello')]);
    await (await schedulerOver(parts, config)).after(0);
    const { after } = await schedulerOver(parts, config);
    const work = [];
    for (let day = 1; day <= 33; day++)
      for (const line of await after(DAY)) if (!line.includes('audit ran')) work.push(`${day} ${line}`);
    expect(work).toEqual([
      '1 ana compact ran',
      '1 ana summarise ran',
      '10 ana retention ran',
      '20 ana retention ran',
      '31 ana decay ran',
      '32 ana decay ran',
    ]);
    expect(await contentsOf(owner, { tier: 'archival' })).toEqual([]);
  });

  test('plans idle profiles again when the settings change', async () => {
    const parts = await setUp({ on });
    await converse(parts.owner, [user('Hello')]);
    await (await schedulerOver(parts)).after(5 * DAY);
    const { after } = await schedulerOver(parts, { retention: { sessionDays: 1 } });
    expect(await after(0)).toEqual(['ana retention ran']);
  });

  test('still finds tampering in an idle profile', async () => {
    const parts = await setUp({ on });
    await commit(parts.owner, note('Likes tea'));
    const { after } = await schedulerOver(parts);
    await after(0);
    await after(MINUTE);
    await parts.sql('delete from search_documents');
    expect(await after(6 * HOUR)).toEqual(['ana audit failed']);
    parts.clock.time += 6 * HOUR;
    expect(await parts.owner.jobs.runDue()).toMatchObject([{ job: 'audit', status: 'failed' }]);
  });

  test('stores a receipt for a synced folder only when a file has changed', async () => {
    const parts = await setUp({ on });
    const path = folderWith({ 'refunds.md': 'Within 30 days.' });
    await parts.owner.documents.sync({ path });
    const { after } = await schedulerOver(parts);
    expect([await after(0), await after(HOUR)]).toEqual([['ana audit ran'], []]);
    writeFileSync(join(path, 'refunds.md'), 'Within 14 days.');
    expect(await after(HOUR)).toEqual(['ana documents ran']);
  });
});
