import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { githubToken, password } from '../support/credentials.ts';
import { describeOnBoth } from '../support/databases.ts';
import { bytesUnder, referenceCount, setUp } from '../support/docket.ts';
import { commit, failure, setBlock } from '../support/memory.ts';
import { scriptedModel } from '../support/model.ts';
import { folderWith } from '../support/scratch.ts';
import { assistant, converse, toolUse, user } from '../support/sessions.ts';

async function withModel(script, settings, { config, ...options } = {}) {
  const server = await scriptedModel(script, settings);
  const parts = await setUp({ ...options, config: { ...server.config, ...config } });
  const packet = await parts.owner.context.build({ summary: 'Say hello' });
  return { ...parts, server, packet, models: parts.owner.models };
}

async function drain(stream) {
  const pieces = [];
  for await (const piece of stream) pieces.push(piece);
  return pieces;
}

const typesOn = async ({ ledger }) => (await ledger.list()).items.map(({ type }) => type).reverse();

describeOnBoth('a model call', (on) => {
  it('sends blocks as the system message and turns as turns, redacted, and cites its sources', async () => {
    const { owner, models, server, home } = await withModel([`Use parse. ${githubToken('reply')}`], {}, { on });
    const project = folderWith({
      'cookie.ts': `export function parseCookie() {}\nconst token = '${githubToken()}';\n`,
    });
    await commit(owner, setBlock('persona', 'Be terse.'));
    const sessionId = await converse(owner, [user('Hi'), ...toolUse('c1', 'clock', 'noon'), assistant('Hello')]);
    const packet = await owner.context.build({
      summary: 'How to parse a cookie?',
      project,
      sessionId,
      instructions: 'Answer in English.',
    });
    const reply = await models.complete(packet);

    expect(reply).toMatchObject({
      text: expect.stringContaining('Use parse.'),
      usage: { inputTokens: 11, outputTokens: 7, totalTokens: 18 },
    });
    const [{ messages }] = server.bodies;
    expect(messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'assistant', 'user']);
    expect(messages[0].content).toMatch(/^Answer in English\.[\s\S]*Be terse\./);
    expect(messages[2].tool_calls).toEqual([
      { id: 'c1', type: 'function', function: { name: 'clock', arguments: '{}' } },
    ]);
    expect(messages[5].content).toMatch(/parseCookie[\s\S]*REDACTED[\s\S]*How to parse a cookie/);
    expect(server.requests[0].body).not.toContain(githubToken());
    expect(server.requests[0].headers.authorization).toBeUndefined();
    expect(referenceCount(messages.map(({ content }) => content).join(''))).toBeLessThanOrEqual(packet.tokens);

    const stored = (await owner.sessions.messages(sessionId)).items.at(-1);
    expect(stored).toMatchObject({
      id: reply.messageId,
      role: 'assistant',
      content: expect.stringContaining('[REDACTED'),
    });
    expect(stored.usedSources).toMatchObject([
      { type: 'file', path: 'cookie.ts' },
      { type: 'memory', id: 'persona' },
      { type: 'packet', id: packet.id },
    ]);
    expect(bytesUnder(home).includes(githubToken('reply'))).toBe(false);
    expect((await owner.lineage.impact('cookie.ts')).calls).toMatchObject([
      { id: reply.callId, model: 'scripted', status: 'answered' },
    ]);
    expect((await owner.ledger.verify()).ok).toBe(true);
  });

  it('is on the ledger before it is sent, and its outcome after', async () => {
    let during = [];
    const { owner, models, packet, clock } = await withModel(
      async () => {
        during = await typesOn(owner);
        clock.time += 1500;
        return 'Hello';
      },
      {},
      { on },
    );
    await models.complete(packet);
    expect(during).toEqual(['packet.built', 'model.called']);
    expect((await owner.ledger.list()).items[0]).toMatchObject({
      type: 'model.answered',
      details: { inputTokens: 11, milliseconds: 1500, model: 'scripted' },
    });
  });

  it('is erased with its reply, and with the steps that followed', async () => {
    const { owner, models, home } = await withModel(
      [{ text: 'Zanzibarish', calls: [['note', { word: 'Quixotical' }]] }],
      {},
      { on },
    );
    const sessionId = await converse(owner, [user('Name a word')]);
    const packet = await owner.context.build({ summary: 'Name a word', sessionId });
    const { messageId, text } = await models.complete(packet);
    await owner.context.build({
      summary: 'Judge it',
      parent: packet.id,
      recall: false,
      inputs: [{ title: 'Draft', text: `${text}!` }],
    });
    expect(await owner.lineage.erase('message', messageId)).toMatchObject({ packets: 2 });
    for (const word of ['Zanzibarish', 'Quixotical']) expect(bytesUnder(home).includes(word)).toBe(false);
    expect((await owner.ledger.verify()).ok).toBe(true);
  });
});

