import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, onTestFinished, test } from 'vitest';
import { asksToResume, titleOf } from '../../src/sessions/index.ts';
import { describeOnBoth } from '../support/databases.ts';
import { setUp } from '../support/docket.ts';
import { commit, note } from '../support/memory.ts';
import { folderWith } from '../support/scratch.ts';
import { serving } from '../support/server.ts';
import { assistant, bodiesIn, converse, user } from '../support/sessions.ts';
import { asLog, claudeLines, claudeTool } from '../support/transcripts.ts';

const system = (content) => ({ role: 'system', content });
const recalled = async ({ context }, summary, more) =>
  bodiesIn(await context.build({ summary, ...more }), 'recalled').join('\n');

test('recalls what people wrote, and stores injected text without recalling it', async () => {
  const { owner } = await setUp();
  const noise = 'Noise about retries. '.repeat(100);
  const messages = [
    system(`You are an agent. ${noise}`),
    user(`<environment_context>\n${noise}</environment_context>`),
    user(`# AGENTS.md instructions for /shop\n${noise}`),
    user(`<system-reminder>${noise}</system-reminder>\nHow many retries?\n<docket-context>${noise}</docket-context>`),
    assistant('We decided on three retries.'),
  ];
  const id = await converse(owner, messages);
  await converse(owner, [
    system('You are a title generator.'),
    user('How many retries? Noise'),
    assistant('Noise on retries'),
  ]);
  const apart = await converse(owner, [user('Generate a title for this conversation:\nNoise on retries')]);
  await owner.sessions.append(apart, [assistant('Retries: noise')]);

  const text = await recalled(owner, 'what did we decide about retries');
  expect(text).toMatch(/How many retries\?.*three retries/s);
  expect(text).not.toMatch(/noise/i);
  expect(await owner.sessions.search('noise')).toEqual([]);
  expect((await owner.sessions.messages(id)).items).toMatchObject(messages);
  expect((await owner.sessions.timeline()).items).toMatchObject([{ id }]);
  expect(titleOf(messages)).toBe('How many retries?');
});

test.each([
  'Write a title for my essay on bees',
  'Why does `<system-reminder>` show up in the log?',
  'Strip <environment_context> from the log',
])('treats "%s" as written by a person', (text) => expect(titleOf([user(text)])).toBe(text));

test('distinguishes a request to resume from a task that only uses the same words', () => {
  const resuming = [
    'Continue where we left off',
    'Where were we?',
    'ok, continue',
    'What did we do last time?',
    "Let's pick up from yesterday",
    'Hi! What was I working on?',
  ];
  const others = [
    'Continue the loop after a parse error',
    'Resume uploads from the last chunk',
    'Where we stop the server, log it',
    'What did we decide about retries?',
  ];
  expect([...resuming, ...others].filter(asksToResume)).toEqual(resuming);
});

function sessionOnRetries(cwd) {
  const line = claudeLines({ cwd });
  const chatter = Array.from({ length: 60 }, (_, at) => line('assistant', `Step ${at}`));
  const todos = [
    { content: 'Add backoff', status: 'completed' },
    { content: 'Document the limit', status: 'pending' },
  ];
  const lines = [
    ...[line('user', 'Make the uploader retry on failure'), ...chatter.slice(0, 15)],
    line('user', "Should we use jitter? Let's use three retries with backoff."),
    ...claudeTool(line, 'c1', 'Read', { file_path: `${cwd}/src/config.ts` }, 'Source'),
    ...claudeTool(line, 'c2', 'Edit', { file_path: `${cwd}/src/retry.ts`, new_string: 'b' }, 'Done'),
    ...claudeTool(line, 'c3', 'TodoWrite', { todos }, 'Done'),
    ...chatter.slice(15),
    line('assistant', 'It retries now.\n\n## Next steps\n- Test it on Windows'),
  ];
  return asLog(lines.map((one) => ({ ...one, parentUuid: null })));
}

