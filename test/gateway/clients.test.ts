import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { verifyPack } from '../../src/index.ts';
import { password } from '../support/credentials.ts';
import { describeOnBoth } from '../support/databases.ts';
import { bytesUnder, cliIn } from '../support/docket.ts';
import { gatewayTo } from '../support/gateway.ts';
import { scriptedModel } from '../support/model.ts';
import { anthropic, apiKey, openai } from '../support/official-clients.ts';
import { scratch } from '../support/scratch.ts';
import { serving, startCommand } from '../support/server.ts';

/** Agent loops, one per client. Each runs a task to its end and returns the replies. `run` executes a tool call. */
const LOOPS = {
  async chat(url, stream, run) {
    const [messages, replies] = [
      [
        { role: 'system', content: 'Be brief' },
        { role: 'user', content: 'Change the port' },
      ],
      [],
    ];
    for (const { completions } = openai(url).chat; ; ) {
      const request = { model: 'scripted', messages };
      const { message } = (
        await (stream ? completions.stream(request).finalChatCompletion() : completions.create(request))
      ).choices[0];
      replies.push(message);
      if (!message.tool_calls?.length) return replies;
      messages.push(
        message,
        ...message.tool_calls.map(({ id, function: call }) => ({
          role: 'tool',
          tool_call_id: id,
          content: run(call.name, JSON.parse(call.arguments)),
        })),
      );
    }
  },
  responses: (...args) => overResponses(false, ...args),
  'responses by previous_response_id': (...args) => overResponses(true, ...args),
  async anthropic(url, stream, run) {
    const [messages, replies] = [[{ role: 'user', content: 'Change the port' }], []];
    for (const client = anthropic(url); ; ) {
      const request = { model: 'scripted', max_tokens: 100, system: 'Be brief', messages };
      const { content } = await (stream
        ? client.messages.stream(request).finalMessage()
        : client.messages.create(request));
      replies.push(content);
      const results = content
        .filter(({ type }) => type === 'tool_use')
        .map(({ id, name, input }) => ({ type: 'tool_result', tool_use_id: id, content: run(name, input) }));
      if (results.length === 0) return replies;
      messages.push({ role: 'assistant', content }, { role: 'user', content: results });
    }
  },
};

async function overResponses(isStored, url, stream, run) {
  const replies = [];
  for (
    let request = {
      model: 'scripted',
      instructions: 'Be brief',
      input: [{ role: 'user', content: 'Change the port' }],
    };
    ;
  ) {
    const { responses } = openai(url);
    const { id, output } = await (stream ? responses.stream(request).finalResponse() : responses.create(request));
    replies.push(output);
    const results = output
      .filter(({ call_id }) => call_id)
      .map((call) => ({
        type: 'function_call_output',
        call_id: call.call_id,
        output: run(call.name, JSON.parse(call.arguments)),
      }));
    if (results.length === 0) return replies;
    request = isStored
      ? { ...request, previous_response_id: id, input: results }
      : { ...request, input: [...request.input, ...output, ...results] };
  }
}

const SECRET = `${password()}\\x`;
const FILE = `port: 80\npassword: '${SECRET}'\n`;

/** A scripted model that reads a file, and writes back what it was shown with one change. */
const editor = (body, count) => {
  const shown = /port: 80\\n.*?'\\n/.exec(JSON.stringify(body))?.[0];
  return [
    { text: 'Let me look.', calls: [['Read', { file_path: 'app.yaml' }]] },
    shown && { calls: [['Write', { file_path: 'app.yaml', content: JSON.parse(`"${shown}"`).replace('80', '81') }]] },
    'Done ✓',
  ][(count - 1) % 3];
};

describeOnBoth('the official clients', (on) => {
  it.each(
    Object.keys(LOOPS).flatMap((name) => [
      [name, false],
      [name, true],
    ]),
  )('edit a file with a secret over %s (streaming: %s) as they would directly', async (name, stream) => {
    const { url, upstream, owner, settle, home } = await gatewayTo(editor, { on });
    const written = [];
    const run = (tool, { content }) => (tool === 'Read' ? FILE : written.push(content) && 'Written');
    const through = await LOOPS[name](url(), stream, run);
    const sent = JSON.stringify(upstream.requests);
    expect(through).toEqual(await LOOPS[name](upstream.url, stream, run));
    expect(written).toEqual(Array(2).fill(FILE.replace('80', '81')));
    expect([sent.includes(password()), sent.includes(apiKey)]).toEqual([false, true]);

    await settle();
    const [session, ...others] = (await owner.sessions.list()).items;
    const { document } = await owner.sessions.export(session.id);
    expect([others, document.messages.map(({ role }) => role).join(' ')]).toEqual([
      [],
      'system user assistant tool assistant tool assistant',
    ]);
    expect([(await verifyPack(document)).ok, (await owner.ledger.verify()).ok]).toEqual([true, true]);
    expect((await owner.lineage.impact('app.yaml')).calls[0]).toMatchObject({
      status: 'answered',
      usage: { inputTokens: 11, outputTokens: 7 },
    });
    expect((await owner.ledger.list({ type: 'placeholder.restored' })).items).toMatchObject([
      { details: { tool: 'Write' } },
    ]);
    for (const secret of [password(), apiKey]) expect(bytesUnder(home).includes(secret)).toBe(false);
  });
});

