import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { githubToken, password } from '../support/credentials.ts';
import { describeOnBoth } from '../support/databases.ts';
import { bytesUnder, referenceCount } from '../support/docket.ts';
import { afterCalling, afterReading, gatewayTo } from '../support/gateway.ts';
import { commit, remember, setBlock } from '../support/memory.ts';
import { assistant, user } from '../support/sessions.ts';

const CHAT = '/v1/chat/completions';
const TOKEN = githubToken();
const PLACEHOLDERS = /\[REDACTED:[^\]]+\]/g;
const base64 = (text) => Buffer.from(text).toString('base64');

describe('a request', () => {
  const odd = (word) =>
    `{ "seed":12345678901234567890123, "x":1.0e+2,\n"messages" : [ {"role":"user","content":[{"type":"text","text":"caf\\u00e9 \\/"},{"type":"text","text":"${word}","cache_control":{"type":"ephemeral"}}], "2":0,"1":0} ],"model":"m" }\n`;

  it('is forwarded byte for byte apart from masking, and identically after a restart', async () => {
    const { post, upstream, settle, owner } = await gatewayTo(['Hi']);
    for (const word of ['plain', TOKEN, TOKEN]) {
      await post(CHAT, odd(word));
      await settle();
    }
    const [plain, masked, again] = upstream.requests.map(({ body }) => body);
    expect([plain, masked.replace(PLACEHOLDERS, 'X'), again]).toEqual([odd('plain'), odd('X'), masked]);
    const packet = await owner.context.get('last');
    expect(packet).toMatchObject({
      tokens: referenceCount(packet.text),
      policy: { redactions: 1 },
      receipt: { adopted: true },
    });
  });

  it.each([
    ['a repeated key', CHAT, `{"messages":[{"role":"user","content":"${TOKEN}","content":"Hi"}]}`],
    ['an escaped spelling', CHAT, `{"messages":[{"role":"user","content":"\\u0067${TOKEN.slice(1)}"}]}`],
    ['a key', CHAT, { [TOKEN]: 1, messages: [{ ...user('Hi'), [TOKEN]: 1 }] }],
    ['an unknown field', CHAT, { messages: [user('Hi')], extra: { deep: [{ password: password() }] } }],
    [
      'a tool definition',
      CHAT,
      { messages: [user('Hi')], tools: [{ type: 'function', function: { name: 'a', description: TOKEN } }] },
    ],
    [
      'arguments',
      CHAT,
      {
        messages: [
          {
            role: 'assistant',
            tool_calls: [{ id: 'a', function: { name: 'a', arguments: JSON.stringify({ password: password() }) } }],
          },
        ],
      },
    ],
    [
      "an input that looks like the provider's",
      '/v1/messages',
      {
        messages: [
          assistant([{ type: 'tool_use', id: 'a', name: 'a', input: { type: 'thinking', signature: TOKEN } }]),
        ],
      },
    ],
    ['a system block', '/v1/messages', { system: [{ type: 'text', text: TOKEN }], messages: [user('Hi')] }],
    [
      'a text document',
      '/v1/messages',
      { messages: [user([{ type: 'document', source: { type: 'text', media_type: 'text/plain', data: TOKEN } }])] },
    ],
    [
      'a text file in base64',
      '/v1/responses',
      { input: [user([{ type: 'input_file', file_data: `data:text/plain;base64,${base64(TOKEN)}` }])] },
    ],
    ['a plain input', '/v1/responses', { instructions: TOKEN, input: TOKEN }],
    ['embeddings', '/v1/embeddings', { input: [TOKEN] }],
    ['a token count', '/v1/messages/count_tokens', { messages: [user(TOKEN)] }],
    ['a batch', '/v1/messages/batches', { requests: [{ params: { messages: [user(TOKEN)] } }] }],
    ['an unknown route', '/v2/new', { text: TOKEN }],
  ])('has the secret masked in %s', async (_, path, body) => {
    const { post, upstream, settle, home } = await gatewayTo([{ raw: '{}' }]);
    expect((await post(path, body)).status).toBe(200);
    await settle();
    const sent = upstream.requests[0].body;
    for (const secret of [TOKEN.slice(1), password(), base64(TOKEN)])
      expect([sent.includes(secret), bytesUnder(home).includes(secret)]).toEqual([false, false]);
    expect(JSON.parse(sent) && sent).toMatch(new RegExp(`REDACTED|${base64('[REDACTED')}`));
  });

  it('keeps signed thinking and images unchanged and counts them as unscanned, or refuses images', async () => {
    const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: base64(TOKEN) } };
    const body = JSON.stringify({
      messages: [user([image]), assistant([{ type: 'thinking', thinking: TOKEN, signature: 'abc' }]), user('Go on')],
    });
    const { post, upstream, owner, home } = await gatewayTo(['Hi']);
    await post('/v1/messages', body);
    expect([
      upstream.requests[0].body,
      (await owner.context.get('last')).receipt.unscanned,
      bytesUnder(home).includes(TOKEN),
    ]).toEqual([body, 2, false]);
    const strict = await gatewayTo(['Hi'], { config: { gateway: { binary: 'refuse' } } });
    expect(await strict.post('/v1/messages', body)).toMatchObject({
      status: 403,
      body: { type: 'error', error: { type: 'permission_error' } },
    });
  });

  it('is scanned if it is compressed, and refused if it cannot be scanned', async () => {
    const { post, upstream, url } = await gatewayTo(['Hi']);
    await fetch(url() + CHAT, {
      method: 'POST',
      headers: { 'content-encoding': 'gzip' },
      body: gzipSync(JSON.stringify({ messages: [user(TOKEN)] })),
    });
    expect(upstream.bodies[0].messages[0].content).toMatch(PLACEHOLDERS);
    const statuses = [];
    for (const body of [
      `--form\n${TOKEN}`,
      `{"a":1} "${TOKEN}"`,
      `{"a":1 "${TOKEN}"}`,
      `{"messages":[1,]}`,
      `["${TOKEN}"]`,
      `{"a":${'['.repeat(500)}${']'.repeat(500)}}`,
      { input: [[1, 2]] },
    ]) {
      statuses.push((await post('/v1/embeddings', body)).status);
    }
    statuses.push((await post(CHAT, { messages: [] }, { origin: 'http://other.example' })).status);
    expect([statuses, upstream.requests.length]).toEqual([[400, 400, 400, 400, 400, 400, 403, 403], 1]);
  });

  it.each([
    ['/work/.env', 'a forbidden path'],
    ['/work/hr/pay.md', 'marked localOnly'],
  ])('has the result of reading %s withheld', async (path, why) => {
    const { post, upstream, home } = await gatewayTo(['Hi'], { config: { localOnly: ['hr/'] } });
    await post(CHAT, afterReading('harmless.md', 'Plain'));
    await post(CHAT, afterReading(path, 'Plain'));
    await post(CHAT, afterReading(path, [{ type: 'text', text: 'Salaries' }]));
    expect(upstream.bodies.map(({ messages }) => messages[2].content)).toEqual([
      'Plain',
      ...Array(2).fill(`[Docket withheld this result: ${path} is ${why}.]`),
    ]);
    expect(bytesUnder(home).includes('Salaries')).toBe(false);
  });

  const read = { name: 'Read', input: { file_path: 'hr/pay.md' } };
  const items = [
    { type: 'function_call', call_id: 'c1', name: read.name, arguments: JSON.stringify(read.input) },
    { type: 'function_call_output', call_id: 'c1', output: 'Salaries' },
  ];
  const blocks = [
    assistant([{ type: 'tool_use', id: 'c1', ...read }]),
    user([{ type: 'tool_result', tool_use_id: 'c1', content: 'Salaries' }]),
  ];
  it.each([
    ['/v1/messages/count_tokens', { messages: blocks }],
    ['/v1/responses/input_tokens', { input: items }],
    ['/v1/responses/compact', { input: items }],
  ])('to %s has a restricted result withheld too, and is not a turn of a session', async (route, body) => {
    const { post, upstream } = await gatewayTo([{ raw: '{}' }], {
      config: { localOnly: ['hr/'], gateway: { maxTokens: 5 } },
    });
    const { headers } = await post(route, body);
    expect(upstream.requests[0].body).toBe(
      JSON.stringify(body).replace('Salaries', '[Docket withheld this result: hr/pay.md is marked localOnly.]'),
    );
    expect(headers.get('docket-session')).toBeNull();
  });

  it.each([
    ['Bash', { command: 'grep -rn -C1 pay .' }, true],
    ['Grep', { pattern: 'pay' }, true],
    ['Read', { file_path: 'search.md' }, false],
  ])("has a restricted file's lines withheld from a search: %s", async (name, input, isSearch) => {
    const { post, upstream } = await gatewayTo(['Hi'], { config: { localOnly: ['hr/'] } });
    const output = './hr/pay-2026.md-1-Salaries\n./hr/pay-2026.md:2:pay 100\n--\nsrc/pay.ts:7:see hr/pay.md: pay';
    await post(CHAT, afterCalling(name, input, output));
    const notice = '[Docket withheld this line: ./hr/pay-2026.md is marked localOnly.]';
    expect(upstream.bodies[0].messages[2].content).toBe(
      isSearch ? `${notice}\n${notice}\n--\nsrc/pay.ts:7:see hr/pay.md: pay` : output,
    );
  });
});

