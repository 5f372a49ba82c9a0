import { expect, it } from 'vitest';
import { describeInChromium, openConsole, viewerOf } from '../support/browser.ts';
import { damageTools } from '../support/damage.ts';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';
import { gatewayTo } from '../support/gateway.ts';
import { found, remember } from '../support/memory.ts';
import { describeWithVectors, scriptedEndpoint } from '../support/semantic.ts';
import { converse, user } from '../support/sessions.ts';

const MARK = { markDamaged: true };
const STORAGE_ERROR = { code: 'storage_error' };

/** The guard only rates these commands. Nothing runs. */
const askToDelete = (client, path) =>
  client.guard.authorize({ kind: 'shell', command: `rm -rf ${path}` }).catch(() => {});

/** Stores an intact and a damaged message, item, passage and task, which all mention a kayak. */
async function storeDamagedTexts(owner, damage) {
  for (const summary of ['Intact kayak task', 'Broken kayak task']) await owner.context.build({ summary });
  await damage.task();
  const session = await converse(owner, [user('Intact kayak message'), user('Broken kayak message')], {
    title: 'Boats',
  });
  await damage.message();
  await damage.sessionTitle();
  for (const content of ['The intact kayak is red', 'A broken kayak leaks']) await remember(owner, content);
  await damage.item();
  for (const name of ['Intact', 'Broken'])
    await owner.documents.add({ name: `${name}.md`, content: `${name} kayak passage: a kayak floats.` });
  await damage.passage();
  return session;
}

describeOnBoth('reads with markDamaged', (on) => {
  it('report damaged ledger entries by number, where other reads fail', async () => {
    const { owner, docket, sql } = await setUp({ on });
    const damage = damageTools(sql);
    const session = await converse(owner, [user('Clean up')]);
    const agent = docket.as({ profile: 'ana', role: 'agent', sessionId: session });
    for (const path of ['/', '~']) await askToDelete(agent, path);
    await agent.context.build({ summary: 'Clean up', sessionId: session });
    for (const job of ['decay', 'audit']) await owner.jobs.run(job);
    const [pattern, receipt, decision, packet] = [
      await damage.entry('guard.pattern'),
      await damage.entry('job.run'),
      await damage.entry('guard.decided'),
      await damage.entry('packet.built'),
    ];

    for (const read of [owner.guard.patterns, owner.jobs.receipts, () => owner.history.events(session)])
      await expect(read()).rejects.toMatchObject(STORAGE_ERROR);
    expect(await owner.guard.patterns({ ...MARK, kind: 'refusal' })).toMatchObject({
      items: [{ action: expect.stringContaining('rm -rf /') }],
      damagedEntries: [pattern],
    });
    expect(await owner.jobs.receipts(MARK)).toMatchObject({ items: [{ job: 'decay' }], damagedEntries: [receipt] });
    expect((await owner.history.events(session, MARK)).items).toMatchObject([
      { kind: 'prompt' },
      { kind: 'damaged', what: 'packet', entry: packet },
      { kind: 'decision', outcome: 'refused' },
      { kind: 'damaged', what: 'entry', entry: decision },
      { kind: 'damaged', what: 'entry', entry: pattern },
    ]);
    expect(await owner.context.list({ ...MARK, query: 'tea', contents: true })).toMatchObject({
      items: [],
      damagedEntries: [packet],
    });
  });

  it("list a gateway's message that was damaged before it was indexed, and mark its damaged call", async () => {
    const { owner, post, settle, sql } = await gatewayTo(['Done'], { on });
    await post('/v1/chat/completions', { model: 'm', messages: [user('Paint the kayak')] });
    await settle();
    await damageTools(sql).message();
    await damageTools(sql).callOutcome();

    await expect(owner.sessions.search('kayak')).rejects.toMatchObject(STORAGE_ERROR);
    for (const query of ['kayak', 'kayak damaged'])
      expect((await owner.sessions.search(query, MARK)).map(({ excerpt }) => excerpt).sort()).toEqual([
        'Paint the kayak',
        '[damaged]',
      ]);
    const { items } = await owner.history.events('last', MARK);
    expect(items.flatMap(({ what }) => what ?? []).sort()).toEqual(['call', 'message']);
  });
});

describeWithVectors('a semantic search with markDamaged', (on) => {
  it('marks a damaged text, and does not embed it', async () => {
    const { retrieval, sent } = await scriptedEndpoint();
    const { owner, sql } = await setUp({ on, config: { retrieval } });
    await storeDamagedTexts(owner, damageTools(sql));

    for (const source of [owner.memory, owner.documents, owner.sessions])
      await expect(source.search('kayak')).rejects.toMatchObject(STORAGE_ERROR);
    expect(await found(owner, 'kayak', MARK)).toEqual(['The intact kayak is red', '[damaged]']);
    expect((await owner.documents.search('kayak', MARK)).map(({ text }) => text)).toEqual([
      'Intact kayak passage: a kayak floats.',
      '[damaged]',
    ]);
    expect(sent().join()).not.toContain('damaged');
  });
});

describeInChromium('a damaged store', () => {
  it('leaves every list, search and timeline readable, and each says what is damaged', async () => {
    const { page, owner, docket, sql } = await openConsole();
    const damage = damageTools(sql);
    const session = await storeDamagedTexts(owner, damage);
    const agent = docket.as({ profile: 'ana', role: 'agent', sessionId: session });
    for (const path of ['/', '~']) await askToDelete(agent, path);
    for (const job of ['decay', 'audit']) await owner.jobs.run(job);
    for (const content of ['First rule', 'Second rule']) await owner.documents.add({ name: 'rules.md', content });
    const rules = await owner.documents.get('rules.md');
    const [pattern, receipt, decision, version] = [
      await damage.entry('guard.pattern'),
      await damage.entry('job.run'),
      await damage.entry('guard.decided'),
      await damage.entry('document.added'),
    ];
    await page.reload();
    const view = viewerOf(page);
    const marked = [/^\[damaged\]$/, 'Text marked [damaged] was changed in the store'];

    await view('/activity/patterns', 'rm -rf /', `ledger entry ${pattern} was changed`);
    await view('/activity/jobs', 'last run', `ledger entry ${receipt} was changed`, 'its last receipt is damaged');
    await view('/activity/ledger', 'packet.built', ...marked);
    await view(`/sessions/${session}`, 'Intact kayak message', `(entry ${decision}) was changed`, ...marked);
    await view(
      `/sessions/${session}/timeline`,
      'rm -rf /',
      `(entry ${decision}) was changed`,
      'This message was changed',
    );
    await view(`/documents/${rules.id}`, 'Second rule', 'Version 1', `ledger entry ${version} was changed`);
    await view('/packets', 'Intact kayak task', ...marked);
    await view('/packets?query=kayak', 'Intact kayak task', /ledger entry \d+ was changed/);
    await view('/sessions?q=kayak', 'Intact kayak message', ...marked);
    await view('/memory/items?q=kayak', 'The intact kayak is red', ...marked);
    await view('/documents?q=kayak', 'Intact kayak passage', ...marked);

    await damage.entry('packet.built');
    await page.goto('/');
    await view('/', 'This leaves out 1 damaged packet');
  });
});