describe('what gets through the door', () => {
  it('must be an unaltered packet of this profile', async () => {
    const { docket, models, packet, server } = await withModel(['Hello']);
    const foreign = await docket.as({ profile: 'bo', role: 'owner' }).context.build({ summary: 'Say hello' });
    const parts = [{ ...packet.parts[0], body: 'Other' }];
    for (const given of [
      'Say hello',
      null,
      { text: 'Hi' },
      foreign,
      { ...packet, text: 'Other' },
      { ...packet, parts },
      { ...packet, privacy: 'remote_allowed' },
    ]) {
      await expect(models.complete(given)).rejects.toMatchObject({ code: 'invalid_packet' });
    }
    expect(server.requests).toEqual([]);
    expect((await models.complete(JSON.parse(JSON.stringify(packet)))).text).toBe('Hello');
  });

  it('stays local without an opt-in, also by fallback, and for some types always', async () => {
    const { owner, models, packet, server } = await withModel(['Hello'], { remote: true });
    await expect(models.complete(packet, { role: 'reviewer' })).rejects.toMatchObject(
      failure('remote_not_allowed', 'is remote'),
    );
    const open = { summary: 'Say hello', privacy: 'remote_allowed' };
    for (const more of [{ taskType: 'security.audit' }, { taskType: 'secrets.scan' }, { parent: packet.id }]) {
      await expect(models.complete(await owner.context.build({ ...open, ...more }))).rejects.toMatchObject({
        code: 'remote_not_allowed',
      });
    }
    expect(server.requests).toEqual([]);
    expect((await models.complete(await owner.context.build(open))).text).toBe('Hello');
  });

  it('follows no redirect', async () => {
    const elsewhere = await scriptedModel(['Hello']);
    const { models, packet } = await withModel([
      { status: 307, headers: { location: `${elsewhere.url}/v1/chat/completions` } },
    ]);
    await expect(models.complete(packet)).rejects.toMatchObject(failure('model_error', 'redirect'));
    expect(elsewhere.requests).toEqual([]);
  });

  it('keeps a reply to localOnly content from packets that may leave, and from agents', async () => {
    const { owner, agent, models } = await withModel(['The salary is high'], {}, { config: { localOnly: ['hr/'] } });
    const project = folderWith({ 'hr/pay.md': 'The salary table', 'a.md': 'Bicycles' });
    const sessionId = await converse(owner, [user('Hi')]);
    const harmless = await owner.context.build({ summary: 'Bicycles', project, model: 'scripted' });
    const packet = await owner.context.build({ summary: 'salary', project, sessionId, model: 'scripted' });
    await models.complete(packet);
    expect([harmless, packet].map(({ receipt }) => receipt.localOnly)).toEqual([false, true]);
    for (const more of [{ sessionId }, {}]) {
      expect((await owner.context.build({ summary: 'salary', privacy: 'remote_allowed', ...more })).text).not.toContain(
        'is high',
      );
    }
    expect((await owner.context.build({ summary: 'salary', model: 'scripted' })).text).toContain('is high');
    expect(
      JSON.stringify([await agent.sessions.messages(sessionId), await agent.sessions.search('salary')]),
    ).not.toContain('is high');
    await expect(agent.models.complete(packet)).rejects.toMatchObject({ code: 'forbidden' });
  });

  it('must fit the context window with its instructions and tools, and leave room for the reply', async () => {
    const { owner, models, server } = await withModel(['Hello'], { contextWindow: 1000, maxOutputTokens: 400 });
    const long = 'word '.repeat(700);
    await expect(models.complete(await owner.context.build({ summary: long }))).rejects.toMatchObject(
      failure('over_budget', 'leaves 600'),
    );
    for (const more of [
      { instructions: long },
      { inputs: [{ title: 'Draft', text: long }] },
      { tools: [{ name: 'a', description: long, inputSchema: {} }] },
    ]) {
      await expect(
        owner.context.build({ summary: 'Hi', model: 'default', maxTokens: 5000, ...more }),
      ).rejects.toMatchObject({ code: 'over_budget' });
    }
    expect(server.requests).toEqual([]);
  });

  it('may be a raw prompt where its type is observed, still redacted and routed', async () => {
    const config = { taskTypes: { legacy: { enforcement: 'observe' } } };
    const { owner, models, server } = await withModel(['Hello'], { remote: true }, { config });
    const prompt = `Check ${githubToken()}`;
    await expect(models.complete(prompt, { taskType: 'legacy' })).rejects.toMatchObject({ code: 'remote_not_allowed' });
    await models.complete(prompt, { taskType: 'legacy', privacy: 'remote_allowed' });
    expect(server.bodies[0].messages).toEqual([
      { role: 'user', content: expect.stringMatching(/^Check \[REDACTED:[^\]]+\]$/) },
    ]);
    expect((await owner.lineage.stats()).observed).toEqual([{ taskType: 'legacy', calls: 1 }]);
  });
});

