import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { agentNamed, entryFor, examineAgents, install, uninstall } from '../../src/agents/index.ts';
import { githubToken } from '../support/credentials.ts';
import { cliIn } from '../support/docket.ts';
import { folderWith, git, scratch, writeFiles } from '../support/scratch.ts';

const AGENTS = ['claude-code', 'codex', 'gemini', 'cursor', 'opencode'];

const launchAt =
  (script, ...flags) =>
  (...words) => ({ command: process.execPath, args: [script, ...words, ...flags] });

/** Creates a project and a home folder side by side. The paths in `files` are relative to their common parent. */
function setUpFolders(files = {}, { scope = 'project', launch = launchAt('/opt/docket/dist/cli.js'), env = {} } = {}) {
  const root = folderWith({ 'app/README.md': 'An app.\n', 'home/.profile': '', ...files });
  const target = { scope, project: join(root, 'app'), userHome: join(root, 'home'), env, launch };
  return {
    root,
    target,
    add: (name, more = {}) => install(agentNamed(name), { ...target, ...more }),
    remove: (name) => uninstall(agentNamed(name), target),
    read: (path) => readFileSync(join(root, path), 'utf8'),
    stateOf: (name, more = {}) => examineAgents({ ...target, ...more }).find((check) => check.name === name),
    tree: () =>
      Object.fromEntries(
        readdirSync(root, { recursive: true, withFileTypes: true }).map((entry) => {
          const path = join(entry.parentPath, entry.name);
          return [relative(root, path), entry.isFile() ? readFileSync(path, 'latin1') : 'no file'];
        }),
      ),
  };
}

const SETTINGS = `// Mine.
{
\t"theme": "dark", // after a value
\t"mcpServers": { "other": { "command": "other" } /* beside */ },
\t"hooks": {
\t\t"Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }] // last
\t}
}
`;
const TOML = `# Mine.\nmodel = "large" # after a value\n\n[mcp_servers.other]\ncommand = "other"\n\n# The end.`;
const NOTES = '# Rules\r\n\r\nBe brief.\r\n';

const everyFile = (folder, names) =>
  Object.fromEntries(
    names
      .split(' ')
      .map((name) => [`${folder}/${name}`, name.endsWith('.toml') ? TOML : name.endsWith('.md') ? NOTES : SETTINGS]),
  );
const OWN_FILES = {
  ...everyFile('app', '.mcp.json .claude/settings.local.json CLAUDE.md AGENTS.md GEMINI.md opencode.jsonc'),
  ...everyFile('home', '.claude.json .claude/settings.json .claude/CLAUDE.md .config/opencode/opencode.json'),
  ...everyFile('app', '.codex/config.toml .codex/hooks.json .gemini/settings.json .cursor/mcp.json'),
  ...everyFile('home', '.codex/config.toml .codex/hooks.json .gemini/settings.json .cursor/mcp.json'),
};

describe.each(AGENTS.flatMap((name) => ['project', 'user'].map((scope) => [name, scope])))(
  '%s in the %s scope',
  (name, scope) => {
    it.each([
      ['no files', {}],
      ['files with comments', OWN_FILES],
    ])('installs once into %s, and restores the original bytes on uninstall', async (_, files) => {
      const { add, remove, tree, target, stateOf } = setUpFolders(files, { scope });
      const before = tree();
      expect(stateOf(name).detail).toMatch(/^does not use Docket/);

      const { changes } = await add(name);
      const purposes = changes.flatMap((change) => change.purposes);
      expect(purposes).toEqual([
        'MCP server',
        'hooks',
        ...(name === 'cursor' && scope === 'user' ? [] : ['instructions']),
      ]);
      for (const { path } of changes) {
        expect(path.startsWith(scope === 'user' ? target.userHome : target.project)).toBe(true);
        const text = readFileSync(path, 'utf8');
        expect(text).not.toContain(target.project);
        const errors = [];
        if (/\.jsonc?$/.test(path)) parseJsonc(text, errors);
        expect(errors).toEqual([]);
      }
      expect(stateOf(name).detail).toBe(`installed for ${scope === 'user' ? 'the user' : 'this project'}`);
      expect((await add(name)).changes).toEqual([]);

      await remove(name);
      expect(tree()).toEqual(before);
      expect((await remove(name)).changes).toEqual([]);
    });
  },
);

it('restores the original bytes however a JSON file is laid out', async () => {
  const { parts } = agentNamed('gemini');
  const [server, hooks] = parts(setUpFolders().target);
  const gap = fc.constantFrom('', ' ', '\n', '\n\n  ', ' // a, "b" }\n', '/* ] , */');
  const tokens = ['{', '"hooks"', ':', '{', '"AfterTool"', ':', '[', '{"hooks":[{"command":"//x"}]}', ']', '}', '}'];
  const gaps = fc.array(gap, { minLength: tokens.length, maxLength: tokens.length });
  fc.assert(
    fc.property(gaps, fc.constantFrom('', ','), (spaces, comma) => {
      const text = tokens.map((token, at) => (at >= 8 ? comma : '') + spaces[at] + token).join('');
      const added = hooks.add(server.add(text));
      const errors = [];
      expect(parseJsonc(added, errors, { allowTrailingComma: true }).hooks.AfterTool).toHaveLength(2);
      expect(errors).toEqual([]);
      expect(hooks.remove(server.remove(added))).toBe(text);
    }),
    { numRuns: 200, seed: -1449755588 },
  );
});