describeOnBoth("a gateway's sessions", (on) => {
  it('are identified by a history or a header, and store each part once', async () => {
    const { post, owner, settle } = await gatewayTo((_, count) => `Reply ${count}`, { on });
    const say = async (messages, headers) => {
      const answer = await post(CHAT, { messages }, headers);
      await settle();
      return answer.headers.get('docket-session');
    };
    const first = await say([user('Hi')]);
    const second = await say([user('Hi')]);
    expect(await say([user('Hi'), assistant(' Reply 1\n'), user('More')])).toBe(first);
    expect(await say([user('Hi'), assistant('Reply 2'), user('Other')])).toBe(second);
    expect(second).not.toBe(first);
    const named = await say([user('One')], { 'docket-session': 'ticket-7' });
    expect(await say([user('A summary'), assistant('Fine'), user('Two')], { 'docket-session': 'ticket-7' })).toBe(
      named,
    );
    expect(await say([user('Three')], { 'docket-session': named })).toBe(named);
    expect((await owner.sessions.messages(named)).items.map(({ content }) => content)).toEqual([
      'One',
      'Reply 5',
      'Two',
      'Reply 6',
      'Three',
      'Reply 7',
    ]);

    const { packets } = (await owner.sessions.export(first)).document;
    expect(packets.map(({ inherited, parts }) => [inherited, parts.length])).toEqual([
      [undefined, 2],
      [2, 2],
    ]);
    expect((await owner.context.get(packets[1].id)).parts).toHaveLength(4);
    await owner.lineage.erase('packet', packets[0].id);
    await expect(owner.context.get(packets[1].id)).rejects.toMatchObject({ code: 'erased' });
    expect(await say([user('Hi'), assistant('Reply 1'), user('More'), assistant('Reply 3'), user('Again')])).toBe(
      first,
    );
    expect((await owner.context.get('last')).parts).toHaveLength(6);
    expect((await owner.ledger.verify()).ok).toBe(true);
  });
});

