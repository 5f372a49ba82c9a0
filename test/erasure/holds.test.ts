import { expect, test } from 'vitest';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';
import { contentsOf, DAY, failure, remember } from '../support/memory.ts';
import { serving } from '../support/server.ts';
import { converse, user } from '../support/sessions.ts';

describeOnBoth('a legal hold', (on) => {
  test('stops erasure, forgetting and retention until the last one is lifted', async () => {
    const { owner, clock } = await setUp({ on, config: { retention: { sessionDays: 1 } } });
    await expect(owner.holds.place({ reason: 'Typo' })).rejects.toMatchObject(failure('not_found'));
    const session = await converse(owner, [user('I take lithium')]);
    const holds = [await owner.holds.place({ reason: 'Case 1' }), await owner.holds.place({ reason: 'Case 2' })];
    expect(await owner.holds.list()).toEqual(holds.toReversed());
    clock.time += 2 * DAY;
    for (const { id } of holds) {
      for (const attempt of [
        () => owner.lineage.erase('session', session),
        () => owner.lineage.erase('session', session, { dryRun: true }),
        () => owner.lineage.erase('profile', 'ana'),
        () => owner.memory.forget({ about: 'lithium' }),
      ])
        await expect(attempt()).rejects.toMatchObject(failure('forbidden', 'legal hold'));
      expect(await owner.jobs.run('retention')).toMatchObject({
        status: 'skipped',
        summary: expect.stringContaining('legal hold'),
      });
      expect((await owner.sessions.messages(session)).items[0].content).toBe('I take lithium');
      await owner.holds.lift(id.slice(0, 8));
    }
    await owner.jobs.run('retention');
    expect((await owner.sessions.list()).items).toEqual([]);
    expect((await owner.ledger.verify()).ok).toBe(true);
  });

  test("protects an inheriting profile's packets from the parent's erasure until it is lifted", async () => {
    const { owner, docket } = await setUp({ on, config: { memory: { inherit: { ana: 'team' } } } });
    const team = docket.as({ profile: 'team', role: 'owner' });
    const item = await remember(team, 'The walrus contract is void');
    const packet = await owner.context.build({ summary: 'walrus' });
    const hold = await owner.holds.place({ reason: 'Case 1' });
    expect(await team.lineage.erase('item', item)).toMatchObject({ items: [item], packets: 0, held: 1 });
    expect(await contentsOf(team)).toEqual([]);
    expect((await owner.context.get(packet.id)).text).toContain('contract is void');
    await owner.holds.lift(hold.id);
    await expect(owner.context.get(packet.id)).rejects.toMatchObject(failure('erased'));
    expect((await owner.ledger.verify()).ok).toBe(true);
  });
});

test('a hold is lifted only by the operator or by the key that placed it', async () => {
  const { owner, as } = await serving();
  const [first, second] = [await as('owner'), await as('owner')];
  const place = async () => (await first('POST /v1/holds', { reason: 'Case 1' })).body.id;
  const [own, other, operators] = [await place(), await place(), (await owner.holds.place({ reason: 'Case 2' })).id];
  const lift = async (client, id) => (await client(`DELETE /v1/holds/${id}`)).status;
  expect([await lift(second, own), await lift(first, operators), await lift(first, own)]).toEqual([403, 403, 200]);
  expect((await owner.holds.lift(other)).liftedAt).not.toBeNull();
});
