import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { describeOnBoth } from '../support/databases.ts';
import { bytesUnder, setUp } from '../support/docket.ts';
import { folderWith, scratch } from '../support/scratch.ts';
import {
  asLog,
  asZstd,
  claudeLines,
  claudeTool,
  codexItem,
  codexMeta,
  codexSays,
  cursorSays,
  linesOf,
  saved,
  TIME,
} from '../support/transcripts.ts';

const EXCHANGE = ['user: Why?', 'assistant: <read>', 'tool: Source', 'assistant: Because.'];
const INPUT = { path: 'src/a.ts' };

const claudeCode = (cwd) => {
  const line = claudeLines({ cwd });
  return asLog([
    { type: 'file-history-snapshot', snapshot: {} },
    line('user', 'Why?'),
    line('assistant', [{ type: 'thinking', thinking: 'Hm' }]),
    ...claudeTool(line, 'c1', 'read', INPUT, 'Source'),
    line('assistant', [{ type: 'text', text: 'Because.' }]),
  ]);
};
const codex = (cwd = '/home/ana/shop', id = 'thread-1') =>
  asLog([
    codexMeta(id, cwd),
    codexSays('user', 'Why?'),
    { timestamp: TIME, type: 'event_msg', payload: { type: 'user_message', message: 'Why?' } },
    codexItem({ type: 'reasoning', summary: [] }),
    codexItem({ type: 'function_call', call_id: 'c1', name: 'read', arguments: JSON.stringify(INPUT) }),
    codexItem({ type: 'function_call_output', call_id: 'c1', output: 'Source' }),
    codexSays('assistant', 'Because.'),
  ]);
const GEMINI_HEADER = { sessionId: 'chat-1', projectHash: 'abc', startTime: TIME };
const GEMINI_RESULT = [{ functionResponse: { id: 'c1', name: 'read', response: { output: 'Source' } } }];
const GEMINI = [
  { id: '1', timestamp: TIME, type: 'user', content: [{ text: 'Why?' }] },
  { id: '2', type: 'gemini', content: '', toolCalls: [{ id: 'c1', name: 'read', args: INPUT, result: GEMINI_RESULT }] },
  { id: '3', type: 'user', content: GEMINI_RESULT },
  { id: '4', type: 'gemini', content: 'Because.' },
];
const geminiLog = asLog([
  GEMINI_HEADER,
  { $set: { messages: [GEMINI[0]] } },
  { id: '2', type: 'gemini', content: '' },
  ...GEMINI.slice(1, 3),
  { id: 'x', type: 'gemini', content: 'Rewound' },
  { $rewindTo: 'x' },
  { id: 'y', type: 'info', content: 'Update available' },
  GEMINI[3],
  { $set: { lastUpdated: TIME } },
]);
const OPENCODE = [
  {
    info: { id: 'm1', sessionID: 'ses_1', role: 'user', time: { created: 1 } },
    parts: [{ id: 'p1', type: 'text', text: 'Why?' }],
  },
  {
    info: { id: 'm2', sessionID: 'ses_1', role: 'assistant', time: { created: 2, completed: 3 } },
    parts: [
      { id: 'p2', type: 'step-start' },
      {
        id: 'p3',
        type: 'tool',
        callID: 'c1',
        tool: 'read',
        state: { status: 'completed', input: INPUT, output: 'Source' },
      },
      { id: 'p4', type: 'text', text: 'Because.' },
    ],
  },
];
function openCodeDatabase(path, directory) {
  const db = new Sqlite(saved(path, '', '/'));
  db.exec(`create table session (id, parent_id, title, directory, time_created);
    create table message (id, session_id, time_created, data); create table part (id, message_id, session_id, data)`);
  db.prepare("insert into session values ('ses_1', null, 'New session - 2029', ?, 1)").run(directory);
  for (const { info, parts } of OPENCODE) {
    db.prepare("insert into message values (?, 'ses_1', ?, ?)").run(info.id, info.time.created, JSON.stringify(info));
    for (const part of parts)
      db.prepare("insert into part values (?, ?, 'ses_1', ?)").run(part.id, info.id, JSON.stringify(part));
  }
  db.close();
  return path;
}
const node = (parent, role, text, more) => ({
  parent,
  message: {
    id: `${parent}+`,
    author: { role },
    create_time: 1.9e9,
    content: { content_type: 'text', parts: [text] },
    ...more,
  },
});
const CHATGPT = JSON.stringify([
  {
    id: 'chat-1',
    current_node: 'e',
    mapping: {
      a: node(null, 'system', ''),
      b: node('a', 'user', 'Why?'),
      e: node('d', 'assistant', 'Because.'),
      c: node('b', 'assistant', JSON.stringify(INPUT), { recipient: 'read' }),
      d: node('c', 'tool', 'Source'),
      retried: node('b', 'assistant', 'An earlier try'),
    },
  },
]);
const CLAUDE = JSON.stringify([
  { uuid: 'empty', name: '', chat_messages: [{ uuid: 'm0', sender: 'human', text: '', content: [] }] },
  {
    uuid: 'chat-1',
    name: '',
    chat_messages: [
      { uuid: 'm1', sender: 'human', text: 'Why?', created_at: TIME },
      {
        uuid: 'm2',
        sender: 'assistant',
        content: [
          { type: 'tool_use', name: 'read', input: INPUT },
          { type: 'tool_result', name: 'read', content: [{ type: 'text', text: 'Source' }] },
          { type: 'text', text: 'Because.' },
        ],
      },
    ],
  },
]);
const UI_MESSAGES = [
  { id: 'a', role: 'user', parts: [{ type: 'text', text: 'Why?' }] },
  {
    id: 'b',
    role: 'assistant',
    parts: [
      { type: 'step-start' },
      { type: 'tool-read', toolCallId: 'c1', state: 'output-available', input: INPUT, output: 'Source' },
      { type: 'text', text: 'Because.' },
    ],
  },
];

