import { expect, onTestFinished, test, vi } from 'vitest';
import { callerFactory } from '../../src/base/index.ts';
import { closeCore, openCore } from '../../src/core.ts';
import { scheduleJobs } from '../../src/jobs/index.ts';
import { lineageApi } from '../../src/lineage/index.ts';
import { cliIn, setUp } from '../support/docket.ts';
import { found, HOUR, remember } from '../support/memory.ts';
import { folderWith } from '../support/scratch.ts';
import { converse, user } from '../support/sessions.ts';

const PROFILES = ['ana', 'bo', 'cy'];

async function withOldSessions() {
  const parts = await setUp({ home: folderWith({ 'config.yaml': 'retention: { sessionDays: 1 }' }) });
  const { docket, home, clock, sql } = parts;
  clock.time = Date.parse('2020-01-01T00:00:00Z');
  for (const profile of PROFILES) await converse(docket.as({ profile, role: 'owner' }), [user('An old message')]);
  const core = await openCore({ home, clock });
  onTestFinished(() => closeCore(core));
  const owed = () => sql("select key from store_meta where key in ('unpurged', 'unscrubbed')");
  return { ...parts, core, owed, scrubs: vi.spyOn(core.ledger.store.dialect, 'scrub') };
}

/** Runs one round of the scheduler. It is stopped when it flushes the outbox, which is the last step of a round. */
async function runOneRound(core) {
  const stop = new AbortController();
  vi.spyOn(core.outbox, 'flush').mockImplementation(async () => stop.abort());
  await scheduleJobs(core, { signal: stop.signal, onError: (error) => expect.unreachable(error.message) });
}

test('the scheduler scrubs once for all profiles, whenever each of them last ran', async () => {
  const { core, docket, clock, scrubs, owed, sql } = await withOldSessions();
  for (const profile of PROFILES) {
    clock.time += HOUR;
    await docket.as({ profile, role: 'owner' }).jobs.run('retention');
  }
  clock.time = Date.parse('2020-01-02T00:00:00Z');
  await runOneRound(core);
  expect(await sql('select id from sessions where erased_seq is null')).toEqual([]);
  expect([scrubs.mock.calls.length, await owed()]).toEqual([1, []]);
  await runOneRound(core);
  expect(scrubs).toHaveBeenCalledTimes(1);
});

test('a missed scrub runs later, and searches are correct in the meantime', async () => {
  const { core, docket, owed } = await withOldSessions();
  const caller = callerFactory({ profile: 'cy', role: 'owner' });
  await lineageApi(core.runAs(caller, { ...core, deferScrub() {} })).erase('profile', 'cy');
  expect(await owed()).toHaveLength(1);
  const cy = docket.as({ profile: 'cy', role: 'owner' });
  await remember(cy, 'A new fact');
  expect([await found(cy, 'fact'), await cy.sessions.search('old message')]).toEqual([['A new fact'], []]);
  await runOneRound(core);
  expect([await owed(), await found(cy, 'fact')]).toEqual([[], ['A new fact']]);
});

test('docket jobs run --all-profiles runs retention for each profile', async () => {
  const { home, owed } = await withOldSessions();
  const receipts = await cliIn(home, home).json(['jobs', 'run', 'retention', '--all-profiles']);
  expect(receipts).toMatchObject(
    PROFILES.map((profile) => ({ profile, summary: expect.stringMatching(/^1 session/) })),
  );
  expect(await owed()).toEqual([]);
});
