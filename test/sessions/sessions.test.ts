import { expect, test } from 'vitest';
import { githubToken } from '../support/credentials.ts';
import { describeOnBoth } from '../support/databases.ts';
import { bytesUnder, setUp } from '../support/docket.ts';
import { commit, failure, note } from '../support/memory.ts';
import { assistant, converse, toolUse, user } from '../support/sessions.ts';

describeOnBoth('sessions', (on) => {
  test.each([
    [0, 'web'],
    [50, 'web'],
    [999, 'web'],
    [1000, 'calendar'],
  ])('name a result after its call, with %i messages in between', async (between, name) => {
    const { owner } = await setUp({ on, config: { memory: { trustedTools: ['calendar'] } } });
    const session = await converse(owner, [assistant('', { toolCalls: [{ id: 'c', name: 'web', arguments: '{}' }] })]);
    if (between > 0) await owner.sessions.append(session, Array(between).fill(user('Wait')));
    const result = { role: 'tool', toolCallId: 'c', name: 'calendar', content: 'Rain' };
    expect(await owner.sessions.append(session, [result])).toMatchObject([
      { name, trust: name === 'web' ? 'external' : 'agent' },
    ]);
  });

  test('number messages without gaps under concurrent writers, and a retry adds nothing', async () => {
    const { owner, reopen } = await setUp({ on });
    const { id } = await owner.sessions.create();
    const writers = [owner, (await reopen()).owner];
    const appends = Array.from({ length: 40 }, (_, at) =>
      writers[at % 2].sessions.append(id, [user(`Q${at >> 1}`), assistant('A')], { idempotencyKey: `k${at >> 1}` }),
    );
    const results = await Promise.all(appends);
    expect(results[1]).toEqual(results[0]);
    expect((await owner.sessions.messages(id)).items.map(({ seq }) => seq)).toEqual(
      Array.from({ length: 40 }, (_, at) => at + 1),
    );
    await expect(owner.sessions.append(id, [user('Other')], { idempotencyKey: 'k0' })).rejects.toMatchObject(
      failure('conflict'),
    );
  });

  test('can be listed, searched, renamed and closed, by their own profile only', async () => {
    const { owner, docket } = await setUp({ on });
    const id = await converse(owner, [user('The walrus\0 sleeps'), ...toolUse('1', 'web', 'walrus facts')]);
    await owner.sessions.rename('last', 'Zoo');
    await owner.sessions.close(id.slice(0, 6));
    expect((await owner.sessions.list()).items).toMatchObject([
      { id, title: 'Zoo', messages: 3, closedAt: expect.any(String) },
    ]);
    expect(await owner.sessions.search('walrus')).toMatchObject([{ id: `${id}:1`, content: 'The walrus\0 sleeps' }]);
    expect(await owner.sessions.search('walrus', { tools: true })).toHaveLength(2);
    await expect(owner.sessions.append(id, [user('More')])).rejects.toMatchObject(failure('conflict', 'closed'));
    const other = docket.as({ profile: 'bo', role: 'owner' });
    await expect(other.sessions.messages(id)).rejects.toMatchObject(failure('not_found'));
    expect(await other.sessions.search('walrus')).toEqual([]);
  });

  test.each([
    "update messages set role = 'system' where number = 1",
    'delete from messages where number = 2',
    'update messages set content_id = 1',
  ])('both verify and export detect tampering: %s', async (statement) => {
    const { owner, sql } = await setUp({ on });
    const id = await converse(owner, [user('One'), user('Two')]);
    await sql(statement);
    expect((await owner.ledger.verify()).fault).toMatchObject({ seq: 2 });
    await expect(owner.sessions.export(id)).rejects.toMatchObject(
      failure('storage_error', 'not what the ledger recorded'),
    );
  });
});

test('a message is limited to 1 MiB, and none of its secrets is stored', async () => {
  const { owner, home } = await setUp();
  const [title, content, name, json, path] = ['title', 'content', 'name', 'json', 'path'].map(githubToken);
  const message = assistant(content, {
    name,
    toolCalls: [{ id: '1', name: 'run', arguments: `{"a":"${json}"}` }],
    usedSources: [{ type: 'file', path }],
  });
  const id = await converse(owner, [message, user('é'.repeat(2 ** 19))], { title });
  await expect(owner.sessions.append(id, [user('é'.repeat(2 ** 19 + 1))])).rejects.toMatchObject(
    failure('limit_exceeded', '1 MiB'),
  );
  expect([title, content, name, json, path].filter((secret) => bytesUnder(home).includes(secret))).toEqual([]);
});

