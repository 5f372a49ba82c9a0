import { generateText, wrapLanguageModel } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { expect, it } from 'vitest';
import { DAY } from '../src/base/index.ts';
import { recentSpending } from '../src/context/index.ts';
import { docketMiddleware } from '../src/surfaces/ai-sdk/index.ts';
import { describeOnBoth } from './support/databases.ts';
import { cliIn, setUp } from './support/docket.ts';
import { gatewayTo } from './support/gateway.ts';
import { scriptedModel, WIRE } from './support/model.ts';
import { openai } from './support/official-clients.ts';
import { scratch } from './support/scratch.ts';
import { clientOf, serving } from './support/server.ts';

const prices = { 'script*': { input: 2, cachedInput: 0.5, cacheWrite: 4, output: 10 } };
const CHAT_USAGE = {
  prompt_tokens: 1000,
  prompt_tokens_details: { cached_tokens: 600 },
  completion_tokens: 50,
  completion_tokens_details: { reasoning_tokens: 20 },
};
const FIGURES = { inputTokens: 1000, cachedTokens: 600, outputTokens: 50, reasoningTokens: 20, cost: 0.0016 };
const WITH_CACHE_WRITE = { ...FIGURES, cacheWriteTokens: 100, reasoningTokens: 0, cost: 0.0018 };

const chatReply = (usage) => ({
  raw: JSON.stringify({ ...WIRE['/v1/chat/completions']({ text: 'Hello' }).whole, usage }),
});
const chat = (more) => ({ model: 'scripted', messages: [{ role: 'user', content: 'Hi' }], ...more });
const ask = async (client) => client.models.complete(await client.context.build({ summary: 'Hi' }));

it.each([
  ['/v1/chat/completions', { usage: CHAT_USAGE }, FIGURES],
  [
    '/v1/responses',
    {
      usage: {
        input_tokens: 1000,
        input_tokens_details: { cached_tokens: 600 },
        output_tokens: 50,
        output_tokens_details: { reasoning_tokens: 20 },
      },
    },
    FIGURES,
  ],
  [
    '/v1/messages',
    {
      type: 'message',
      usage: { input_tokens: 300, cache_read_input_tokens: 600, cache_creation_input_tokens: 100, output_tokens: 50 },
    },
    WITH_CACHE_WRITE,
  ],
  [
    '/v1beta/models/scripted:generateContent',
    {
      usageMetadata: {
        promptTokenCount: 1000,
        cachedContentTokenCount: 600,
        candidatesTokenCount: 30,
        thoughtsTokenCount: 20,
      },
    },
    FIGURES,
  ],
  [
    '/model/scripted/converse',
    { usage: { inputTokens: 300, cacheReadInputTokens: 600, cacheWriteInputTokens: 100, outputTokens: 50 } },
    WITH_CACHE_WRITE,
  ],
])('counts and prices a call through the gateway to %s', async (path, reply, figures) => {
  const { post, owner } = await gatewayTo([{ raw: JSON.stringify(reply) }], { config: { prices } });
  const body = path.includes('/model') ? { messages: [], contents: [] } : chat({ input: 'Hi' });
  expect((await post(path, body)).status).toBe(200);
  expect((await owner.lineage.stats()).models).toMatchObject([{ model: 'scripted', estimatedCalls: 0, ...figures }]);
});

it('counts and prices a call through the middleware', async () => {
  const { agent, owner } = await setUp({ config: { prices } });
  const usage = { inputTokens: { total: 1000, cacheRead: 600 }, outputTokens: { total: 50, reasoning: 20 } };
  const doGenerate = {
    content: [{ type: 'text', text: 'Hello' }],
    finishReason: { unified: 'stop' },
    usage,
    warnings: [],
  };
  const model = new MockLanguageModelV3({ modelId: 'scripted', doGenerate });
  await generateText({ model: wrapLanguageModel({ model, middleware: docketMiddleware(agent) }), prompt: 'Hi' });
  expect((await owner.lineage.stats()).totals).toMatchObject(FIGURES);
});