it.each([
  [
    CHAT,
    (messages) => ({ messages: [{ role: 'system', content: 'Own' }, ...messages] }),
    ({ messages }) => messages[0].content + messages[1].content,
  ],
  [
    '/v1/messages',
    (messages) => ({ system: [{ type: 'text', text: 'Own' }], messages }),
    ({ system }) => system.map(({ text }) => text).join(''),
  ],
  ['/v1/messages', (messages) => ({ messages }), ({ system }) => `Own${system}`],
  ['/v1/responses', (input) => ({ instructions: 'Own', input }), ({ instructions }) => instructions],
])('adds memory to %s once, and keeps its bytes the same for the session', async (path, request, systemOf) => {
  const { post, owner, upstream, settle } = await gatewayTo(['Hello'], { config: { gateway: { memory: true } } });
  await commit(owner, setBlock('persona', 'Be "terse".'));
  await remember(owner, 'The team drinks tea');
  await post(path, request([user('Tea?')]));
  await commit(owner, setBlock('persona', 'Be wordy.'));
  await settle();
  await post(path, request([user('Tea?'), assistant('Hello'), user('Coffee?')]));
  await post(path, request([user('Another talk')]));
  const [first, second, other] = upstream.bodies.map(systemOf);
  expect([first, second, other]).toEqual([
    expect.stringMatching(/^Own[\s\S]*Be "terse"[\s\S]*drinks tea/),
    first,
    expect.stringContaining('wordy'),
  ]);
});