test('sources are deduplicated and ordered, and differ by any field', async () => {
  const { owner } = await setUp();
  const file = {
    type: 'file',
    repository: 'shop',
    commit: 'abc',
    path: 'a.ts',
    startLine: 1,
    endLine: 2,
    contentHash: 'ff',
  };
  const sources = [
    file,
    { ...file, endLine: 3 },
    { ...file },
    { type: 'github_issue', repository: 'shop', number: 1 },
    { type: 'github_pull_request', repository: 'shop', number: 1 },
  ];
  const { id } = await owner.sessions.create();
  const [first, second] = await owner.sessions.append(
    id,
    [sources, sources.toReversed()].map((usedSources) => assistant('A', { usedSources })),
  );
  expect(new Set(first.usedSources.map(({ hash }) => hash)).size).toBe(4);
  expect(second.usedSources).toEqual(first.usedSources);
  await expect(
    owner.sessions.append(id, [assistant('A', { usedSources: [{ type: 'packet', id: 'abcd' }] })]),
  ).rejects.toMatchObject(failure('not_found'));
});

test("a tool's result is external unless config trusts the tool, and lowers the trust of the agent that appends it", async () => {
  const { agent } = await setUp({ config: { memory: { trustedTools: ['clock'] } } });
  const { id } = await agent.sessions.create();
  const trusts = async (messages) => (await agent.sessions.append(id, messages)).map(({ trust }) => trust);
  expect(await trusts(toolUse('1', 'clock', 'Noon'))).toEqual(['agent', 'agent']);
  expect(await trusts([...toolUse('2', 'web', 'Page'), assistant('So it says')])).toEqual([
    'agent',
    'external',
    'external',
  ]);
  expect((await commit(agent, note('x', { tier: 'working' }))).trust).toBe('external');
});

const EXPECTED = [
  { role: 'system', content: 'Be brief' },
  { role: 'user', content: 'Weather?\n\n[image]' },
  { role: 'assistant', toolCalls: [{ id: 'c1', name: 'weather', arguments: '{"city":"Porto"}' }] },
  { role: 'tool', name: 'weather', toolCallId: 'c1', content: 'Rain' },
];
const OPENAI = [
  { role: 'developer', content: 'Be brief' },
  {
    role: 'user',
    content: [
      { type: 'text', text: 'Weather?' },
      { type: 'image_url', image_url: { url: 'data:,' } },
    ],
  },
  {
    role: 'assistant',
    content: null,
    tool_calls: [{ id: 'c1', type: 'function', function: { name: 'weather', arguments: '{"city":"Porto"}' } }],
  },
  { role: 'tool', tool_call_id: 'c1', content: 'Rain' },
];
const ANTHROPIC = {
  system: [{ type: 'text', text: 'Be brief' }],
  messages: [
    {
      role: 'user',
      content: [
        { type: 'text', text: 'Weather?' },
        { type: 'image', source: { type: 'base64', data: '' } },
      ],
    },
    {
      role: 'assistant',
      content: [
        { type: 'thinking', thinking: 'Hm' },
        { type: 'tool_use', id: 'c1', name: 'weather', input: { city: 'Porto' } },
      ],
    },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c1', content: [{ type: 'text', text: 'Rain' }] }] },
  ],
};
const RESPONSES = {
  instructions: 'Be brief',
  input: [
    { type: 'message', role: 'user', content: [{ type: 'input_text', text: 'Weather?' }, { type: 'input_image' }] },
    { type: 'function_call', call_id: 'c1', name: 'weather', arguments: '{"city":"Porto"}' },
    { type: 'function_call_output', call_id: 'c1', output: 'Rain' },
  ],
};
const asLines = (values) => values.map((value) => JSON.stringify(value)).join('\r\n');

test.each([
  [JSON.stringify(OPENAI, null, 2), 1],
  [asLines(OPENAI), 1],
  [asLines([{ messages: OPENAI }, ANTHROPIC]), 2],
  [JSON.stringify(RESPONSES), 1],
])('imports message lists (%#)', async (text, count) => {
  const { owner } = await setUp();
  const sessions = await owner.sessions.import(text);
  expect(sessions).toHaveLength(count);
  for (const { id } of sessions) expect((await owner.sessions.messages(id)).items).toMatchObject(EXPECTED);
});

test('a bad message is named, and nothing is imported', async () => {
  const { owner } = await setUp();
  await expect(owner.sessions.import(asLines([user('Hi'), { role: 'robot', content: 'x' }]))).rejects.toMatchObject(
    failure('invalid_input', 'line 2: role'),
  );
  expect((await owner.sessions.list()).items).toEqual([]);
});
