import { expect, test } from 'vitest';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';
import { commit, contentsOf, DAY, found, note, setBlock, webSource } from '../support/memory.ts';

describeOnBoth('jobs', (on) => {
  test('compaction removes expired items with a commit, and its dry run changes nothing', async () => {
    const { owner, clock } = await setUp({ on });
    await commit(owner, note('Brief', { tier: 'working' }), note('Lasting'));
    clock.time += DAY;
    const before = await owner.ledger.checkpoint();
    expect(await owner.jobs.run('compact', { dryRun: true })).toMatchObject({
      summary: '1 expired working item to remove',
      commits: [],
    });
    expect(await owner.ledger.checkpoint()).toEqual(before);
    const receipt = await owner.jobs.run('compact');
    expect(await contentsOf(owner)).toEqual(['Lasting']);
    expect(await owner.memory.show(receipt.commits[0])).toMatchObject({ kind: 'job', actor: 'job:compact' });
    expect((await owner.jobs.receipts()).items).toEqual([receipt]);
  });

  test('a summary is made once, inherits the trust of its episodes, and keeps the originals', async () => {
    const { owner, agent, clock } = await setUp({
      on,
      sources: [webSource],
      config: { memory: { review: 'unattended' } },
    });
    await agent.context.build({ summary: 'browse' });
    const episodes = ['The import failed on dates.', 'Fixed the import of dates.', 'Had lunch.', 'The import passed.'];
    await commit(agent, ...episodes.map((content) => note(content, { tier: 'episodic' })));
    expect((await owner.jobs.run('summarise')).commits).toEqual([]);
    clock.time += DAY;
    await owner.jobs.run('summarise');
    const [summary] = (await owner.memory.items({ tier: 'archival' })).items;
    expect(summary.content).toContain('import');
    expect(summary.provenance).toMatchObject({ trust: 'external', derivedFrom: { length: 4 } });
    expect(await found(owner, 'lunch', { tier: 'episodic' })).toEqual(['Had lunch.']);
    expect((await owner.jobs.run('summarise')).commits).toEqual([]);
    await commit(owner, ...summary.provenance.derivedFrom.slice(0, 2).map((item) => ({ op: 'delete', item })));
    await owner.jobs.run('summarise');
    expect(await contentsOf(owner, { tier: 'archival' })).toEqual([]);
  });

  test('decay reports faded items, and retires them only if retireBelow is set', async () => {
    const { owner, clock, reopen } = await setUp({ on });
    await commit(owner, note('Old'), note('Pinned', { pinned: true }));
    clock.time += 200 * DAY;
    expect(await owner.jobs.run('decay')).toMatchObject({ items: { length: 1 }, commits: [] });
    await (await reopen({ config: { memory: { retireBelow: 0.05 } } })).owner.jobs.run('decay');
    expect(await contentsOf(owner)).toEqual(['Pinned']);
  });

  test.each([
    ["update memory_revisions set version = 9 where live = 'archival'", 'replay'],
    ['delete from search_documents', 'index'],
    ['update search_counts set count = 7', 'miscounted'],
    ['delete from ledger_entries where seq = 1', 'Entry 1'],
  ])('the audit notices: %s', async (statement, problem) => {
    const { owner, sql } = await setUp({ on });
    await commit(owner, note('Walrus'));
    expect((await owner.jobs.run('audit')).status).toBe('ran');
    await sql(statement);
    expect(await owner.jobs.run('audit')).toMatchObject({
      status: 'failed',
      problems: expect.arrayContaining([expect.stringContaining(problem)]),
    });
  });

  test('the audit notices a block over its budget', async () => {
    const { owner, reopen } = await setUp({ on });
    await commit(owner, setBlock('mission', 'Ship the importer'));
    const tighter = (await reopen({ config: { memory: { blocks: { mission: { maxTokens: 2 } } } } })).owner;
    expect((await tighter.jobs.run('audit')).problems).toEqual([
      'The block mission holds 3 tokens, over its budget of 2',
    ]);
  });

  test('two instances run each due job once, and a lease blocks the job until it expires', async () => {
    const { owner, reopen, clock, sql } = await setUp({ on });
    const runDue = async () => {
      const both = await Promise.all([owner, (await reopen()).owner].map(({ jobs }) => jobs.runDue()));
      return both
        .flat()
        .map(({ job }) => job)
        .sort();
    };
    await commit(owner, note('Brief', { tier: 'working' }));
    expect(await runDue()).toEqual(['audit']);
    clock.time += DAY;
    expect((await runDue()).filter((job) => job !== 'audit')).toEqual(['compact']);
    clock.time += DAY;
    await runDue();
    const settled = await owner.ledger.checkpoint();
    clock.time += DAY;
    expect([await runDue(), await owner.ledger.checkpoint()]).toEqual([[], settled]);
    await sql("update job_states set holder = 'dead', leased_until = ?", clock.time + 1000);
    expect((await owner.jobs.run('audit')).status).toBe('skipped');
    clock.time += 1000;
    expect((await owner.jobs.run('audit')).status).toBe('ran');
  });

  test('the scheduler serves every profile', async () => {
    const { docket } = await setUp({ on });
    for (const profile of ['ana', 'bo']) await commit(docket.as({ profile, role: 'owner' }), note('x'));
    const stop = new AbortController();
    const audited = [];
    const onReceipt = ({ job }, profile) => job === 'audit' && audited.push(profile) === 2 && stop.abort();
    await docket.scheduleJobs({ signal: stop.signal, onReceipt });
    expect(audited.sort()).toEqual(['ana', 'bo']);
  });
});
