import { createAnthropic } from '@ai-sdk/anthropic';
import { generateText, wrapLanguageModel } from 'ai';
import { expect, it } from 'vitest';
import { docketMiddleware, docketTools } from '../../src/surfaces/ai-sdk/index.ts';
import { password } from '../support/credentials.ts';
import { setUp } from '../support/docket.ts';
import { gatewayTo } from '../support/gateway.ts';
import { chatMessagesOf, commonPrefixShare, RULE, turnOf } from '../support/long-conversation.mjs';
import { remember } from '../support/memory.ts';
import { scriptedModel } from '../support/model.ts';
import { assistant, toolUse, user } from '../support/sessions.ts';

const TURNS = 150;
const maxTokens = 16_000;
const numbers = Array.from({ length: TURNS }, (_, at) => at + 1);

it("folds old turns in a session's packets, keeps a stable prefix and the first rule, and can recall folded turns", async () => {
  const { owner, docket, reopen } = await setUp({ config: { durability: 'normal' } });
  const { id } = await owner.sessions.create({});
  const texts = [];
  for (const number of numbers) {
    const { asked, result, reply } = turnOf(number);
    texts.push((await owner.context.build({ summary: asked, sessionId: id, maxTokens })).text);
    await owner.sessions.append(id, [
      user(asked),
      ...(result ? toolUse(`c${number}`, 'catalogue', result) : []),
      assistant(reply),
    ]);
  }
  const task = { summary: 'What should I buy?', sessionId: id, maxTokens };
  const packet = await owner.context.build(task);
  expect(commonPrefixShare(texts)).toBeGreaterThan(0.85);
  expect(packet.text).toMatch(
    new RegExp(`up to turn ${packet.receipt.folded.turns} \\(2030-01-01\\).*Turn 1: ${RULE}`, 's'),
  );
  expect(packet.parts.find(({ kind }) => kind === 'digest').trust).toBe('external');
  expect(packet.receipt.leftOut).not.toHaveProperty('item_limit');
  expect((await (await reopen()).owner.context.build(task)).hash).toBe(packet.hash);

  const { tools } = docket.as({ profile: 'ana', role: 'agent', sessionId: id });
  expect((await tools.call('recall_turns', { turn: 5 })).output).toContain(turnOf(5).result);
  await owner.lineage.erase('message', `${id}:1`);
  await expect(owner.context.get(packet.id)).rejects.toMatchObject({ code: 'erased' });
  expect((await owner.context.build(task)).text).not.toContain('400 euros');
});

it('compacts at the gateway, keeps each call with its result, and records the whole session', async () => {
  const config = { gateway: { compact: true, memory: true, maxTokens } };
  const { post, upstream, owner, settle } = await gatewayTo((_, count) => turnOf(count).reply, { config });
  await remember(owner, 'Model 149 is sold out');
  const messages = [{ role: 'system', content: 'Sell bicycles.' }];
  for (const number of numbers) {
    const own = chatMessagesOf(number);
    expect(
      (await post('/v1/chat/completions', { model: 'm', messages: [...messages, ...own.slice(0, -1)] })).status,
    ).toBe(200);
    messages.push(...own);
  }
  await settle();
  expect(commonPrefixShare(upstream.bodies.map((body) => JSON.stringify(body)))).toBeGreaterThan(0.85);
  for (const sent of upstream.bodies.map((body) => body.messages))
    expect(sent.flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual(
      sent.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id)),
    );
  const sent = upstream.bodies[148].messages;
  expect([sent[0], sent[1].content, sent.at(-1).content]).toEqual([
    messages[0],
    expect.stringContaining(RULE),
    expect.stringContaining('sold out'),
  ]);
  expect((await owner.sessions.list()).items).toMatchObject([{ messages: messages.length }]);
  expect((await owner.context.get('last')).receipt.folded.turns).toBeGreaterThan(0);
});