test.each([
  ['Claude Code', () => saved('a.jsonl', claudeCode())],
  ['Claude Code, saved by PowerShell', () => saved('a.jsonl', Buffer.from(`\ufeff${claudeCode()}`, 'utf16le'))],
  ['Codex', () => saved('a.jsonl', codex())],
  ['Codex, compressed', () => saved('a.jsonl.zst', asZstd(codex()))],
  ['Gemini CLI', () => saved('a.jsonl', geminiLog)],
  ['an older Gemini CLI', () => saved('a.json', JSON.stringify({ ...GEMINI_HEADER, messages: GEMINI }, null, 2))],
  ['opencode export', () => saved('a.json', JSON.stringify({ info: { id: 'ses_1' }, messages: OPENCODE }))],
  ["OpenCode's database", () => openCodeDatabase(join(scratch(), 'opencode.db'), '/home/ana/shop')],
  [
    "ChatGPT's export",
    () => saved('a.zip', zipSync({ 'x/conversations.json': Buffer.from(CHATGPT), 'user.json': Buffer.from('{}') })),
  ],
  ["Claude's export", () => saved('conversations.json', CLAUDE)],
  ["the AI SDK's messages", () => saved('a.json', JSON.stringify(UI_MESSAGES))],
])('imports %s, and adds nothing the second time', async (_, make) => {
  const { owner } = await setUp();
  const path = make();
  const [session, ...others] = await owner.sessions.importFile(path);
  expect([session.title, others]).toEqual(['Why?', []]);
  expect(await linesOf(owner, session.id)).toEqual(EXCHANGE);
  expect((await owner.sessions.messages(session.id)).items[1].usedSources).toMatchObject([INPUT]);
  expect(await owner.sessions.importFile(path)).toMatchObject([{ id: session.id, added: 0, messages: 4 }]);
});

