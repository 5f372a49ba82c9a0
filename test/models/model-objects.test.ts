import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { expect, it } from 'vitest';
import { githubToken } from '../support/credentials.ts';
import { setUp } from '../support/docket.ts';
import { scriptedModel } from '../support/model.ts';
import { folderWith } from '../support/scratch.ts';

async function providerModel(script) {
  const server = await scriptedModel(script);
  return {
    server,
    model: createOpenAICompatible({ name: 'acme', baseURL: server.model.baseUrl, apiKey: '' })('large'),
  };
}

/** A model of specification v4 that gives each list of content in turn. */
function modelV4(...replies) {
  const requests = [];
  const doGenerate = async (options) => ({
    content: replies[requests.push(options) - 1],
    finishReason: { unified: 'stop' },
    usage: { inputTokens: { total: 3 }, outputTokens: { total: 2 } },
  });
  return { specificationVersion: 'v4', provider: 'acme.chat', modelId: 'large', doGenerate, doStream() {}, requests };
}

it('counts a model object as remote, and sends it only a redacted packet that may leave', async () => {
  const { server, model } = await providerModel(['Hello']);
  const { owner } = await setUp({ models: { mine: model } });
  await expect(owner.runner.ask('Hi')).rejects.toMatchObject({
    code: 'remote_not_allowed',
    message: expect.stringContaining('remote: false'),
  });
  const packet = await owner.context.build({ summary: `Is ${githubToken()} mine?`, privacy: 'remote_allowed' });
  expect(await owner.models.stream(packet).result).toMatchObject({ text: 'Hello', model: 'mine' });
  expect(server.bodies).toHaveLength(1);
  expect(JSON.stringify(server.bodies)).not.toContain(githubToken());
  const [called] = (await owner.ledger.list({ type: 'model.called' })).items;
  expect(called.details).toMatchObject({ remote: true, modelId: 'large', host: 'acme.chat' });
});

it('takes an object in config.models, with settings and roles, and budgets for it', async () => {
  const model = modelV4([{ type: 'text', text: 'Fine' }]);
  const mine = { model, remote: false, contextWindow: 2000 };
  const { owner } = await setUp({ config: { models: { mine, bare: model }, roles: { default: 'mine' } } });
  const { text, packetId } = await owner.runner.ask('Well?');
  expect(text).toBe('Fine');
  expect(model.requests[0].maxOutputTokens).toBe(500);
  expect(await owner.context.get(packetId)).toMatchObject({ task: { maxTokens: 1500 }, receipt: { estimated: true } });
  expect(await owner.models.list()).toMatchObject([
    { name: 'mine', model: 'large', remote: false },
    { name: 'bare', remote: true, roles: [] },
  ]);
});

it('lets an object replace a model of config.yaml without inheriting remote: false', async () => {
  const mine = { api: 'openai', baseUrl: 'http://server.test/v1', model: 'small', remote: false };
  const home = folderWith({ 'config.yaml': JSON.stringify({ models: { mine }, roles: { default: 'mine' } }) });
  const { owner } = await setUp({ home, config: { models: { mine: { model: modelV4() } } } });
  expect(await owner.models.list()).toMatchObject([{ model: 'large', remote: true }]);
});

it("gives any provider its reasoning back in order, and does not run the provider's own calls", async () => {
  const providerMetadata = (fields) => ({ providerMetadata: { acme: fields } });
  const call = { type: 'tool-call', toolCallId: 'one', toolName: 'search_memory', input: '{"query":"tea"}' };
  const first = [
    { type: 'reasoning', text: '', ...providerMetadata({ encryptedContent: 'AAAA', note: `Use ${githubToken()}` }) },
    { type: 'text', text: 'Looking.', ...providerMetadata({ itemId: 'text_1' }) },
    { type: 'custom', kind: 'acme.state', ...providerMetadata({ id: 'state_1' }) },
    { ...call, toolCallId: 'theirs', providerExecuted: true },
    call,
  ];
  const model = modelV4(first, [{ type: 'text', text: 'Green.' }]);
  const { owner } = await setUp({ models: { mine: { model, remote: false } } });
  await owner.runner.chat('Which tea?');
  const note = expect.stringMatching(/^Use \[REDACTED/);
  expect(model.requests[1].prompt.at(-2).content).toEqual([
    { type: 'reasoning', text: '', providerOptions: { acme: { encryptedContent: 'AAAA', note } } },
    { type: 'text', text: 'Looking.', providerOptions: { acme: { itemId: 'text_1' } } },
    { type: 'custom', kind: 'acme.state', providerOptions: { acme: { id: 'state_1' } } },
    { ...call, input: { query: 'tea' } },
  ]);
});

it.each([
  [() => new Promise(() => {}), 'sent nothing'],
  [() => Promise.reject(new TypeError(`No access for ${githubToken()}`)), 'No access for [REDACTED'],
])('reports an object that hangs or throws as a model_error (%#)', async (doGenerate, problem) => {
  const mine = { model: { ...modelV4(), doGenerate }, remote: false, timeoutSeconds: 0.02 };
  const { owner } = await setUp({ models: { mine } });
  await expect(owner.runner.ask('Hi')).rejects.toMatchObject({
    code: 'model_error',
    message: expect.stringContaining(problem),
  });
});

it.each([
  ['acme/large', 'must be a language model'],
  [{ ...modelV4(), specificationVersion: 'v2' }, 'AI SDK 6 or 7'],
  [{ model: modelV4(), baseUrl: 'http://server.test' }, 'unknown key "models.mine.baseUrl"'],
])('refuses what is no usable model object (%#)', async (mine, problem) => {
  await expect(setUp({ models: { mine } })).rejects.toMatchObject({
    code: 'invalid_input',
    message: expect.stringContaining(problem),
  });
});
