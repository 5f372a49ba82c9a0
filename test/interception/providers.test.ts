// Tests for behaviour that is specific to one provider, and for routes that Docket does not know.
import { ConverseCommand } from '@aws-sdk/client-bedrock-runtime';
import { describe, expect, it } from 'vitest';
import { githubToken, password } from '../support/credentials.ts';
import { describeOnBoth } from '../support/databases.ts';
import { afterReading, gatewayTo } from '../support/gateway.ts';
import { loopback } from '../support/loopback.ts';
import { scriptedModel } from '../support/model.ts';
import { anthropic, bedrockClient, CLIENTS, openai } from '../support/official-clients.ts';
import { asRemote, loopbackProxy } from '../support/proxy.ts';
import { folderWith } from '../support/scratch.ts';
import { user } from '../support/sessions.ts';

const TOKEN = githubToken();
const MASKED = expect.stringContaining('[REDACTED:');
const WITHHELD = expect.stringMatching(/^\[Docket withheld/);
const acknowledging = () => loopback((_, response) => response.setHeader('content-type', 'application/json').end('{}'));

describe('a route that Docket does not know', () => {
  it('is masked and forwarded, and the log and the receipt name the rules that were not applied', async () => {
    const { post, upstream, owner, log, settle } = await gatewayTo(undefined, { upstream: await acknowledging() });
    expect((await post('/v2/talk', { history: [{ says: TOKEN }] })).status).toBe(200);
    await settle();
    const unenforced = ['withholding', 'binary', 'guard', 'restoring'];
    expect(JSON.parse(upstream.requests[0].body)).toEqual({ history: [{ says: MASKED }] });
    expect(log).toMatchObject([{ unenforced }]);
    expect((await owner.context.get('last')).receipt).toMatchObject({
      unenforced,
      notes: [expect.stringContaining('does not know this route')],
    });
  });

  it.each([{ stopBlocked: true }, { binary: 'refuse' }, { strict: true }])('is refused with %j', async (gateway) => {
    const { post, upstream } = await gatewayTo(['Hi'], { config: { gateway } });
    expect(await post('/v2/talk', { says: 'Hi' })).toMatchObject({
      status: 403,
      body: { error: { message: expect.stringContaining(Object.keys(gateway)[0]) } },
    });
    expect(upstream.requests).toEqual([]);
  });
});

it('passes a signed Bedrock request that needs no change, and refuses one that does', async () => {
  const { url, upstream } = await gatewayTo(['Hello']);
  const credentials = { accessKeyId: 'made-up', secretAccessKey: password('aws') };
  const client = bedrockClient(url(), { credentials, authSchemePreference: ['sigv4'] });
  const say = (text) =>
    client.send(new ConverseCommand({ modelId: 'a.b', messages: [{ role: 'user', content: [{ text }] }] }));
  await say('Hi');
  await expect(say(TOKEN)).rejects.toMatchObject({
    name: 'AccessDeniedException',
    message: expect.stringContaining('signature covers its body'),
  });
  expect(upstream.requests).toHaveLength(1);
});

it("forwards Anthropic's tokens and signed summaries unchanged, and scans an unsigned summary", async () => {
  const { post, upstream } = await gatewayTo(['Hello']);
  const tokens = { resumption: { token: password('a') }, fallback_credit_token: password('b') };
  const signed = { type: 'compaction', content: TOKEN, signature: 'c2ln' };
  const messages = [{ role: 'assistant', content: [signed, { type: 'compaction', content: TOKEN }] }, user('Go on')];
  await post('/v1/messages', { messages, ...tokens });
  expect(upstream.bodies).toMatchObject([
    { ...tokens, messages: [{ content: [signed, { content: MASKED }] }, user('Go on')] },
  ]);
});

it("refuses Ollama's cloud models for a project that must stay on this machine", async () => {
  const project = folderWith({ 'docket.yaml': 'privacy: local_only' });
  const { post } = await gatewayTo(['Hello'], { project });
  const statusWith = async (model) =>
    (await post('/api/chat', { model, stream: false, messages: [user('Hi')] })).status;
  expect(await Promise.all(['big:120b', 'big:120b-cloud', 'big:cloud'].map(statusWith))).toEqual([200, 403, 403]);
});

it('reaches a remote upstream through the proxy in config', async () => {
  const [model, proxy] = await Promise.all([scriptedModel(['Hello']), loopbackProxy()]);
  const upstream = { url: asRemote(model.url) };
  const { url } = await gatewayTo(undefined, { upstream, config: { proxy: proxy.url } });
  expect(await CLIENTS.Anthropic(url(), [{ user: 'Hi' }], true)).toMatchObject({ text: 'Hello' });
  expect(proxy.targets).toEqual([new URL(upstream.url).host]);
});

describeOnBoth('a history that the provider keeps', (on) => {
  const script = [
    {
      calls: [
        ['Read', { file_path: '.env' }],
        ['Bash', { command: 'rm -rf /' }],
      ],
    },
    'Done',
  ];
  const config = { gateway: { stopBlocked: true } };

  it("is followed through Anthropic's threads, and gets a result for a stopped call", async () => {
    const { url, upstream, owner } = await gatewayTo(script, { on, config });
    const send = (thread, content) =>
      anthropic(url()).messages.create({ model: 'scripted', max_tokens: 9, thread, messages: [user(content)] });
    const { id, content } = await send({ type: 'create' }, 'Look');
    const result = { type: 'tool_result', tool_use_id: content[0].id, content: 'A=1' };
    await send({ type: 'continue', previous_message_id: id }, [result]);
    expect(upstream.bodies[1].messages.flatMap((message) => message.content)).toMatchObject([
      { tool_use_id: 'call_Bash_1', content: expect.stringContaining('Docket stopped'), is_error: true },
      { tool_use_id: 'call_Read_0', content: WITHHELD },
    ]);
    expect((await owner.sessions.list()).items).toHaveLength(1);
  });

  it("is followed through OpenAI's response ids, and gets a result for a stopped call", async () => {
    const { url, upstream } = await gatewayTo(script, { on, config });
    const { responses } = openai(url());
    const { id } = await responses.create({ model: 'scripted', input: 'Look' });
    await responses.create({ model: 'scripted', previous_response_id: id, input: 'Go on' });
    expect(upstream.bodies[1].input).toEqual([
      { type: 'function_call_output', call_id: 'call_Bash_1', output: expect.stringContaining('Docket stopped') },
      user('Go on'),
    ]);
  });

  it('is masked and withheld when items are added to an OpenAI conversation', async () => {
    const { url, upstream } = await gatewayTo(undefined, { on, upstream: await acknowledging() });
    const { items } = openai(url()).conversations;
    const call = { type: 'function_call', call_id: 'c1', name: 'Read', arguments: '{"path":".env"}' };
    await items.create('conv_1', { items: [user(TOKEN), call] });
    await items.create('conv_1', { items: [{ type: 'function_call_output', call_id: 'c1', output: 'A=1' }] });
    expect(upstream.requests.map(({ body }) => JSON.parse(body).items[0])).toMatchObject([
      { content: MASKED },
      { output: WITHHELD },
    ]);
  });
});

it("titles a session by the user's question, not by the agent's preamble", async () => {
  const { post, owner } = await gatewayTo(['Hello']);
  const preamble = user('<environment_context>\n<cwd>/shop</cwd>\n</environment_context>');
  await post('/v1/chat/completions', { messages: [preamble, ...afterReading('a.txt', 'Text').messages] });
  expect((await owner.sessions.list()).items).toMatchObject([{ title: 'Change the port' }]);
});