test.each([
  [
    { role: 'user', content: 'Why?' },
    { role: 'assistant', content: [{ type: 'tool-call', toolCallId: 'c1', toolName: 'read', input: INPUT }] },
    { role: 'tool', content: [{ type: 'tool-result', toolCallId: 'c1', output: { type: 'text', value: 'Source' } }] },
    { role: 'assistant', content: 'Because.' },
  ],
  [
    { type: 'mcp_list_tools', id: 'l1', server_label: 'files', tools: [] },
    { role: 'user', content: 'Why?' },
    { type: 'mcp_call', id: 'c1', name: 'read', arguments: '{}', output: 'Source' },
    { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Because.' }] },
  ],
])("imports the AI SDK's model messages and Responses items (%#)", async (...list) => {
  const { owner } = await setUp();
  const [{ id }] = await owner.sessions.import(JSON.stringify(list));
  expect(await linesOf(owner, id)).toEqual(EXCHANGE);
});

test('names the cause when a file has nothing to import', async () => {
  const { owner } = await setUp();
  const refusal = (content) => owner.sessions.importFile(saved('a', content)).catch(({ message }) => message);
  expect(await refusal('[{"role":"user","text":"Hi"}]')).toContain(
    'message 1: the message has neither content nor parts',
  );
  expect(await refusal(asLog([codexMeta('t', '/a')]))).toContain('holds no messages');
  expect(await refusal(zipSync({ 'a.txt': Buffer.from('a') }))).toContain('without a conversations.json');
  expect(await refusal(asZstd(codex()).subarray(0, 50))).toContain('Cannot unpack');
  expect((await owner.sessions.list()).items).toEqual([]);
});

test("follows Claude Code's parent links, drops a rewound prompt, and includes subagents", async () => {
  const { owner } = await setUp();
  const line = claudeLines();
  const [first, reply] = [line('user', 'One'), line('assistant', 'Two')];
  const rewound = [line('user', 'Wrong'), line('assistant', 'Gone')];
  const folder = scratch();
  const path = saved(
    's.jsonl',
    `${asLog([reply, first, ...rewound])}{broken\n${asLog([line('user', 'Three', { parentUuid: reply.uuid })])}`,
    folder,
  );
  const inner = claudeLines({ isSidechain: true, agentId: 'a1' });
  saved('s/subagents/agent-a1.jsonl', asLog([inner('user', 'Look around'), inner('assistant', 'Found')]), folder);
  const [{ id, notes }] = await owner.sessions.importFile(path);
  expect(await linesOf(owner, id)).toEqual([
    'user: One',
    'assistant: Two',
    'user: Three',
    'system: Look around',
    'assistant: Found',
  ]);
  expect(notes).toEqual(['Skipped 1 line that did not hold JSON: 5.']);
});

describeOnBoth('recording', (on) => {
  test('shares a session with an import, waits for an incomplete line, and survives a rewrite', async () => {
    const { owner } = await setUp({ on });
    const turn = (text) => [
      cursorSays('user', `<user_query>\n${text}\n</user_query>`),
      cursorSays('assistant', 'Done'),
    ];
    const path = join(scratch(), 'chat-1', 'chat-1.jsonl');
    const record = () => owner.sessions.record({ agent: 'cursor', sessionId: 'chat-1', path });
    expect(await record()).toEqual({ sessionId: null, added: 0 });

    const again = asLog(turn('Go on'));
    saved(path, asLog([...turn('Start'), ...turn('Go on')]) + again.slice(0, 20), '/');
    const { sessionId: id } = await record();
    appendFileSync(path, again.slice(20));
    expect(await owner.sessions.importFile(path)).toMatchObject([{ id, added: 2 }]);
    expect(await record()).toEqual({ sessionId: id, added: 0 });

    writeFileSync(path, asLog([...turn('Go on'), cursorSays('user', 'Stop')]));
    expect(await record()).toEqual({ sessionId: id, added: 1 });
    expect((await linesOf(owner, id)).join()).toBe(
      'user: Start,assistant: Done,user: Go on,assistant: Done,user: Go on,assistant: Done,user: Stop',
    );
    expect((await owner.ledger.verify()).ok).toBe(true);
  });

  test('loses and repeats nothing when many record at once', async () => {
    const { owner, reopen } = await setUp({ on });
    const clients = [owner, (await reopen()).owner, (await reopen()).owner];
    const path = saved('a.jsonl', asLog([codexMeta('t', '/a')]));
    const running = [];
    for (let turn = 0; turn < 20; turn++) {
      appendFileSync(path, asLog([codexSays('user', 'Again'), codexSays('assistant', `Turn ${turn}`)]));
      running.push(clients[turn % 3].sessions.record({ agent: 'codex', sessionId: 't', path }));
      await new Promise(setImmediate);
    }
    const [{ sessionId }] = await Promise.all(running);
    expect(await linesOf(owner, sessionId)).toEqual(
      running.flatMap((_, turn) => ['user: Again', `assistant: Turn ${turn}`]),
    );
  });
});

test('reads only the end of a transcript that it has seen, and never brings back what was erased', async () => {
  const { owner } = await setUp();
  const line = claudeLines();
  const padding = { type: 'progress', data: 'x'.repeat(5000) };
  const start = asLog([line('user', 'First'), padding, line('user', 'AAAA'), padding]);
  const path = saved('a.jsonl', start);
  const record = () => owner.sessions.record({ agent: 'claude-code', sessionId: 'session-1', path });
  const first = await record();
  // A message with another id in the middle would be added if the middle were read again.
  writeFileSync(path, start.replace('"uuid":"session-1-2"', '"uuid":"session-1-9"') + asLog([line('user', 'Second')]));
  expect(await record()).toEqual({ ...first, added: 1 });

  await owner.lineage.erase('session', first.sessionId);
  writeFileSync(path, asLog([line('user', 'Third')]) + start.slice(0, start.indexOf('\n') + 1));
  expect(await linesOf(owner, (await record()).sessionId)).toEqual(['user: Third']);
});

test("accepts OpenCode's messages as a value, and leaves an unfinished reply for later", async () => {
  const { agent } = await setUp();
  const record = (messages) => agent.sessions.record({ agent: 'opencode', sessionId: 'ses_1', messages });
  const streaming = {
    info: { id: 'm2', role: 'assistant' },
    parts: [{ id: 'p4', type: 'text', text: 'Bec', time: { start: 1 } }],
  };
  expect((await record([OPENCODE[0], streaming])).added).toBe(1);
  expect(await linesOf(agent, (await record(OPENCODE)).sessionId)).toEqual(EXCHANGE);
});

test('stores no secret and nothing that was read from a forbidden path, even when the result comes in a later read', async () => {
  const { owner, home } = await setUp();
  const project = folderWith({ 'docket.yaml': 'forbidden: [private/**]' });
  const token = ['ghp', 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8'].join('_');
  const line = claudeLines({ cwd: project });
  const [call, result] = claudeTool(line, 'c1', 'Read', { file_path: join(project, 'private/plan.txt') }, 'hidden-one');
  const path = saved('a.jsonl', asLog([line('user', `${'Use '.repeat(16)}${token}`), call]));
  const record = () => owner.sessions.record({ agent: 'claude-code', sessionId: 'session-1', path, project });
  await record();
  appendFileSync(
    path,
    asLog([
      result,
      line('user', '<bash-input>cat .env</bash-input>'),
      line('user', '<bash-stdout>hidden-two</bash-stdout>'),
      ...claudeTool(line, 'c2', 'Bash', { command: 'cat big.log' }, 'word '.repeat(220_000)),
    ]),
  );
  const lines = await linesOf(owner, (await record()).sessionId);
  expect(lines).toContain(
    `tool: [Docket withheld this result: ${join(project, 'private/plan.txt')} is a forbidden path.]`,
  );
  expect(lines.at(-1)).toMatch(/word\n\[Docket cut the rest of this text.\]$/);

  const script = 'const r = await tools.exec_command({ cmd: "cat .env" }); text(r.output)';
  await owner.sessions.import(
    asLog([
      codexMeta('t', project),
      codexItem({ type: 'custom_tool_call', call_id: 'c1', name: 'exec', input: script }),
      codexItem({ type: 'custom_tool_call_output', call_id: 'c1', output: 'hidden-three' }),
    ]),
  );
  expect(bytesUnder(home).toString('latin1')).not.toMatch(new RegExp(`hidden-|${token.slice(0, 12)}`));
});

test("imports a project's past sessions from every agent's folders, and no other project's", async () => {
  const { owner } = await setUp();
  const [HOME, project] = [scratch(), folderWith({ '.git/HEAD': '', 'src/a.ts': '' })];
  const slug = project.replace(/[^a-z\d]/gi, '-');
  const env = { HOME, CLAUDE_CONFIG_DIR: join(HOME, 'claude'), CODEX_HOME: join(HOME, 'codex') };
  saved(`claude/projects/${slug}-src/a.jsonl`, claudeCode(join(project, 'src')), HOME);
  saved(
    `claude/projects/${slug}-old/b.jsonl`,
    asLog([claudeLines({ sessionId: 'b', cwd: `${project}-old` })('user', 'No')]),
    HOME,
  );
  saved('codex/sessions/2029/12/01/rollout-1.jsonl', codex(project), HOME);
  saved('codex/archived_sessions/rollout-2.jsonl.zst', asZstd(codex(project, 'thread-2')), HOME);
  saved('codex/sessions/rollout-3.jsonl', codex('/elsewhere', 'thread-3'), HOME);
  saved('codex/sessions/rollout-4.jsonl.zst', asZstd(codex()).subarray(0, 50), HOME);
  saved('.gemini/tmp/shop/.project_root', project, HOME);
  saved('.gemini/tmp/shop/chats/session-1.jsonl', geminiLog, HOME);
  saved(`.cursor/projects/${slug.slice(1)}/agent-transcripts/c/c.jsonl`, asLog([cursorSays('user', 'Why?')]), HOME);
  openCodeDatabase(join(HOME, '.local/share/opencode/opencode.db'), project);

  const { sessions, unreadable } = await owner.sessions.importProject(project, { env });
  expect(sessions).toMatchObject(Array(6).fill({ title: 'Why?', project }));
  expect(unreadable).toEqual([expect.stringContaining('rollout-4')]);
  expect((await owner.sessions.importProject(project, { env, agents: ['codex'] })).sessions).toMatchObject([
    { added: 0 },
    { added: 0 },
  ]);
});
