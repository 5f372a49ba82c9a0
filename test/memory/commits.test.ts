import { expect, test } from 'vitest';
import { describeOnBoth } from '../support/databases.ts';
import { LIBRARY, runNode, setUp } from '../support/docket.ts';
import { commit, contentsOf, DAY, failure, found, note, remember, setBlock } from '../support/memory.ts';

describeOnBoth('commits', (on) => {
  test('have a parent, a diff and a token change', async () => {
    const { owner } = await setUp({ on });
    const first = await commit(owner, setBlock('mission', 'Ship the importer'));
    const second = await commit(owner, setBlock('mission', 'Ship the importer\nThen rest', { expectVersion: 1 }));
    expect(second).toMatchObject({ status: 'committed', parentId: first.id, trust: 'owner' });
    expect(second.receipt).toMatchObject({
      tokens: 3,
      changes: [{ diff: '@@ -1,1 +1,2 @@\n Ship the importer\n+Then rest' }],
    });
    expect(await owner.memory.block('mission')).toMatchObject({ version: 2, tokens: 6, budget: 300 });
    expect(await owner.memory.show(second.id.slice(0, 6))).toEqual(second);
  });

  test.each([
    [setBlock('mission', 'x', { expectVersion: 0 }), failure('conflict', 'is at version 1')],
    [setBlock('mission', 'x', { selector: 'pears' }), failure('invalid_input', 'matches 0 places')],
    [setBlock('mission', 'x', { selector: 'apples' }), failure('invalid_input', 'matches 2 places')],
    [setBlock('mission', 'word '.repeat(400)), failure('over_budget', '401 tokens, and its budget is 300')],
    [setBlock('nowhere', 'x'), failure('not_found', 'no block')],
    [{ op: 'delete', item: 'abcdef' }, failure('not_found', 'no item')],
    [note('x'.repeat(2 ** 20 + 1)), failure('limit_exceeded', '1 MiB')],
    [note('x', { colour: 'red' }), failure('invalid_input', 'colour')],
  ])('apply all of their edits or none (%#)', async (edit, error) => {
    const { owner } = await setUp({ on });
    await commit(owner, setBlock('mission', 'Red apples\nGreen apples'));
    await expect(commit(owner, note('Kept out'), edit)).rejects.toMatchObject(error);
    expect(await contentsOf(owner)).toEqual([]);
    expect((await owner.ledger.list()).items).toHaveLength(1);
  });

  test('accept at most 10,000 edits', async () => {
    const { owner } = await setUp({ on });
    const edits = Array.from({ length: 10_001 }, (_, at) => note(`Fact ${at}`));
    await expect(owner.memory.commit({ edits })).rejects.toMatchObject(failure('limit_exceeded', '10,000'));
    expect((await owner.memory.commit({ edits: edits.slice(1) })).changes).toBe(10_000);
  });

  test('edit a block by selector, and one field of an item', async () => {
    const { owner } = await setUp({ on });
    await commit(owner, setBlock('human', 'Lives in Porto\nLikes tea\nHas a cat'));
    await commit(
      owner,
      setBlock('human', '$& Lisbon', { selector: 'Porto' }),
      { op: 'delete', block: 'human', selector: 'Likes tea' },
      { op: 'insert', block: 'human', selector: 'Lives', content: 'Cycles' },
    );
    expect((await owner.memory.block('human')).content).toBe('Lives in $& Lisbon\nCycles\nHas a cat');

    const fields = {
      title: 'Tools',
      tags: ['build'],
      key: 'pm',
      confidence: 0.7,
      namespace: 'task:1',
      tier: 'episodic',
    };
    const item = await remember(owner, 'Uses pnpm', fields);
    await commit(owner, { op: 'replace', item, pinned: true });
    expect(await owner.memory.item(item)).toMatchObject({ ...fields, content: 'Uses pnpm', pinned: true, version: 2 });
  });

  test('an insert supersedes the item with the same key, even with an earlier value, and a duplicate adds nothing', async () => {
    const { owner } = await setUp({ on });
    const porto = await remember(owner, 'Lives in Porto', { key: 'home' });
    const lisbon = await remember(owner, 'Lives in Lisbon', { key: 'home' });
    expect(await found(owner, 'lives')).toEqual(['Lives in Lisbon']);
    expect((await owner.memory.blame(porto)).history).toMatchObject([
      { value: { content: 'Lives in Porto' } },
      { supersededBy: lisbon },
    ]);
    expect(await commit(owner, note('  lives  in LISBON!'))).toMatchObject({
      status: 'unchanged',
      receipt: { skipped: [{ reason: 'repeat', item: lisbon }] },
    });
    await remember(owner, 'Lives in Porto', { key: 'home' });
    expect(await contentsOf(owner)).toEqual(['Lives in Porto']);
  });

  test('text written back from a packet adds nothing, even after its item is deleted', async () => {
    const { owner, agent } = await setUp({ on, config: { memory: { review: 'unattended' } } });
    const item = await remember(owner, 'Deploys go out on Tuesdays');
    const { text } = await agent.context.build({ summary: 'When are deploys?' });
    await commit(owner, { op: 'delete', item });
    for (const content of [text, text.split('# Task')[0], 'deploys go out on tuesdays.']) {
      expect((await commit(agent, note(content))).receipt.skipped).toMatchObject([{ reason: 'from_packet' }]);
    }
    expect(await contentsOf(owner)).toEqual([]);
  });

  test('staged edits survive a restart, and are invisible until finished', async () => {
    const { owner, agent, docket, reopen } = await setUp({ on });
    const { id } = await owner.memory.begin({ message: 'Plan' });
    await owner.memory.stage(id, [note('One'), setBlock('mission', 'Two')]);
    await expect(agent.memory.finish(id)).rejects.toMatchObject(failure('forbidden'));
    await docket.close();
    const again = (await reopen()).owner;
    await again.memory.stage(id, [setBlock('mission', 'Three', { selector: 'Two' })]);
    expect(await contentsOf(again)).toEqual([]);
    expect(await again.memory.finish(id)).toMatchObject({ id, status: 'committed', message: 'Plan', changes: 2 });
    expect((await again.memory.block('mission')).content).toBe('Three');
    expect(await again.memory.drafts()).toEqual([]);
  });

  test('a draft cannot overwrite what was committed meanwhile, and can be cancelled', async () => {
    const { owner } = await setUp({ on });
    const { id } = await owner.memory.begin();
    await owner.memory.stage(id, [setBlock('mission', 'Staged')]);
    await commit(owner, setBlock('mission', 'Meanwhile'));
    await expect(owner.memory.finish(id)).rejects.toMatchObject(failure('conflict'));
    await owner.memory.cancel(id);
    await expect(owner.memory.finish(id)).rejects.toMatchObject(failure('not_found'));
  });

  test('a draft cannot supersede a fact that is newer than it', async () => {
    const { owner } = await setUp({ on });
    const { id } = await owner.memory.begin();
    await owner.memory.stage(id, [note('Port 2', { key: 'port' })]);
    await remember(owner, 'Port 3', { key: 'port' });
    await expect(owner.memory.finish(id)).rejects.toMatchObject(failure('conflict', '"port"'));
  });

  test('a rollback keeps later commits, and names a commit that conflicts with it', async () => {
    const { owner } = await setUp({ on });
    await remember(owner, 'Lives in Porto', { key: 'home' });
    const moved = await commit(owner, note('Lives in Lisbon', { key: 'home' }), setBlock('mission', 'Unpack'));
    await remember(owner, 'Has a cat');
    const later = await commit(owner, setBlock('mission', 'Paint'));
    await expect(owner.memory.rollback(moved.id)).rejects.toMatchObject(failure('conflict', later.id));
    await owner.memory.rollback(later.id);
    await owner.memory.rollback(moved.id, { dryRun: true });
    expect(await contentsOf(owner)).toContain('Lives in Lisbon');
    expect(await owner.memory.rollback(moved.id)).toMatchObject({ kind: 'rollback', revertsId: moved.id });
    expect(await contentsOf(owner)).toEqual(['Has a cat', 'Lives in Porto']);
    expect((await owner.memory.block('mission')).content).toBe('');
  });

  test('earlier states can be read, blamed and restored', async () => {
    const { owner, clock } = await setUp({ on });
    const first = await commit(owner, setBlock('human', 'Likes tea'), note('Old'));
    clock.time += 2 * DAY;
    const second = await commit(owner, { op: 'insert', block: 'human', content: 'Has a cat' }, note('New'));
    for (const asOf of [first.id, '2 Jan 2030', new Date('2030-01-02')]) {
      expect((await owner.memory.block('human', { asOf })).content).toBe('Likes tea');
      expect(await contentsOf(owner, { asOf })).toEqual(['Old']);
    }
    expect((await owner.memory.blame('human')).lines.map(({ commitId }) => commitId)).toEqual([first.id, second.id]);
    const restored = await owner.memory.restore({ to: first.id });
    expect(await contentsOf(owner)).toEqual(['Old']);
    expect((await owner.memory.log({ target: 'human' })).items.map(({ id }) => id)).toEqual([
      restored.id,
      second.id,
      first.id,
    ]);
  });

  test('eight concurrent processes lose no write', async () => {
    const { owner, home, database } = await setUp({ on });
    const script = `
      const { openDocket } = await import(${JSON.stringify(LIBRARY)});
      const docket = await openDocket(${JSON.stringify({ home, database })});
      const { memory } = docket.as({ profile: 'ana', role: 'owner' });
      for (let done = 0; done < 10; ) {
        const { content, version } = await memory.block('mission');
        const edits = [
          { op: 'replace', block: 'mission', content: String(Number(content) + 1), expectVersion: version },
          { op: 'insert', content: 'Note ' + process.argv[1] + ' ' + done },
        ];
        await memory.commit({ edits }).then(() => done++, (error) => { if (error.code !== 'conflict') throw error; });
      }
      await docket.close();`;
    const runs = Array.from({ length: 8 }, (_, at) => runNode(['--input-type=module', '-e', script, String(at)]));
    expect(await Promise.all(runs)).toEqual(Array(8).fill({ code: 0, stdout: '', stderr: '' }));
    expect((await owner.memory.block('mission')).content).toBe('80');
    expect(await contentsOf(owner)).toHaveLength(80);
    expect(await owner.jobs.run('audit')).toMatchObject({ status: 'ran' });
  });
});
