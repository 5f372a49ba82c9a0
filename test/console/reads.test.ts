// These tests cover the API reads behind the console's views, in the cases that need no browser.
import { expect, it } from 'vitest';
import { allPages } from '../../src/base/index.ts';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';
import { gatewayTo } from '../support/gateway.ts';
import { commit, note } from '../support/memory.ts';
import { scriptedModel } from '../support/model.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { assistant, converse, user } from '../support/sessions.ts';

describeOnBoth("the console's reads", (on) => {
  it('show a commit as applied again once its rollback is rolled back', async () => {
    const { owner } = await setUp({ on });
    const { id } = await commit(owner, note('Tea at five'));
    const rollback = await owner.memory.rollback(id);
    expect((await owner.memory.show(id)).rolledBackBy).toBe(rollback.id);
    const again = await owner.memory.rollback(rollback.id);
    expect((await owner.memory.log()).items.map(({ rolledBackBy }) => rolledBackBy)).toEqual([
      undefined,
      again.id,
      undefined,
    ]);
  });

  it('page through a search of packets, and through the events of a session', async () => {
    const { owner, agent, clock } = await setUp({ on });
    for (const summary of ['Brew tea', 'Boil water', 'Pour TEA', '茶を淹れる tea'])
      await owner.context.build({ summary });
    const found = await allPages((cursor) => owner.context.list({ query: 'tea', limit: 2, cursor }));
    expect(found.map(({ summary }) => summary)).toEqual(['茶を淹れる tea', 'Pour TEA', 'Brew tea']);

    const write = (id, path) =>
      assistant('', {
        toolCalls: [{ id, name: 'Write', arguments: JSON.stringify({ file_path: path, content: 'x' }) }],
      });
    const result = (toolCallId, content) => ({ role: 'tool', toolCallId, content });
    const id = await converse(owner, [
      user('Write two files'),
      write('a', 'a.txt'),
      result('a', 'Done'),
      write('b', 'b.txt'),
    ]);
    await owner.sessions.append(id, [result('b', 'Docket denied this call, and it did not run.')]);
    clock.time += 1000;
    await owner.sessions.append(id, [
      user('This session is being continued from a previous conversation. In short:'),
      user('Go on'),
    ]);
    for (const limit of [2, 50])
      expect(await allPages((cursor) => owner.history.events(id, { limit, cursor }))).toMatchObject([
        { kind: 'prompt', message: 1 },
        { kind: 'files', message: 2, changed: ['a.txt'] },
        { kind: 'compaction', message: 6 },
        { kind: 'prompt', message: 7 },
      ]);
    expect((await agent.history.events(id)).items).toEqual([]);
  });

  it('tell an agent that a reply failed or was cut off, without the details', async () => {
    const { config } = await scriptedModel([
      { status: 400, text: 'Not now' },
      { text: 'Green', finish: 'length' },
    ]);
    const { owner, agent } = await setUp({ on, config });
    const { id: sessionId } = await agent.sessions.create();
    await expect(agent.runner.chat('Which tea?', { sessionId })).rejects.toThrow('Not now');
    await agent.runner.chat('Which tea?', { sessionId });
    expect(JSON.stringify(await owner.history.events(sessionId))).toContain('Not now');
    expect((await agent.history.events(sessionId)).items).toMatchObject([
      { kind: 'unfinished', why: 'failed', problem: null, text: '' },
      { kind: 'unfinished', why: 'truncated' },
    ]);
  });

  it('find packets by a message, an item or a file that they hold, but not localOnly ones for an agent', async () => {
    const { owner, agent } = await setUp({ on });
    const project = writeFiles(scratch(), { 'src/kettle.ts': 'export const degrees = 80;\n' });
    const build = async (task) => (await owner.context.build({ summary: 'Make tea', ...task })).id;
    const withFile = await build({ project, files: ['src/kettle.ts'] });
    const withMessage = await build({ sessionId: await converse(owner, [user('Use the Samovar')]) });
    await commit(owner, note('Make tea with oolong'));
    const withItem = await build();
    await owner.documents.add({
      name: 'own.md',
      content: '# Spices\n\nOur spices are saffron and mace.',
      localOnly: true,
    });
    const withLocalOnly = await build({ summary: 'Which spices?', local: true });
    const search = async (client, query, contents = true) =>
      (await allPages((cursor) => client.context.list({ query, contents, limit: 1, cursor }))).map(({ id }) => id);

    expect(await search(owner, 'src/kettle.ts')).toEqual([withFile]);
    expect(await search(owner, 'samovar use')).toEqual([withMessage]);
    expect(await search(owner, 'oolong')).toEqual([withItem]);
    expect(await search(owner, 'oolong', false)).toEqual([]);
    expect([await search(owner, 'saffron'), await search(agent, 'saffron')]).toEqual([[withLocalOnly], []]);
  });

  it('list the passages that later versions or a removal took out of a document, but not for an agent', async () => {
    const { owner, agent } = await setUp({ on });
    for (const days of [7, 14, 30])
      await owner.documents.add({ name: 'shop.md', content: `# Refunds\n\n${days} days.\n\n# Packing\n\nIn tins.` });
    const earlier = async (client) =>
      (await allPages((cursor) => client.documents.passages('shop.md', { earlier: true, limit: 1, cursor }))).map(
        ({ text }) => text,
      );

    expect(await earlier(owner)).toEqual(['7 days.', '14 days.']);
    await expect(earlier(agent)).rejects.toMatchObject({ code: 'forbidden' });
    await owner.documents.remove('shop.md');
    expect(await earlier(owner)).toEqual(['7 days.', 'In tins.', '14 days.', '30 days.']);
  });
});

it("marks a reply that reached the output limit, in each provider's format", async () => {
  const messages = [{ role: 'user', content: 'Go on' }];
  const replies = {
    '/v1/chat/completions': { choices: [{ index: 0, message: { content: 'Cut' }, finish_reason: 'length' }] },
    '/v1/responses': {
      object: 'response',
      output: [],
      status: 'incomplete',
      incomplete_details: { reason: 'max_output_tokens' },
    },
    '/v1/messages': { type: 'message', content: [], stop_reason: 'max_tokens' },
    '/v1beta/models/m:generateContent': { candidates: [{ content: { parts: [] }, finishReason: 'MAX_TOKENS' }] },
    '/api/chat': { message: { content: 'Cut' }, done: true, done_reason: 'length' },
    '/model/m/converse': { output: { message: { content: [] } }, stopReason: 'max_tokens' },
  };
  const script = [...Object.values(replies).map((reply) => ({ raw: JSON.stringify(reply) })), 'Whole'];
  const { post, settle, owner } = await gatewayTo(script);
  const packets = [];
  for (const path of [...Object.keys(replies), '/v1/messages'])
    packets.push(
      (await post(path, { model: 'm', messages, input: 'Go on', contents: [], stream: false })).headers.get(
        'docket-packet',
      ),
    );
  await settle();
  const calls = await Promise.all(packets.map((id) => owner.context.calls(id)));
  expect(calls.map(([{ truncated }]) => truncated)).toEqual([true, true, true, true, true, true, undefined]);
});