it('compacts through the middleware, marks the cache, and reports its ids', async () => {
  const server = await scriptedModel(['Noted']);
  const { owner, agent } = await setUp({ config: { durability: 'normal' } });
  const inner = createAnthropic({ baseURL: server.model.baseUrl, apiKey: password('key') })('scripted');
  const model = wrapLanguageModel({
    model: inner,
    middleware: docketMiddleware(agent, { maxTokens: 4000, compact: true, session: 'bikes' }),
  });
  const call = { toolCallId: 'c', toolName: 'catalogue' };
  const messages = [
    ...numbers.flatMap((number) => [user(turnOf(number).asked), assistant(turnOf(number).reply)]),
    user('Show me the whole catalogue'),
    assistant([{ type: 'tool-call', ...call, input: {} }]),
    {
      role: 'tool',
      content: [{ type: 'tool-result', ...call, output: { type: 'text', value: turnOf(5).result.repeat(10) } }],
    },
  ];
  const { providerMetadata } = await generateText({
    model,
    messages,
    tools: { recall_turns: docketTools(agent).recall_turns },
    maxOutputTokens: 100,
  });
  const sent = JSON.stringify(server.bodies[0].messages);
  expect(sent).toMatch(
    new RegExp(`${RULE}.*Show me the whole.*Catalogue page 5.*recall_turns gives it back: turn 151.*cache_control`),
  );
  expect((await owner.context.get(providerMetadata.docket.packetId)).tokens).toBeLessThanOrEqual(4000);
  expect(await owner.sessions.get('bikes')).toMatchObject({ id: providerMetadata.docket.sessionId });
  expect(await docketTools(agent).recall_turns.execute({ turn: 2 })).toContain(turnOf(2).reply);
  expect(() => docketMiddleware(agent, { compact: true })).toThrow('compact needs maxTokens');
});

it('recalls the turns that an application has trimmed away', async () => {
  const server = await scriptedModel(['Noted']);
  const { agent } = await setUp();
  const inner = createAnthropic({ baseURL: server.model.baseUrl, apiKey: password('key') })('scripted');
  const model = wrapLanguageModel({ model: inner, middleware: docketMiddleware(agent, { session: 'bikes' }) });
  for (const prompt of [RULE, 'What was my limit?']) await generateText({ model, prompt, maxOutputTokens: 100 });
  expect(JSON.stringify(server.bodies[1].system)).toContain(RULE);
});

it('keeps corrections, details and whole passages in a long support conversation, also for a follow-up question', async () => {
  const config = { gateway: { compact: true, memory: true, maxTokens: 4000 } };
  const { post, upstream, owner } = await gatewayTo(() => 'Noted', { config });
  const refunds = `We refund within 14 days. ${'The warehouse inspects every parcel first. '.repeat(35)}`.trim();
  await owner.documents.add({ name: 'policy.md', content: `# Refunds\n${refunds}` });
  const prompts = [
    `My order number is A-77812. ${RULE}`,
    "I'm vegan, which saddle has no leather?",
    ...numbers.slice(0, 40).map((number) => `I don’t really know much, is model ${number} good?`),
    'Actually I can stretch to 450.',
    ...numbers.slice(0, 40).map((number) => turnOf(number + 1).asked),
    'Can I get a refund?',
  ];
  const history = prompts.flatMap((content, at) => [user(content), assistant(turnOf(at).reply)]);
  await post('/v1/chat/completions', { model: 'm', messages: [...history, user('How long does that take?')] });
  const { messages } = upstream.bodies[0];
  expect(messages[0].content).toContain(
    [
      "The user's constraints:",
      `- Turn 1: ${RULE}`,
      `- Turn 2: ${prompts[1]}`,
      '- Turn 43: Actually I can stretch to 450.',
      "The user's details:",
      '- Turn 1: My order number is A-77812.',
    ].join('\n'),
  );
  expect(messages.at(-1).content).toContain(refunds);
  expect(messages.at(-1).content).toMatch(/message follows\.\]\n\nHow long does that take\?$/);
});

it('masks a secret from an earlier request when it recurs without a label, but only in the same conversation', async () => {
  const { post, upstream } = await gatewayTo(() => 'Noted');
  const secret = password('database');
  const opening = [user('One'), assistant('Noted'), user('Two'), assistant('Noted')];
  const withSecret = [...opening, user(`DB_PASSWORD=${secret}`)];
  const bare = [assistant('Noted'), user(`Try ${secret} again`)];
  for (const messages of [withSecret, [...withSecret, ...bare], [...opening, user('Three'), ...bare]])
    await post('/v1/chat/completions', { model: 'm', messages });
  expect(upstream.bodies.map((body) => JSON.stringify(body).includes(secret))).toEqual([false, false, true]);
});