it('in observe mode changes and refuses nothing, reports what it would mask, and still stores no secret', async () => {
  const config = { gateway: { observe: true, maxTokens: 1, stopBlocked: true } };
  const { post, upstream, log, owner, settle, home } = await gatewayTo(
    [{ calls: [['Bash', { command: 'rm -rf /' }]] }],
    { config },
  );
  const body = JSON.stringify(afterReading('app.txt', TOKEN));
  expect((await post(CHAT, body)).status).toBe(200);
  await settle();
  expect([upstream.requests[0].body, log[0].wouldMask, bytesUnder(home).includes(TOKEN)]).toEqual([
    body,
    ['github-token'],
    false,
  ]);
  expect((await owner.context.get('last')).receipt.notes[0]).toContain('Observe');
  expect(await owner.context.calls('last')).toMatchObject([{ toolCalls: [{ level: 'block' }] }]);
});

it('in observe mode reports a restricted read, and stores neither its content nor a secret that the reply repeats', async () => {
  const { post, upstream, log, settle, home } = await gatewayTo([`I see ${password()} there`], {
    config: { gateway: { observe: true } },
  });
  await post(CHAT, afterReading('app.yaml', `password: ${password()}`));
  await settle();
  expect(bytesUnder(home).includes(password())).toBe(false);
  await post(CHAT, afterReading('.env', 'Salaries'));
  await settle();
  expect(log.map(({ wouldWithhold }) => wouldWithhold)).toEqual([false, true]);
  expect([upstream.bodies[1].messages[2].content, bytesUnder(home).includes('Salaries')]).toEqual(['Salaries', false]);
});

it.each([
  ['before', (filler) => `${filler}\nTea?`],
  ['after', (filler) => `Tea?\n${filler}`],
])('recalls memory for a question with boilerplate %s it', async (_, wrap) => {
  const { post, owner, upstream } = await gatewayTo(['Hello'], { config: { gateway: { memory: true } } });
  await remember(owner, 'The team drinks tea');
  await post(CHAT, { messages: [user(wrap('<open>editor tabs</open>\n'.repeat(200)))] });
  expect(upstream.bodies[0].messages[0].content).toContain('drinks tea');
});

it("accepts an upstream's address with or without /v1", async () => {
  const { post, upstream } = await gatewayTo(['Hi'], { base: '/v1' });
  for (const path of [CHAT, '/chat/completions']) await post(path, { messages: [user('Hi')] });
  expect(upstream.requests.map(({ path }) => path)).toEqual([CHAT, CHAT]);
});

it('refuses a background request where the guard must see each reply', async () => {
  const { post, upstream } = await gatewayTo(['Hi'], { config: { gateway: { stopBlocked: true } } });
  const ask = async (background) => (await post('/v1/responses', { input: 'Hi', background })).status;
  expect([await ask(true), await ask(false), upstream.requests.length]).toEqual([403, 200, 1]);
});

it('with metadataOnly stores counts and usage, and no text', async () => {
  const { post, owner, settle, home } = await gatewayTo(
    [{ text: 'Replyword', calls: [['Write', { path: 'Argumentword' }]] }],
    { config: { gateway: { metadataOnly: true } } },
  );
  await post(
    CHAT,
    afterReading('Pathword', `Resultword ${TOKEN}`, { tools: [{ description: 'Toolword' }], user: 'Userword' }),
  );
  await settle();
  expect(bytesUnder(home).toString('latin1')).not.toMatch(/(Reply|Argument|Path|Result|Tool|User)word|the port/);
  expect((await owner.context.get('last')).policy.redactions).toBe(1);
  expect(await owner.context.calls('last')).toMatchObject([{ usage: { outputTokens: 7 } }]);
});