it.each([
  [
    'claude-code',
    '.claude/settings.local.json',
    '{ "hooks": {\n  "a" 1 } }',
    /not valid JSON \(line 2: colon expected\)/,
  ],
  ['claude-code', '.mcp.json', '[]', /does not hold a JSON object/],
  ['gemini', '.gemini/settings.json', '{ "hooks": [] }', /"hooks" is not an object/],
  ['cursor', '.cursor/hooks.json', '{ "hooks": { "stop": {} } }', /"hooks.stop" is not a list/],
  ['gemini', '.gemini/settings.json', '{ "hooks": {}, "hooks": {} }', /key "hooks" twice/],
  ['codex', '.codex/config.toml', 'a = 1\nb = ', /not valid TOML \(line 2/],
  ['codex', '.codex/config.toml', 'mcp_servers = { other = { command = "x" } }', /not written as tables/],
  ['codex', 'AGENTS.md', '<!-- docket:start for codex -->\nMine.\n', /not one pair/],
  ['opencode', '.opencode/plugins/docket.js', 'export {};', /did not write/],
])('changes nothing for %s if %s is %j', async (name, path, text, why) => {
  const { add, tree } = setUpFolders({ [`app/${path}`]: text });
  const before = tree();
  const error = await add(name).catch((thrown) => thrown);
  expect(error.message).toContain(path);
  expect(error.message).toMatch(why);
  expect(tree()).toEqual(before);
});

it('replaces an older Docket, and keeps what the user added beside it', async () => {
  const pasted =
    '[mcp_servers.docket]\n# Why.\ncommand = "node"\nargs = [\n  "old.js",\n]\nrequired = true\n\n[mcp_servers.docket.env]\nA = "1"\n\n# Next.\n[tui]\nx = 1\n';
  const hooks = { Stop: [{ hooks: [{ command: 'say done' }, { command: 'docket hook codex' }] }] };
  const { add, remove, read, stateOf } = setUpFolders({
    'app/.codex/config.toml': pasted,
    'app/.codex/hooks.json': JSON.stringify({ hooks }),
  });
  await add('codex', { launch: launchAt('/old place/cli.js') });
  expect(stateOf('codex')).toMatchObject({ status: 'warning', hint: expect.stringContaining('--install') });
  await add('codex');

  expect(read('app/.codex/hooks.json')).not.toMatch(/old place|"docket hook/);
  expect(read('app/.codex/config.toml')).toContain('# Why.');
  expect(parseToml(read('app/.codex/config.toml')).mcp_servers.docket).toMatchObject({
    args: ['/opt/docket/dist/cli.js', 'mcp'],
    required: true,
    env: { A: '1' },
  });
  await remove('codex');
  expect(read('app/.codex/config.toml')).toBe('# Why.\n\n# Next.\n[tui]\nx = 1\n');
  expect(JSON.parse(read('app/.codex/hooks.json'))).toEqual({
    hooks: { Stop: [{ hooks: [{ command: 'say done' }] }] },
  });
});

it.each([
  ['claude-code', { 'app/AGENTS.md': 'Mine.\n' }, 'app/AGENTS.md'],
  ['claude-code', { 'app/AGENTS.md': 'Mine.\n', 'app/.claude/CLAUDE.md': 'Mine.\n' }, 'app/.claude/CLAUDE.md'],
  ['opencode', { 'app/CLAUDE.md': 'Mine.\n' }, 'app/CLAUDE.md'],
  ['codex', { 'app/AGENTS.md': 'Mine.\n', 'app/AGENTS.override.md': 'Mine.\n' }, 'app/AGENTS.override.md'],
  ['gemini', { 'app/AGENTS.md': 'Mine.\n' }, 'app/GEMINI.md'],
  ['gemini', { 'home/.gemini/settings.json': '{"context":{"fileName":["AGENTS.md"]}}' }, 'app/AGENTS.md'],
])('writes the instructions of %s where it reads them, given %j', async (name, files, expected) => {
  const { add, root } = setUpFolders(files);
  const { changes } = await add(name);
  expect(changes.filter(({ purposes }) => purposes[0] === 'instructions').map(({ path }) => path)).toEqual([
    join(root, expected),
  ]);
});

it('keeps shared instructions until their last agent is uninstalled, even behind a symbolic link', async () => {
  const { add, remove, read, root } = setUpFolders({ 'app/AGENTS.md': 'Mine.\n' });
  symlinkSync('AGENTS.md', join(root, 'app/CLAUDE.md'));
  for (const name of ['codex', 'claude-code']) await add(name);
  expect(read('app/AGENTS.md').match(/## Docket/g)).toHaveLength(1);
  await remove('codex');
  expect(read('app/AGENTS.md')).toContain('build_context');
  await remove('claude-code');
  expect(read('app/AGENTS.md')).toBe('Mine.\n');
  expect(lstatSync(join(root, 'app/CLAUDE.md')).isSymbolicLink()).toBe(true);
});

it('passes awkward paths through the shell as text, and refuses one that the agent would expand', async () => {
  const home = `/it's "a" \`b\` $(c) $HOME; d`;
  const script = join(
    folderWith({ 'my docket/cli.js': 'console.log(JSON.stringify(process.argv.slice(2)))' }),
    'my docket/cli.js',
  );
  const { add, remove, read, root } = setUpFolders({}, { launch: launchAt(script, '--home', home) });
  await add('claude-code');
  const { command } = JSON.parse(read('app/.claude/settings.local.json')).hooks.PreToolUse[0].hooks[0];
  expect(JSON.parse(execFileSync('sh', ['-c', command]))).toEqual(['hook', 'claude-code', '--home', home]);
  await remove('claude-code');
  expect(existsSync(join(root, 'app/.claude'))).toBe(false);
  await expect(add('gemini')).rejects.toThrow(/would read a part of .* as a variable/);
});

it("follows the environment variables that relocate an agent's folder", async () => {
  const moved = scratch();
  const env = { CLAUDE_CONFIG_DIR: moved, CODEX_HOME: moved, GEMINI_CLI_HOME: moved, XDG_CONFIG_HOME: moved };
  const { add, tree } = setUpFolders({}, { scope: 'user', env });
  const before = tree();
  for (const name of ['claude-code', 'codex', 'gemini', 'opencode']) await add(name);
  expect(tree()).toEqual(before);
});

it('warns of hooks that will not run, or will run twice', async () => {
  const { add, root, stateOf } = setUpFolders({ 'home/.claude/settings.json': '{ "disableAllHooks": true }' });
  expect((await add('codex')).notes[0]).toContain('/hooks');
  expect(stateOf('codex').status).toBe('warning');
  const trust = `[hooks.state."${root}/app/.codex/hooks.json:pre_tool_use:0:0"]\ntrusted_hash = "sha256:0"\n`;
  writeFiles(root, { 'home/.codex/config.toml': trust });
  expect(stateOf('codex').status).toBe('ok');
  await add('codex', { scope: 'user' });
  expect(stateOf('codex').detail).toContain('twice');
  await add('claude-code');
  expect(stateOf('claude-code').hint).toContain('disableAllHooks');
});

it.each(['codex', 'windsurf', 'zed'])('prints an entry for the global file of %s that names no project', (name) => {
  const launch = launchAt('cli.js');
  expect(entryFor(name, launch, { root: '/code/app', isNamed: false }).entry).not.toContain('/code/app');
  expect(entryFor(name, launch, { root: '/code/app', isNamed: true }).entry).toContain('/code/app');
});

it('shows its changes on the command line without the secrets beside them', async () => {
  const token = githubToken();
  const project = folderWith({ '.mcp.json': JSON.stringify({ mcpServers: { hub: { env: { TOKEN: token } } } }) });
  const docket = (...args) => cliIn(project)(['setup', ...args], { env: { HOME: scratch() } });
  const [shown, unknown] = await Promise.all([
    docket('claude-code', '--install', '--dry-run'),
    docket('zed', '--install'),
  ]);
  expect(shown.stdout).toMatch(/\.mcp\.json \(changed: MCP server\)[\s\S]*\+.*"alwaysLoad": true/);
  expect(shown.stdout).not.toContain(token);
  expect(readdirSync(project)).toEqual(['.mcp.json']);
  expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining('no hooks for "zed"') });
});

it('warns the model about placeholders in edits that no hook can restore', async () => {
  const { add, read } = setUpFolders();
  await add('claude-code');
  expect(read('app/CLAUDE.md')).toMatch(/match only the text beside it.*not with a shell command/);
});

it('creates config.yaml with review by source, and leaves an existing one alone', async () => {
  const { root, target, read } = setUpFolders({ 'old/config.yaml': '# Mine.\n' });
  const run = (folder, dryRun) => install(agentNamed('codex'), target, { configFolder: join(root, folder), dryRun });
  expect((await run('new', true)).changes.at(-1).diff).toContain('+  review: by_source');
  expect(existsSync(join(root, 'new'))).toBe(false);
  expect((await run('new')).notes.at(-1)).toMatch(/stated yourself applies at once/);
  expect(read('new/config.yaml')).toBe('memory:\n  review: by_source\n');
  expect(await run('old')).toMatchObject({
    changes: [],
    notes: expect.arrayContaining([expect.stringMatching(/^Every fact/)]),
  });
});

it('keeps a file that git tracks, although it holds nothing else', async () => {
  const { add, remove, read, target } = setUpFolders({ 'app/.mcp.json': '{"mcpServers":{}}', 'app/CLAUDE.md': '' });
  git(target.project, 'init', '-q');
  git(target.project, 'add', '.');
  await add('claude-code');
  await remove('claude-code');
  expect([read('app/.mcp.json'), read('app/CLAUDE.md')]).toEqual(['{"mcpServers":{}}', '']);
});