describe.each(['openai', 'anthropic'])('the %s API', (api) => {
  it('streams text and tool calls, with only the key that config names', async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv('TEST_MODEL_KEY', password('key'));
    for (const name of ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY']) vi.stubEnv(name, password('stray'));
    const script = [{ text: 'Hello there', calls: [['clock', { zone: 'UTC' }]] }];
    const { owner, models, server } = await withModel(script, { api, apiKeyEnv: 'TEST_MODEL_KEY' });
    const stream = models.stream(
      await owner.context.build({ summary: 'Hi', tools: [{ name: 'clock', inputSchema: { type: 'object' } }] }),
    );
    expect(await drain(stream)).toEqual(['Hello', ' there']);
    expect(await stream.result).toMatchObject({
      toolCalls: [{ name: 'clock', arguments: '{"zone":"UTC"}' }],
      usage: { outputTokens: 7 },
    });
    expect(server.bodies[0].tools).toHaveLength(1);
    expect(JSON.stringify(server.requests[0].headers)).toContain(password('key'));

    const keyless = await withModel(script, { api });
    await keyless.models.complete(keyless.packet);
    expect(JSON.stringify(keyless.server.requests)).not.toContain(password('stray'));
  });

  it('retries 429 and 5xx, unless the server asks for a long wait', async () => {
    const soon = { 'retry-after': '0' };
    const { models, packet, server } = await withModel(
      [
        { status: 429, headers: soon },
        { status: 503, headers: soon },
        'Hello',
        { status: 429, headers: { 'retry-after': 'Tue, 01 Jan 2030 01:00:00 GMT' } },
      ],
      { api, retries: 2 },
    );
    expect((await models.complete(packet)).text).toBe('Hello');
    await expect(models.complete(packet)).rejects.toMatchObject({
      ...failure('model_error', '429'),
      hint: 'Try again in 3600 s.',
    });
    expect(server.requests).toHaveLength(4);
  });

  it.each([
    ['a lasting 5xx', { status: 500, headers: { 'retry-after': '0' } }, 'answered 500', 2],
    ['a refused request', { status: 400, text: `Bad ${githubToken()}` }, 'Bad [REDACTED', 1],
    ['an empty reply', { text: '' }, 'is empty', 1],
    ['a reply in the wrong shape', { raw: '{"answer": 42}' }, 'shape', 1],
    ['a page of HTML', { raw: '<html></html>' }, 'shape', 1],
    ['silence', { hang: 1 }, 'sent nothing', 1],
  ])('makes an error of %s', async (_, reply, message, requests) => {
    const { owner, models, packet, server } = await withModel([reply], {
      api,
      retries: 1,
      timeoutSeconds: reply.hang ? 1 : 60,
    });
    await expect(models.complete(packet)).rejects.toMatchObject(failure('model_error', message));
    expect(server.requests).toHaveLength(requests);
    expect(await typesOn(owner)).toEqual(['packet.built', 'model.called', 'model.failed']);
  });

  it.each([false, true])('fails on a truncated stream (dropped: %s), and adds no message', async (drop) => {
    const { owner, models, server } = await withModel([{ text: 'Hello there', cut: 3, drop }], { api });
    const sessionId = await converse(owner, [user('Hi')]);
    const packet = await owner.context.build({ summary: 'Hi', sessionId });
    await expect(drain(models.stream(packet))).rejects.toMatchObject({ code: 'model_error' });
    expect(await owner.context.calls(packet.id)).toMatchObject([{ status: 'failed' }]);
    expect((await owner.sessions.get(sessionId)).messages).toBe(1);
    expect(server.requests).toHaveLength(1);
  });

  it('is cancelled by leaving the loop, and records the partial reply', async () => {
    const { owner, models, packet } = await withModel([{ text: 'Hello there', hang: 3 }], { api });
    for await (const _ of models.stream(packet)) break;
    expect(await owner.context.calls(packet.id)).toMatchObject([
      { status: 'cancelled', text: expect.stringContaining('Hello') },
    ]);
  });
});