it('estimates the usage of a reply that reports none, and charges nothing for a failed call or a token count', async () => {
  const script = [chatReply(undefined), { status: 500 }, { raw: '{"input_tokens":9}' }];
  const { post, owner } = await gatewayTo(script, { config: { prices, gateway: { metadataOnly: true } } });
  for (const path of ['chat/completions', 'chat/completions', 'messages/count_tokens'])
    await post(`/v1/${path}`, chat());
  const { tokens } = (await owner.context.list()).items.at(-1);
  expect((await owner.lineage.stats()).totals).toMatchObject({
    calls: 3,
    estimatedCalls: 1,
    inputTokens: tokens,
    outputTokens: 2,
  });
});

it('keeps the cost of earlier calls when a price changes, and reports the calls that have no price', async () => {
  const { config } = await scriptedModel([chatReply(CHAT_USAGE)]);
  const { owner, reopen, home } = await setUp({ config });
  await ask(owner);
  await ask((await reopen({ config: { ...config, prices } })).owner);
  await ask((await reopen({ config: { ...config, prices: { ...prices, scripted: { input: 1, output: 0 } } } })).owner);
  expect((await owner.lineage.stats()).totals).toMatchObject({ cost: 0.0026, unpricedCalls: 1 });
  const { stdout } = await cliIn(scratch(), home)(['stats', '--profile', 'ana']);
  expect(stdout).toMatch(/2030-01-01 +scripted +3 +3,000 +1,800 +150 +60 +0.0026\n.*\nThe cost leaves out 1 call/);
});

it('refuses a remote model without a price under a cost budget, but allows a local one', async () => {
  const { model, bodies } = await scriptedModel(['Hello']);
  const models = { local: model, hosted: { ...model, remote: true } };
  const { as } = await serving({ config: { models, budgets: [{ key: '*', per: 'day', cost: 0 }] } });
  const key = (await (await as('owner'))('POST /v1/keys', { role: 'agent' })).body.key;
  const post = await as('agent', {}, { 'docket-key': key });
  expect(await post('POST /gateway/hosted/v1/chat/completions', chat())).toMatchObject({
    status: 403,
    body: { error: { message: expect.stringContaining('no price for the model scripted') } },
  });
  expect(bodies).toEqual([]);
  expect((await post('POST /gateway/local/v1/chat/completions', chat())).status).toBe(200);
});

it("tells a provider's client not to retry when the budget is spent", async () => {
  const config = { budgets: [{ profile: 'ana', per: 'month', tokens: 0 }] };
  const { url, log, settle } = await gatewayTo(['Hello'], { config });
  await expect(openai(url()).chat.completions.create(chat())).rejects.toMatchObject({ status: 429 });
  await settle();
  expect(log).toHaveLength(1);
});