describeOnBoth('the timeline', (on) => {
  test('lists what each session asked, decided, changed and left open, and which sessions touched a file', async () => {
    const { owner } = await setUp({ on });
    const project = folderWith({ '.git/HEAD': '', 'src/retry.ts': '' });
    const later = await converse(owner, [user('Why is the build slow?')], { project });
    await converse(owner, [user('Something of another project')], { project: 'other' });
    const [{ id }] = await owner.sessions.import(sessionOnRetries(project));

    const first = await owner.sessions.timeline({ project, limit: 1 });
    expect(first.items).toMatchObject([{ id: later, open: ['Unanswered: Why is the build slow?'] }]);
    expect(await owner.sessions.timeline({ project, cursor: first.nextCursor })).toMatchObject({
      nextCursor: null,
      items: [
        {
          id,
          asked: ['Make the uploader retry on failure', expect.stringContaining('jitter')],
          decided: ["Let's use three retries with backoff."],
          changed: ['src/retry.ts'],
          open: ['Document the limit', 'Test it on Windows'],
        },
      ],
    });
    const touched = async (file, from = project) =>
      (await owner.sessions.timeline({ project: from, file })).items.map((one) => one.touched);
    expect([
      await touched('retry.ts', `${project}/src`),
      await touched(`${project}/src/config.ts`),
      await touched('a.ts'),
    ]).toEqual([['changed'], ['read'], []]);
    await owner.lineage.erase('session', id);
    expect(await touched('src/retry.ts')).toEqual([]);
  });
});

test('"continue where we left off" finds the last session, and the packet is erased with a quoted message', async () => {
  const { owner, clock } = await setUp();
  const project = folderWith({ 'a.ts': '' });
  await converse(owner, [user('Rename the cart module')], { project });
  clock.time += 1000;
  const last = await converse(owner, [user('Speed up the importer'), assistant('We chose streaming.')], { project });
  await converse(owner, [user('Plan the holiday in Porto')], { project: 'other' });
  const summary = 'Continue where we left off';
  const sessionId = await converse(owner, [user(summary)], { project });

  const packet = await owner.context.build({ summary, project, sessionId });
  expect(bodiesIn(packet, 'recalled')).toEqual(['Asked: Speed up the importer\nDecided: We chose streaming.']);
  await owner.lineage.erase('message', `${last}:1`);
  await expect(owner.context.get(packet.id)).rejects.toMatchObject({ code: 'erased' });
});

test("search_memory searches the project's sessions under its rules, and counts the commits that wait for review", async () => {
  const project = folderWith({ 'docket.yaml': 'redaction: { values: [Bluebird] }' });
  const pinned = folderWith({ 'docket.yaml': 'privacy: local_only' });
  const { owner, agent, url, keyFor } = await serving({
    config: { server: { projects: { app: { path: project, profiles: 'ana' } } } },
  });
  await converse(owner, [user('We decided that Bluebird retries twice.')], { project });
  await converse(owner, [user('Hidden retries')], { project: pinned });
  await commit(agent, note('Hidden fact on retries'));

  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${await keyFor('owner')}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));
  onTestFinished(() => client.close());
  const call = async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;
  const overMcp = await call('search_memory', { query: 'retries' });
  const { output } = await agent.tools.call('search_memory', { query: 'retries' }, { project });
  const timeline = await call('session_timeline', {});
  for (const text of [overMcp, output]) expect(text).toMatch(/retries twice.*1 proposed commit waits/s);
  expect(timeline).toContain('Decided: We decided');
  const ofPinned = await agent.tools.call('search_memory', { query: 'retries' }, { project: pinned });
  expect([overMcp, output, timeline, ofPinned.output].join()).not.toMatch(/Hidden|Bluebird/);
  const listed = await fetch(new URL('/v1/sessions/timeline?project=app', url), requestInit);
  expect((await listed.json()).items).toHaveLength(1);
});
