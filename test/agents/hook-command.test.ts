import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { agentNamed, install } from '../../src/agents/index.ts';
import { githubToken } from '../support/credentials.ts';
import { CLI, cliIn, runNode } from '../support/docket.ts';
import { AGENTS, openCodeMessages } from '../support/hook-events.ts';
import { hooksOf } from '../support/hooks.ts';
import { scratch } from '../support/scratch.ts';

const { claudeCode, gemini, opencode } = AGENTS;
const matching = (pattern) => expect.stringMatching(pattern);

function installFor(agent, { project, home }, script = CLI) {
  const launch = (...words) => ({ command: process.execPath, args: [script, ...words, '--home', home] });
  return install(agentNamed(agent.name), { scope: 'project', project, userHome: scratch(), env: {}, launch });
}

it('answers through the installed command, and makes Gemini CLI deny the call if Docket is missing', async () => {
  const hooks = await hooksOf(gemini);
  const answerOf = async (script) => {
    await installFor(gemini, hooks, script);
    const settings = JSON.parse(readFileSync(join(hooks.project, '.gemini/settings.json'), 'utf8'));
    const input = JSON.stringify(hooks.eventOf(gemini.before(gemini.shell('cat .env'))));
    return spawnSync('/bin/sh', ['-c', settings.hooks.BeforeTool[0].hooks[0].command], { input, env: {} });
  };
  const { status, stdout } = await answerOf(CLI);
  expect([status, JSON.parse(stdout)]).toEqual([0, gemini.answers.deny(matching(/forbidden path/))]);
  const gone = await answerOf(join(scratch(), 'gone/cli.js'));
  expect([gone.status, String(gone.stdout)]).toEqual([2, matching(/call is denied.*--uninstall/)]);
});

it('answers an ordinary call without loading the schemas, the YAML parser or the secret detector', async () => {
  const { before, eventOf, home } = await hooksOf(claudeCode, {
    config: 'forbidden: [a]',
    files: { 'docket.yaml': '' },
  });
  const call = claudeCode.shell('npm test | tail');
  await before(call);
  const copy = scratch();
  const isLeftOut = (path) =>
    /#region (node_modules\/(zod|yaml)\/|src\/redact\/redactor)/.test(readFileSync(path, 'utf8'));
  const filter = (path) => !path.endsWith('.cjs') || !isLeftOut(path);
  cpSync(CLI, join(copy, 'cli.mjs'));
  cpSync(join(dirname(CLI), 'hook'), join(copy, 'hook'), { recursive: true, filter });
  const answerTo = (tool) =>
    runNode([join(copy, 'cli.mjs'), 'hook', 'claude-code', '--home', home], {
      input: JSON.stringify(eventOf(claudeCode.before(tool))),
    });
  expect(await answerTo(call)).toEqual({ code: 0, stdout: '{}\n', stderr: '' });
  // A call that needs the missing chunks proves that they were left out.
  expect((await answerTo(claudeCode.shell('git push'))).code).not.toBe(0);
});

it('exits with the blocking code and an explanation if its input is not an event', async () => {
  expect(await cliIn(scratch())(['hook', 'codex'], { input: '{"hook_event_na' })).toMatchObject({
    code: 2,
    stdout: '',
    stderr: matching(/not a JSON object.*docket setup codex --install/s),
  });
});

it('loses nothing when several processes record at once into a store that does not exist yet', async () => {
  const { project, home, eventOf, stopOf, open } = await hooksOf(claudeCode);
  const events = ['a', 'b', 'c'].map((id) => JSON.stringify(eventOf(stopOf([`Hello ${id}`, 'Hello'], id), id)));
  const docket = cliIn(project, home);
  const results = await Promise.all([...events, ...events].map((input) => docket(['hook', 'claude-code'], { input })));
  expect(results).toEqual(Array(6).fill({ code: 0, stdout: '{}\n', stderr: '' }));
  const owner = await open();
  expect((await owner.sessions.list()).items.map(({ messages }) => messages)).toEqual([2, 2, 2]);
  expect(await owner.ledger.verify()).toMatchObject({ ok: true });
});

/** Loads the installed plugin as OpenCode does, with a client that holds one session. */
async function pluginIn(hooks, script) {
  await installFor(opencode, hooks, script);
  const path = join(hooks.project, '.opencode/plugins/docket');
  renameSync(`${path}.js`, `${path}.mjs`);
  const toasts = [];
  const client = {
    tui: { showToast: async ({ body }) => toasts.push(body.message) },
    session: {
      get: async () => ({ data: { id: 'one', directory: hooks.project } }),
      messages: async () => ({ data: openCodeMessages('one', ['We decided on four retries.', 'Done.']) }),
    },
  };
  const { Docket } = await import(pathToFileURL(`${path}.mjs`).href);
  return { toasts, plugin: await Docket({ client, directory: hooks.project }) };
}

it("handles OpenCode's events through its plugin, and keeps a restored secret out of the history", async () => {
  const content = `TOKEN = "${githubToken()}"\n`;
  const hooks = await hooksOf(opencode, { files: { 'app.py': content } });
  const { plugin, toasts } = await pluginIn(hooks);
  const [sessionID, filePath] = ['one', join(hooks.project, 'app.py')];

  await plugin.event({ event: { type: 'session.idle', properties: { sessionID } } });
  await plugin.dispose();
  const system = [];
  await plugin['experimental.chat.system.transform']({ sessionID: 'two' }, { system });
  expect(system).toEqual([matching(/Decided: We decided on four retries/)]);

  const result = { output: content };
  await plugin['tool.execute.after']({ tool: 'read', sessionID, args: { filePath } }, result);
  expect(result.output).toMatch(/^TOKEN = "\[REDACTED:/);
  const args = { filePath, content: result.output };
  await plugin['tool.execute.before']({ tool: 'write', sessionID, callID: 'c1' }, { args });
  expect(args).toEqual({ filePath, content });
  const part = { type: 'tool', callID: 'c1', state: { input: args } };
  await plugin['experimental.chat.messages.transform']({}, { messages: [{ parts: [part] }] });
  expect(part.state.input).toEqual({ filePath, content: result.output });
  expect(toasts).toEqual([]);
});

it("makes OpenCode's plugin deny tool calls, and only warn on other events, if Docket is missing", async () => {
  const { plugin, toasts } = await pluginIn(await hooksOf(opencode), join(scratch(), 'gone/cli.js'));
  const call = plugin['tool.execute.before']({ tool: 'bash', sessionID: 'one' }, { args: { command: 'ls' } });
  await expect(call).rejects.toThrow(/guard failed.*delete the plugin/s);
  await plugin['chat.message']({ sessionID: 'one' }, { message: {}, parts: [{ type: 'text', text: 'Hello' }] });
  expect(toasts).toEqual([matching(/Docket failed/)]);
});