it("forwards the provider's errors, and returns its own refusals as errors that clients do not retry", async () => {
  const headers = { 'retry-after': '7', 'request-id': 'req_1' };
  const { url, upstream, settle, owner } = await gatewayTo([{ status: 429, text: `Slow down, ${apiKey}`, headers }], {
    config: { gateway: { maxTokens: 200 } },
  });
  const request = (content) => ({ model: 'scripted', max_tokens: 9, messages: [{ role: 'user', content }] });
  const limited = await anthropic(url(), { maxRetries: 0 })
    .messages.create(request('Hi'), { headers: { 'anthropic-beta': 'x-1' } })
    .catch((error) => error);
  expect([limited.status, limited.headers.get('retry-after'), limited.requestID, limited.error.error.message]).toEqual([
    429,
    '7',
    'req_1',
    `Slow down, ${apiKey}`,
  ]);
  expect(upstream.requests[0].headers['anthropic-beta']).toBe('x-1');

  const long = request('word '.repeat(300));
  await expect(openai(url()).chat.completions.create(long)).rejects.toMatchObject({
    status: 400,
    code: 'context_length_exceeded',
  });
  await expect(anthropic(url()).messages.create(long)).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining('prompt is too long'),
  });
  expect(upstream.requests).toHaveLength(1);
  await settle();
  expect(await owner.context.calls('last')).toMatchObject([
    { status: 'failed', problem: '429 Slow down, [REDACTED:api-key]' },
  ]);
});

it("under serve, requires a Docket key and adds the team's provider key if config has one", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('TEAM_KEY', password('team'));
  const upstream = await scriptedModel(['Hello']);
  const models = { own: upstream.model, team: { ...upstream.model, api: 'anthropic', apiKeyEnv: 'TEAM_KEY' } };
  const { url, keyFor, owner } = await serving({ config: { models } });
  const key = await keyFor('agent', { name: 'dev' });
  const request = { model: 'scripted', max_tokens: 9, messages: [{ role: 'user', content: 'Hi' }] };

  await openai(`${url}/gateway/own`, { defaultHeaders: { 'docket-key': key } }).chat.completions.create(request);
  await anthropic(`${url}/gateway/team`, { apiKey: key }).messages.create(request);
  expect(upstream.requests.map(({ path, headers }) => [path, headers.authorization ?? headers['x-api-key']])).toEqual([
    ['/v1/chat/completions', `Bearer ${apiKey}`],
    ['/v1/messages', password('team')],
  ]);
  expect(JSON.stringify(upstream.requests)).not.toContain(key);
  expect((await owner.context.list()).items).toMatchObject([{ actor: 'dev' }, { actor: 'dev' }]);

  await expect(openai(`${url}/gateway/own`).chat.completions.create(request)).rejects.toMatchObject({ status: 401 });
  await expect(openai(`${url}/gateway/team`, { apiKey: key }).files.list()).rejects.toMatchObject({ status: 403 });
  await expect(
    anthropic(`${url}/gateway/team`, { apiKey: await keyFor('auditor') }).messages.create(request),
  ).rejects.toMatchObject({ status: 403 });
});

describe.skipIf(spawnSync('python3', ['-c', 'import openai']).status !== 0)("Python's openai", () => {
  const SCRIPT = `import json, sys, openai
client = openai.OpenAI(base_url=sys.argv[1] + "/v1", api_key=sys.argv[2])
for streams in (False, True):
    messages = [{"role": "user", "content": "Change the port"}]
    while messages[-1]["role"] != "assistant":
        if streams:
            with client.chat.completions.stream(model="scripted", messages=messages) as stream:
                reply = stream.get_final_completion().choices[0].message
        else:
            reply = client.chat.completions.create(model="scripted", messages=messages).choices[0].message
        messages.append(reply.model_dump(exclude_none=True))
        messages += [{"role": "tool", "tool_call_id": call.id, "content": sys.argv[3]} for call in reply.tool_calls or []]
    print(json.dumps(messages))`;

  it('gets the same results through the built command as directly', async () => {
    const upstream = await scriptedModel(editor);
    const docket = cliIn(scratch());
    const gateway = await startCommand(['gateway', '--upstream', upstream.url, '--home', docket.home], {
      cwd: scratch(),
    });
    const run = async (url) =>
      (await promisify(execFile)('python3', ['-c', SCRIPT, url, apiKey, FILE], { env: { PATH: process.env.PATH } }))
        .stdout;
    const through = await run(gateway.url);
    expect(JSON.stringify(upstream.requests)).not.toContain(password());
    expect([through, through.split('port: 81').length]).toEqual([await run(upstream.url), 3]);
    expect((await docket(['packet', 'show', 'last'])).stdout).toMatch(
      /Change the port[\s\S]*result of Read[\s\S]*REDACTED/,
    );
  });
});
