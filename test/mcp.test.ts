import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, it, onTestFinished } from 'vitest';
import { githubToken } from './support/credentials.ts';
import { cliIn, setUp } from './support/docket.ts';
import { commit, contentsOf, note, setBlock } from './support/memory.ts';
import { folderWith, git, repositoryWith, scratch, writeFiles } from './support/scratch.ts';
import { serving } from './support/server.ts';

const FILES = {
  'cookie.ts': `export function parseCookie() {\n  return '${githubToken()}';\n}\n`,
  'hr/cookie.md': 'The cookie bonus',
  'docket.yaml': 'localOnly: [hr/]',
};

async function connect(transport, { answer, mode = 'legacy', elicitation = {} } = {}) {
  const client = new Client(
    { name: 'test', version: '1' },
    { capabilities: answer ? { elicitation } : {}, versionNegotiation: { mode } },
  );
  if (answer) client.setRequestHandler('elicitation/create', answer);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return `${isError ? 'ERROR ' : ''}${content[0].text}`;
  };
  return { client, call };
}

/** By the entry that `docket setup` prints. */
async function overStdio(project, options, config = {}) {
  const parts = await setUp({ home: folderWith({ 'config.yaml': JSON.stringify(config) }), clock: Date });
  const { entry } = await cliIn(project, parts.home).json(['setup', 'cursor', '--profile', 'ana']);
  return {
    ...parts,
    ...(await connect(new StdioClientTransport({ ...JSON.parse(entry).mcpServers.docket, cwd: scratch() }), options)),
  };
}

async function overHttp(project, options, config = {}) {
  const parts = await serving({
    config: { ...config, server: { projects: { app: { path: project, profiles: 'ana' } } } },
  });
  const requestInit = { headers: { authorization: `Bearer ${await parts.keyFor('owner')}` } };
  return {
    ...parts,
    ...(await connect(new StreamableHTTPClientTransport(new URL('/mcp', parts.url), { requestInit }), options)),
  };
}

describe.each([
  ['stdio', 'legacy', overStdio],
  ['stdio', 'auto', overStdio],
  ['HTTP', 'legacy', overHttp],
  ['HTTP', 'auto', overHttp],
])('MCP over %s, negotiated as %s', (transport, mode, start) => {
  it('gives code from any worktree, redacted and without localOnly content, and a receipt', async () => {
    const project = repositoryWith(FILES);
    const { client, call, owner } = await start(project, { mode });
    expect(client.getInstructions()).toContain('before grep');
    const packet = await call('build_context', { task: 'the cookie' });
    expect(packet).toMatch(/cookie\.ts:1-3[\s\S]*\[REDACTED/);
    expect(packet).not.toContain('bonus');
    expect(await owner.context.get('last')).toMatchObject({
      privacy: 'remote_allowed',
      parts: { 1: { trust: 'agent' } },
    });
    const { contents } = await client.readResource({ uri: /docket:\S+/.exec(packet)[0] });
    expect(JSON.parse(contents[0].text).leftOut).toMatchObject({ local_only: 1 });
    expect(await call('find_symbol', { symbol: 'parseCookie' })).toContain('function parseCookie');

    const worktree = join(scratch(), 'tree');
    git(project, 'worktree', 'add', '-q', worktree);
    writeFiles(worktree, { 'cookie.ts': 'export const changed = 1;\n' });
    expect(await call('build_context', { diff: 'HEAD', worktree })).toContain('+export const changed');
    const impostor = folderWith({ '.git': `gitdir: ${project}/.git`, 'a.ts': 'cookie' });
    expect(await call('build_context', { task: 'cookie', worktree: impostor })).toMatch(/^ERROR forbidden/);
    writeFiles(project, { 'docket.yaml': 'privacy: local_only' });
    expect(await call('build_context', { task: 'cookie' })).toMatch(/^ERROR remote_not_allowed/);
  });

  it('reads memory, and says how a quarantined write is approved', async () => {
    const { client, call, owner } = await start(repositoryWith(FILES), { mode, answer: () => expect.unreachable() });
    await commit(owner, setBlock('mission', 'Ship it'));
    expect([
      await call('read_blocks'),
      (await client.readResource({ uri: 'docket://blocks/mission' })).contents[0].text,
    ]).toEqual([expect.stringContaining('Ship it'), 'Ship it']);
    const [, id] = /docket memory promote (\w+)/.exec(
      await call('propose_commit', { message: 'Note', edits: [note('We use pnpm')] }),
    );
    expect(await call('search_memory', { query: 'pnpm' })).toBe('Nothing in memory matches.');
    await owner.memory.promote(id);
    expect([await call('commit_status', { id }), await call('search_memory', { query: 'pnpm' })]).toEqual([
      expect.stringContaining('is committed'),
      expect.stringContaining('We use pnpm'),
    ]);
  });

  it('leaves a commit waiting for a client that can only open links', async () => {
    const options = { mode, answer: () => expect.unreachable(), elicitation: { url: {} } };
    const { call } = await start(folderWith(FILES), options, { mcp: { elicit: true } });
    expect(await call('propose_commit', { message: 'Note', edits: [note('Tea')] })).toContain('is quarantined');
  });

  it('tells a missing resource from a failure, and offers only what it has', async () => {
    const { client, call, sql, home, log } = await start(folderWith(FILES), { mode }, { features: { memory: false } });
    const uri = 'docket://receipts/abcdef';
    await expect(client.readResource({ uri })).rejects.toMatchObject({ code: -32602, data: { uri } });
    expect((await client.listResources()).resources).toEqual([]);
    expect(client.getServerCapabilities()).toMatchObject({ tools: { listChanged: false } });

    await sql('alter table packets rename to lost');
    await expect(client.readResource({ uri })).rejects.toMatchObject({ code: -32603 });
    const failed = await call('build_context', { task: 'cookie' });
    // Only the operator learns where the store is.
    expect([failed.startsWith('ERROR storage_error'), failed.includes(home)]).toEqual([true, transport === 'stdio']);
    if (log) await expect.poll(() => log.at(-1).cause).toContain('packets');
  });

  it('asks the user where config allows it, but never the holder of a key', async () => {
    const answer = ({ params }) =>
      params.message.includes('+Later')
        ? { action: 'cancel' }
        : { action: 'accept', content: { approve: params.message.includes('+Good') } };
    const { call, owner } = await start(repositoryWith(FILES), { mode, answer }, { mcp: { elicit: true } });
    const statuses = [];
    for (const content of ['Good', 'Bad', 'Later'])
      statuses.push(/is (\w+)/.exec(await call('propose_commit', { message: 'Note', edits: [note(content)] }))[1]);
    expect([statuses, await contentsOf(owner)]).toEqual(
      transport === 'stdio' ? [['committed', 'rejected', 'quarantined'], ['Good']] : [Array(3).fill('quarantined'), []],
    );
  });
});
