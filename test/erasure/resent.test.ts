import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, wrapLanguageModel } from 'ai';
import { expect, test } from 'vitest';
import { docketMiddleware } from '../../src/surfaces/ai-sdk/index.ts';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';
import { exportedText } from '../support/erasure.ts';
import { gatewayTo } from '../support/gateway.ts';
import { AGENTS } from '../support/hook-events.ts';
import { hooksOf } from '../support/hooks.ts';
import { DAY } from '../support/memory.ts';
import { scriptedModel } from '../support/model.ts';
import { assistant, converse, user } from '../support/sessions.ts';
import { asLog, claudeLines } from '../support/transcripts.ts';

const SECRET = 'I take 600 mg of lithium';

/** Turns texts into a conversation in which the user speaks first. */
const talk = (...texts) => texts.map((text, at) => (at % 2 ? assistant : user)(text));

const lastSession = async ({ sessions }) =>
  (await sessions.messages('last')).items.map(({ content, erased }) => (erased ? null : content));

async function chatting(options) {
  const gateway = await gatewayTo(['Noted'], options);
  const send = async (messages, headers) => {
    await gateway.post('/v1/chat/completions', { model: 'scripted', messages }, headers);
    await gateway.settle();
  };
  return { ...gateway, send };
}

describeOnBoth('a resent history', (on) => {
  test('leaves a tombstone in the session and the packet, and still reaches the model', async () => {
    const { owner, send, upstream } = await chatting({ on, config: { gateway: { memory: true } } });
    await send(talk(SECRET));
    await owner.lineage.erase('message', 'last:1');
    const history = talk(`${SECRET} `, 'Noted', 'What now?');
    await send(history);
    await send([...history, ...talk('', 'Noted', 'And then?').slice(1)]);
    expect(await lastSession(owner)).toEqual([null, 'Noted', 'What now?', 'Noted', 'And then?', 'Noted']);
    const packet = await owner.context.get('last');
    expect(packet.parts.find(({ kind }) => kind === 'message').body).toBe('[erased]');
    expect(packet.receipt.notes.join()).toContain('resent 1 erased message');
    expect(JSON.stringify(upstream.bodies.at(-1))).toContain(SECRET);
    await owner.sessions.export('last');
    expect(await exportedText(owner)).not.toContain('lithium');
    expect((await owner.jobs.run('audit')).problems).toEqual([]);
  });

  test('keeps an "ok" that is said after another was erased', async () => {
    const { owner, send } = await chatting({ on });
    const history = talk('Shall we start?', 'Noted', 'ok');
    await send(history);
    await owner.lineage.erase('message', 'last:3');
    await send([...history, assistant('Noted'), user('ok')]);
    expect(await lastSession(owner)).toEqual(['Shall we start?', 'Noted', null, 'Noted', 'ok', 'Noted']);
    await send(talk('Another chat', 'Noted', 'ok', 'Right', 'Bye'));
    expect(await lastSession(owner)).toEqual(['Another chat', 'Noted', 'ok', 'Right', 'Bye', 'Noted']);
  });
});

test.each([
  ['a request that is repeated', talk('Hello', 'Noted', SECRET), {}],
  ['a history that the client has trimmed', talk(SECRET, 'Something else', 'Go on'), {}],
  ['a prompt that an agent has added to', talk(`<system-reminder>\nA\n</system-reminder>\n${SECRET}`, 'B', 'C'), {}],
  [
    'a history that is compacted',
    talk(SECRET, ...Array.from({ length: 40 }, (_, at) => `Turn ${at}. ${'More words. '.repeat(30)}`)),
    { compact: true, maxTokens: 3000 },
  ],
])('an erased text stays out of %s', async (_, history, gateway) => {
  const { owner, send, upstream } = await chatting({ config: { gateway: { memory: true, ...gateway } } });
  await send(talk('Hello', 'Noted', SECRET));
  await owner.lineage.erase('session', 'last');
  await send(history);
  expect(JSON.stringify(upstream.bodies[1])).toContain(SECRET);
  expect(await exportedText(owner)).not.toContain('lithium');
});

test('after a session is erased, a resent history keeps its system prompt but not its tool calls', async () => {
  const { owner, send } = await chatting();
  const prompt = { role: 'system', content: 'You are the assistant of a pharmacy' };
  const call = { id: 'c1', type: 'function', function: { name: 'find', arguments: '{"drug": "lithium"}' } };
  const history = [
    prompt,
    user('Look it up'),
    { role: 'assistant', content: null, tool_calls: [call] },
    { role: 'tool', tool_call_id: 'c1', content: 'Lithium is in stock' },
  ];
  await send(history);
  await owner.lineage.erase('session', 'last');
  await send([...history, assistant('Noted'), user('Thanks a lot')]);
  expect(await lastSession(owner)).toEqual([prompt.content, null, null, null, null, 'Thanks a lot', 'Noted']);
  expect(await exportedText(owner)).not.toMatch(/lithium/i);
});

test('the middleware records a tombstone too', async () => {
  const [{ owner }, server] = [await setUp(), await scriptedModel(['Noted'])];
  await converse(owner, [user(SECRET)]);
  await owner.memory.forget({ about: 'lithium' });
  const inner = createOpenAICompatible({ name: 'scripted', baseURL: server.model.baseUrl })('scripted');
  const model = wrapLanguageModel({ model: inner, middleware: docketMiddleware(owner) });
  await generateText({ model, messages: talk(SECRET, 'Noted', 'What now?') });
  expect(await lastSession(owner)).toEqual([null, 'Noted', 'What now?', 'Noted']);
  expect(await exportedText(owner)).not.toContain('lithium');
});

test('an import omits what was erased, but accepts the same words if they were written later', async () => {
  const { owner, clock } = await setUp();
  const list = JSON.stringify(talk(SECRET, 'Noted', 'ok', 'Good'));
  await owner.sessions.import(list);
  for (const number of [1, 3]) await owner.lineage.erase('message', `last:${number}`);
  await owner.sessions.import(list);
  expect(await lastSession(owner)).toEqual([null, 'Noted', null, 'Good']);

  const line = claudeLines();
  const copied = [line('user', SECRET), line('assistant', 'Hm'), line('user', 'Other words')];
  await owner.sessions.import(asLog(copied));
  expect(await exportedText(owner)).not.toContain('lithium');
  const timestamp = new Date(clock.time + DAY).toISOString();
  await owner.sessions.import(
    asLog([...copied, line('user', 'ok', { timestamp }), line('user', SECRET, { timestamp })]),
  );
  expect(await lastSession(owner)).toEqual([null, 'Hm', 'Other words', 'ok', SECRET]);
  expect((await owner.ledger.verify()).ok).toBe(true);
});

test('a hook omits an erased turn that a resumed session has copied, but accepts one that is written again', async () => {
  const { stop, open } = await hooksOf(AGENTS.cursor);
  const said = [SECRET, 'Noted', 'ok', 'Good'];
  await stop(said);
  const owner = await open();
  for (const number of [1, 3]) await owner.lineage.erase('message', `last:${number}`);
  await stop(said, 'two');
  await stop([...said, 'ok', 'Done'], 'two');
  expect(await lastSession(owner)).toEqual([null, 'Noted', null, 'Good', 'ok', 'Done']);
  expect(await exportedText(owner)).not.toContain('lithium');
});