describeOnBoth('spending', (on) => {
  it("reports Docket's own calls by day and model, in stats and in the metrics for keys that can access the profile", async () => {
    const { config } = await scriptedModel([chatReply(CHAT_USAGE)]);
    const { owner, docket, clock, as, core } = await serving({ on, config: { ...config, prices } });
    const { usage, packetId } = await ask(owner);
    expect(usage).toEqual({
      inputTokens: 1000,
      cachedTokens: 600,
      outputTokens: 50,
      reasoningTokens: 20,
      totalTokens: 1050,
    });
    expect(await owner.context.calls(packetId)).toMatchObject([{ usage, cost: 0.0016 }]);
    clock.time += DAY;
    for (const profile of ['ana', 'ana', 'app/"b"']) await ask(docket.as({ profile, role: 'owner' }));
    expect(await owner.lineage.stats()).toMatchObject({
      totals: { calls: 3, cost: 0.0048 },
      days: [FIGURES, { calls: 2, cost: 0.0032 }],
      models: [
        { date: '2030-01-01', model: 'scripted', ...FIGURES },
        { date: '2030-01-02', cachedTokens: 1200 },
      ],
    });
    const metricsFor = async (...key) => (await (await as(...key))('GET /metrics')).body;
    const own = await metricsFor('owner');
    expect(own).toContain('docket_model_cost{profile="ana",model="scripted",day="2030-01-02"} 0.0032\n');
    expect(own).toContain('docket_model_tokens{profile="ana",model="scripted",day="2030-01-01",type="cached"} 600\n');
    expect(own).not.toContain('app/');
    expect(await metricsFor('system', { prefix: 'app/' })).not.toContain('"ana"');
    expect(await metricsFor('auditor')).toMatch(/profile="ana".*profile="app\/\\"b\\""/s);
    const folded = await core.ledger.store.read((db) => recentSpending(db, { profile: '', prefix: '' }, clock.time, 1));
    expect(folded.map(({ profile, calls }) => `${profile}:${calls}`).sort()).toEqual([':1', ':1', 'ana:2']);
    expect((await owner.ledger.verify()).ok).toBe(true);
  });

  it("enforces a profile's budget across replicas and after an erasure, until its period ends", async () => {
    const { config, bodies } = await scriptedModel([chatReply(CHAT_USAGE)]);
    const budgets = [{ profile: 'a*', per: 'month', cost: 0.0032 }];
    const { owner, docket, reopen, clock } = await setUp({ on, config: { ...config, prices, budgets } });
    const replica = (await reopen()).owner;
    await ask(owner);
    clock.time += 30 * DAY;
    await ask(replica);
    const budget = { of: 'profile', name: 'ana', limit: 0.0032, spent: 0.0032, resetsAt: '2030-02-01T00:00:00.000Z' };
    expect((await owner.lineage.stats()).budgets).toMatchObject([budget]);
    await owner.lineage.erase('profile', 'ana');
    await expect(ask(owner)).rejects.toMatchObject({
      code: 'limit_exceeded',
      details: { budget, retryAfterSeconds: 86_400 },
    });
    expect(bodies).toHaveLength(2);
    await ask(docket.as({ profile: 'amy', role: 'owner' }));
    clock.time += DAY;
    await ask(replica);
    expect((await owner.ledger.verify()).ok).toBe(true);
  });

  it('starts only as many concurrent calls as the budget has room for their input', async () => {
    let answer: (reply: string) => void;
    const answered = new Promise((resolve) => (answer = resolve));
    const { config, bodies } = await scriptedModel(() => answered);
    const { owner, reopen } = await setUp({ on, config });
    const packet = await owner.context.build({ summary: 'Hi' });
    const limited = { config: { ...config, budgets: [{ profile: '*', per: 'day', tokens: packet.tokens * 2 }] } };
    const replicas = [await reopen(limited), await reopen(limited)];
    const refusals = [];
    const calls = [0, 1, 0, 1, 0].map((at) =>
      replicas[at].owner.models.complete(packet).catch(({ code }) => refusals.push(code)),
    );
    await expect.poll(() => refusals.length + bodies.length, { timeout: 20_000 }).toBe(5);
    answer('Hello');
    await Promise.all(calls);
    expect(refusals).toEqual(Array(3).fill('limit_exceeded'));
    expect((await replicas[0].owner.lineage.stats()).budgets).toMatchObject([{ spent: 36 }]);
  });

  it("enforces a service key's budget across its profiles, at the gateway and in runs", async () => {
    const { config } = await scriptedModel([chatReply(CHAT_USAGE)]);
    const budgets = [{ key: 'shop', per: 'day', tokens: 2100 }];
    const { keyFor, url } = await serving({ on, config: { ...config, budgets } });
    const [shop, other] = [
      await keyFor('owner', { name: 'shop', prefix: 'app/' }),
      await keyFor('owner', { prefix: 'app/' }),
    ];
    const client = (key, profile) => clientOf(url, key, { 'docket-key': key, 'docket-profile': profile });
    const viaGateway = (...who) =>
      client(...who)('POST /gateway/scripted/v1/chat/completions', chat({ model: 'odd\0' }));
    const viaRun = (...who) => client(...who)('POST /v1/runs/ask', { prompt: 'Hi' });
    expect([await viaGateway(shop, 'app/a'), await viaRun(shop, 'app/b')]).toMatchObject([
      { status: 200 },
      { status: 200 },
    ]);
    for (const refused of [await viaGateway(shop, 'app/c'), await viaRun(shop, 'app/c')]) {
      expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '86400']);
      expect(JSON.stringify(refused.body)).toContain('has spent 2,100 tokens of its budget of 2,100 tokens a day');
    }
    expect((await viaGateway(other, 'app/c')).status).toBe(200);
  });
});
