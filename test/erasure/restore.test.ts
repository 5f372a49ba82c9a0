import { expect, onTestFinished, test } from 'vitest';
import { closeCore, openCore } from '../../src/core.ts';
import { backUpStore, copyStore } from '../../src/maintenance/index.ts';
import { describeOnBoth } from '../support/databases.ts';
import { cliIn, setUp } from '../support/docket.ts';
import { exportedText } from '../support/erasure.ts';
import { commit, contentsOf, DAY, note, remember, setBlock } from '../support/memory.ts';
import { scriptedModel } from '../support/model.ts';
import { folderWith, scratch } from '../support/scratch.ts';
import { converse, user } from '../support/sessions.ts';

async function coreAt(options) {
  const core = await openCore(options);
  onTestFinished(() => closeCore(core));
  return core;
}

const backUp = async (home) => backUpStore((await coreAt({ home })).ledger.store, home, scratch());

/** Opens a backup, which is first copied into PostgreSQL if the suite runs there. */
async function restore(on, home) {
  const restored = await setUp({ on, home });
  const { database } = restored;
  if (database) await copyStore((await coreAt({ home })).ledger.store, (await coreAt({ home, database })).ledger.store);
  return restored;
}

describeOnBoth('the record of erasures', (on) => {
  test('repeats every kind of erasure on a restored backup, once, and erases nothing else', async () => {
    const model = await scriptedModel(['Fine']);
    const { owner, home, clock } = await setUp({ config: { ...model.config, retention: { sessionDays: 30 } } });
    await converse(owner, [user('gone-retention')]);
    clock.time += 31 * DAY;
    const chat = await converse(owner, [user('kept-message'), user('gone-message'), user('I like gone-forgotten')]);
    const session = await converse(owner, [user('gone-session')]);
    await owner.sessions.create({ title: 'A title with gone-forgotten' });
    await owner.memory.stage((await owner.memory.begin()).id, [note('A draft with gone-forgotten')]);
    const item = await remember(owner, 'gone-item');
    await commit(owner, setBlock('mission', 'gone-block'), note('kept-item'));
    const document = await owner.documents.add({ name: 'a.md', content: 'gone-document' });
    const packet = await owner.context.build({ summary: 'gone-packet', memory: false, recall: false });
    const { runId } = await owner.runner.ask('gone-run');
    const backup = await backUp(home);

    await owner.sessions.append(chat, [user('gone-later-and-resent')]);
    await owner.jobs.run('retention');
    await owner.memory.forget({ about: 'forgotten' });
    const erased = { session, item, block: 'mission', document: document.id, packet: packet.id, run: runId };
    for (const [kind, id] of [...Object.entries(erased), ['message', `${chat}:2`], ['message', `${chat}:4`]])
      await owner.lineage.erase(kind, id);
    const record = await owner.lineage.erasures();
    expect(JSON.stringify(record)).not.toMatch(/gone|forgotten/);

    const restored = (await restore(on, backup)).owner;
    // This message gets the number that an erased one had in the store that was lost.
    await restored.sessions.append(chat, [user('kept-after-restore')]);
    expect((await restored.lineage.applyErasures(record, { dryRun: true })).sessions).toBe(2);
    expect(new Set((await exportedText(restored)).match(/gone-\w+/g)).size).toBe(9);
    await restored.lineage.applyErasures(record);
    expect((await restored.ledger.list({ type: 'texts.erased' })).items).toMatchObject([{ subject: 'record' }]);

    // This message was never in the backup, so only the record's marks can keep it out.
    await restored.sessions.import(JSON.stringify([user('gone-later-and-resent')]));
    await commit(restored, setBlock('mission', 'kept-block'));
    const before = await restored.ledger.latest();
    await restored.lineage.applyErasures(record);
    expect(await restored.ledger.latest()).toEqual(before);
    expect([...new Set((await exportedText(restored)).match(/(gone|kept)-\w+/g))].sort()).toEqual(
      ['after', 'block', 'item', 'message'].map((name) => `kept-${name}`),
    );
    expect((await restored.jobs.run('audit')).problems).toEqual([]);
  });

  test('erases a profile only in a backup from before its erasure', async () => {
    const { owner, home } = await setUp();
    await remember(owner, 'Before');
    const earlier = await backUp(home);
    await owner.lineage.erase('profile', 'ana');
    await remember(owner, 'After');
    const [later, record] = [await backUp(home), await owner.lineage.erasures()];

    const first = (await restore(on, earlier)).owner;
    expect(await first.lineage.applyErasures(record)).toMatchObject({ profileErased: true });
    await remember(first, 'Anew');
    const [second, namesake] = [(await restore(on, later)).owner, (await setUp({ on })).owner];
    await remember(namesake, 'Another Ana');
    for (const one of [record, await first.lineage.erasures()])
      for (const client of [first, second, namesake]) await client.lineage.applyErasures(one);
    expect(await Promise.all([first, second, namesake].map((client) => contentsOf(client)))).toEqual([
      ['Anew'],
      ['After'],
      ['Another Ana'],
    ]);
  });
});

test('the commands record, apply and export for all profiles, and continue past a profile under a legal hold', async () => {
  const { docket, home } = await setUp();
  const as = (profile, from = docket) => from.as({ profile, role: 'owner' });
  for (const profile of ['ana', 'bo']) await remember(as(profile), `About ${profile}`);
  const hold = await as('ana').holds.place({ reason: 'Case 1' });
  const backup = await backUp(home);
  await as('ana').holds.lift(hold.id);
  for (const profile of ['ana', 'bo']) await as(profile).lineage.erase('profile', profile);
  const { stdout: input } = await cliIn(scratch(), home)(['erasures', 'export']);

  const cli = cliIn(folderWith({}), backup);
  const applied = await cli(['erasures', 'apply', '-', '--yes'], { input });
  expect(applied).toMatchObject({ code: 3, stdout: expect.stringMatching(/legal hold.*bo\n {2}The whole profile/s) });
  expect((await cli.json(['export', '--profile', 'bo', 'out'])).counts.items).toBe(0);
  expect(await contentsOf(as('ana', (await setUp({ home: backup })).docket))).toEqual(['About ana']);
});
