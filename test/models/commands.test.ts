import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { CLI, cliIn, runNode, setUp } from '../support/docket.ts';
import { failure } from '../support/memory.ts';
import { lastOf, scriptedModel } from '../support/model.ts';
import { folderWith, scratch, writeFiles } from '../support/scratch.ts';

const project = () => folderWith({ 'cookie.ts': 'export function parseCookie() {}\n' });

it('says what to do without a model, sets one up, and answers with sources', async () => {
  const server = await scriptedModel(['In parseCookie.']);
  const docket = cliIn(project(), folderWith({ 'config.yaml': '# Mine\nexclude: [build]\nmodels:\n' }));
  for (const args of [['ask', 'Where?'], ['chat']])
    expect(await docket(args)).toMatchObject({ code: 2, stderr: expect.stringContaining('docket init') });

  const init = ['init', '--base-url', server.model.baseUrl];
  expect(await docket(init)).toMatchObject({ code: 2, stderr: expect.stringContaining('2. other') });
  expect(await docket.json([...init, '--model', 'scripted'])).toMatchObject({ name: 'local', contextWindow: 32_000 });
  expect(readFileSync(join(docket.home, 'config.yaml'), 'utf8')).toContain('# Mine');
  const checks = await docket.json(['doctor'], { env: { HOME: scratch() } });
  const concerns = checks.filter(({ status }) => status !== 'ok').map(({ detail }) => detail);
  expect([checks.length, concerns]).toEqual([12, [expect.stringContaining('matches "build"')]]);

  const { stdout, stderr } = await docket(['ask', 'Where is a cookie parsed?']);
  expect(stdout).toBe('In parseCookie.\n\nSources\n  cookie.ts  1-1\n');
  expect(stderr).toContain('11 tokens in, 7 out');
  expect(server.bodies[0].stream).toBe(true);
  expect((await docket(['packet', 'show', 'last', '--receipt'])).stdout).toMatch(/local +answered +In parseCookie/);
});

it('has doctor report each problem with its fix', async () => {
  const { model } = await scriptedModel([]);
  const models = { a: { ...model, model: 'absent' }, b: { ...model, apiKeyEnv: 'UNSET_KEY' } };
  const { code, stdout } = await cliIn(scratch(), folderWith({ 'config.yaml': JSON.stringify({ models }) }))(
    ['doctor'],
    { env: { HOME: scratch() } },
  );
  expect(code).toBe(1);
  for (const text of ['roles: { default: a }', 'one of scripted, other', 'UNSET_KEY is not set'])
    expect(stdout).toContain(text);
});

it('asks a remote model only with --remote', async () => {
  const server = await scriptedModel(['Yes'], { remote: true });
  const docket = cliIn(project(), folderWith({ 'config.yaml': JSON.stringify(server.config) }));
  expect(await docket(['ask', 'Well?'])).toMatchObject({ code: 3, stdout: '' });
  expect(await docket.json(['ask', 'Well?', '--remote'])).toMatchObject({ text: 'Yes' });
});

it('chats in a session that can be resumed, with memory tools, and learns from it', async () => {
  const server = await scriptedModel([
    {
      calls: [
        ['propose_memory', { content: 'The user drinks tea', key: 'drink' }],
        ['search_memory', '{"q": 1}'],
      ],
    },
    'Noted.',
    'Fine.',
    'Tea.',
    '{"facts": [{"key": "drink", "content": "The user drinks tea", "quote": "I drink tea"}]}',
  ]);
  const docket = cliIn(project());
  writeFiles(docket.home, { 'config.yaml': JSON.stringify(server.config) });
  expect(await docket(['chat'], { input: 'I drink tea\n\nHow are you?\n' })).toMatchObject({
    code: 0,
    stdout: 'Noted.\nFine.\n',
    stderr: expect.stringContaining('waits for review'),
  });
  expect(server.bodies[1].messages.slice(1)).toMatchObject([
    { role: 'user', content: 'I drink tea' },
    { role: 'assistant' },
    { role: 'tool', content: expect.stringContaining('waits for the owner') },
    { role: 'tool', content: expect.stringContaining('Invalid arguments') },
  ]);
  await docket(['chat', '--session', 'last'], { input: 'And my drink?' });
  expect(server.bodies[3].messages.filter(({ role }) => role === 'user').map(({ content }) => content)).toEqual([
    'I drink tea',
    'How are you?',
    'And my drink?',
  ]);
  expect(await docket(['memory', 'learn', 'last'])).toMatchObject({
    code: 4,
    stdout: expect.stringContaining('+The user drinks tea'),
  });
});

it('gives up on a model that only ever calls tools', async () => {
  const server = await scriptedModel([{ calls: [['search_memory', { query: 'tea' }]] }]);
  const { owner } = await setUp({ config: server.config });
  await expect(owner.runner.chat('Hi')).rejects.toMatchObject(failure('model_error', 'in a row'));
});

it('has the example bot remember a preference from one session to the next', async () => {
  const server = await scriptedModel((body) => {
    if (body.messages.at(-1).role === 'tool') return 'I will remember that.';
    if (lastOf(body).includes('The user is vegetarian')) return 'A vegetarian curry.';
    return lastOf(body).includes('I am vegetarian')
      ? { calls: [['propose_memory', { content: 'The user is vegetarian and wants no meat for dinner', key: 'diet' }]] }
      : 'A steak.';
  });
  const { stdout, code } = await runNode(['examples/remembering-bot.mjs', server.model.baseUrl, 'scripted']);
  expect({ code, last: stdout.trim().split('\n').at(-1) }).toEqual({ code: 0, last: 'bot: A vegetarian curry.' });
});

it("leaves a model's thoughts out of its answer", async () => {
  const server = await scriptedModel(['<think>\nPerhaps in there.\n</think>\n\nIn parseCookie.']);
  const docket = cliIn(scratch(), folderWith({ 'config.yaml': JSON.stringify(server.config) }));
  for (const args of [['ask', 'Where?'], ['study', 'Where?'], ['chat']])
    expect((await docket([...args, '--no-recall'], { input: 'Where?' })).stdout).toBe('In parseCookie.\n');
  expect(await docket.json(['ask', 'Where?'])).toMatchObject({ text: 'In parseCookie.' });
  expect((await docket(['session', 'show', 'last'])).stdout).toMatch(/^(?!.*Perhaps).*In parseCookie/s);
});

it('records a call as cancelled, and ends quietly, when its output pipe is closed', async () => {
  const server = await scriptedModel([{ text: 'A long answer', hang: 3 }]);
  const docket = cliIn(scratch(), folderWith({ 'config.yaml': JSON.stringify(server.config) }));
  const child = spawn(process.execPath, [CLI, 'ask', 'Why?', '--home', docket.home], { cwd: scratch(), env: {} });
  child.stdout.destroy();
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
  expect({ stderr, code }).toEqual({ stderr: '', code: 0 });
  expect(await docket.json(['history', 'show', 'last'])).toMatchObject({ status: 'cancelled' });
});
