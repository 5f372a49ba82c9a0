import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, it, onTestFinished } from 'vitest';
import { githubToken } from './support/credentials.ts';
import { cliIn, setUp } from './support/docket.ts';
import { commit, contentsOf, note, setBlock } from './support/memory.ts';
import { folderWith, git, repositoryWith, scratch, writeFiles } from './support/scratch.ts';
import { serving } from './support/server.ts';
import { assistant, converse, user } from './support/sessions.ts';

const FILES = {
  'cookie.ts': `export function parseCookie() {\n  return '${githubToken()}';\n}\n`,
  'hr/cookie.md': 'The cookie bonus',
  'docket.yaml': 'localOnly: [hr/]',
};

const numbers = (count) => Array.from({ length: count }, (_, at) => at + 1);
const steps = (count) =>
  numbers(count)
    .map((number) => `export const step${number} = () => ${number};\n`)
    .join('');
const stepsIn = (result) => [...result.matchAll(/^export const step(\d+)/gm)].map(([, number]) => Number(number));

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

/** Connects with the server entry that `docket setup` prints. */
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
  it('returns code from any worktree, redacted and without localOnly content, with a receipt', async () => {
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
    expect(await call('find_symbol', { symbol: 'parseCookie', resend: true })).toContain('function parseCookie');

    const worktree = join(scratch(), 'tree');
    git(project, 'worktree', 'add', '-q', worktree);
    writeFiles(worktree, { 'cookie.ts': 'export const changed = 1;\n' });
    expect(await call('build_context', { diff: 'HEAD', worktree })).toContain('+export const changed');
    const impostor = folderWith({ '.git': `gitdir: ${project}/.git`, 'a.ts': 'cookie' });
    expect(await call('build_context', { task: 'cookie', worktree: impostor })).toMatch(/^ERROR forbidden/);
    writeFiles(project, { 'docket.yaml': 'privacy: local_only' });
    expect(await call('build_context', { task: 'cookie' })).toMatch(/^ERROR remote_not_allowed/);
  });

  it('searches, outlines and lists references, and returns exactly the packet that is on the ledger', async () => {
    const project = folderWith({
      ...FILES,
      'app/use.ts': "import { parseCookie } from '../cookie';\nparseCookie();\n",
    });
    const { call, owner } = await start(project, { mode });
    const found = await call('search_code', { query: 'cookie' });
    expect(found).toContain('cookie.ts:1-3 parseCookie | 1: export function parseCookie() {');
    expect(found).not.toContain('hr/');
    expect(await owner.context.get('last')).toMatchObject({ text: found, privacy: 'remote_allowed' });
    expect(await call('search_code', { query: 'parseCookie', paths: ['app'] })).not.toContain('cookie.ts:');
    for (const tool of ['build_context', 'search_code', 'find_symbol', 'find_references']) {
      const input = { task: 'cookie', query: 'cookie', symbol: 'parseCookie', paths: ['ap'] };
      expect(await call(tool, input)).toMatch(/matches ap\.?\sDid you mean app\?/);
    }
    expect(await call('outline_file', { path: 'cookie.ts' })).toContain('1-3 export function parseCookie()');
    expect(await call('find_references', { symbol: 'parseCookie', limit: 1 })).toMatch(/2 references[\s\S]*cursor "1"/);
    expect(await call('find_references', { symbol: 'parseCookie', cursor: '1' })).toContain('app/use.ts:2 |');
    expect(await call('read_code', { path: 'cookie.ts', startLine: 2, endLine: 2 })).toMatch(/:2-2[\s\S]*\[REDACTED/);

    const errors = [
      await call('outline_file', { path: 'hr/cookie.md' }),
      await call('read_code', { path: 'hr/cookie.md', startLine: 1 }),
      await call('read_code', { path: 'cookie.ts', startLine: 3, endLine: 2 }),
      await call('read_code', { path: 'cokie.ts' }),
      await call('build_context', { task: 'cookie '.repeat(50), maxTokens: 20 }),
      await call('build_context', {}),
      await call('find_symbol', { symbol: 'parseCokie' }),
    ];
    expect(errors).toEqual(
      [
        /^ERROR forbidden.*never sent over MCP/,
        /^ERROR forbidden.*never sent over MCP/,
        /endLine 2 is before startLine 3/,
        /Did you mean cookie\.ts\?/,
        /^ERROR over_budget[\s\S]*maxTokens: \d+/,
        /Give task, files or diff/,
        /the symbol "parseCokie"\nDid you mean cookie\.ts:parseCookie/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(errors.join()).not.toMatch(/ --\w|\(--/);
  });

  it('refers to lines already sent on this connection instead of resending them, until they change', async () => {
    const project = folderWith({ 'steps.ts': steps(30) });
    const { call, owner } = await start(project, { mode });
    const read = (input) => call('read_code', { path: 'steps.ts', ...input });
    expect(stepsIn(await read({ endLine: 10 }))).toHaveLength(10);
    const second = await read({ startLine: 5, endLine: 15 });
    expect(second.startsWith((await owner.context.get('last')).text)).toBe(true);
    // Requests over HTTP may come from different clients, so nothing is remembered there.
    if (transport === 'HTTP') return expect(stepsIn(second)).toHaveLength(11);
    expect([stepsIn(second), second]).toEqual([
      [11, 12, 13, 14, 15],
      expect.stringMatching(/steps\.ts:5-10\n.*resend: true/),
    ]);
    expect((await owner.context.get('last')).receipt.leftOut).toEqual({ already_sent: 1 });
    expect(stepsIn(await read({ endLine: 15 }))).toEqual([]);
    expect(stepsIn(await call('find_symbol', { symbol: 'step7' }))).toEqual([]);
    expect(stepsIn(await read({ endLine: 15, resend: true }))).toHaveLength(15);
    writeFiles(project, { 'steps.ts': steps(30).replace('=> 7;', '=> 700;') });
    expect(stepsIn(await read({ endLine: 15 }))).toEqual([7]);
    expect(stepsIn(await call('build_context', { files: ['steps.ts'] }))).toEqual(numbers(30).slice(15));
  });

  it('returns a large file or diff in parts, each within the budget', async () => {
    const project = repositoryWith({ 'steps.ts': steps(300) });
    const { call, owner } = await start(project, { mode });
    await commit(owner, setBlock('mission', 'Ship the importer, and then the exporter. '.repeat(15)));
    const read = [];
    let result = await call('build_context', { files: ['steps.ts'], maxTokens: 1000 });
    expect(result).toContain('Ship the importer');
    for (;;) {
      read.push(...stepsIn(result));
      expect((await owner.context.get('last')).tokens).toBeLessThanOrEqual(1000);
      const [, next] = /read_code (\{.*\})/.exec(result) ?? [];
      if (!next) break;
      result = await call('read_code', { ...JSON.parse(next), maxTokens: 1000 });
    }
    expect(read).toEqual(numbers(300));

    writeFiles(project, { 'steps.ts': steps(300).replaceAll('=>', '=> 1 +') });
    const part = await call('build_context', { diff: 'HEAD', maxTokens: 1000 });
    expect(part).toMatch(/-export const step1 [\s\S]*# Over budget[\s\S]*the rest of /);
    const maxTokens = Number(/maxTokens: (\d+)/.exec(part)[1]);
    expect(await call('build_context', { diff: 'HEAD', maxTokens })).not.toContain('# Over budget');
  });

  it('reads memory, and explains how to approve a quarantined write', async () => {
    const { client, call, owner } = await start(repositoryWith(FILES), { mode, answer: () => expect.unreachable() });
    await commit(owner, setBlock('mission', 'Ship it'));
    expect([
      await call('read_blocks'),
      (await client.readResource({ uri: 'docket://blocks/mission' })).contents[0].text,
    ]).toEqual([expect.stringContaining('Ship it'), 'Ship it']);
    const [, id] = /docket memory promote (\w+)/.exec(
      await call('propose_commit', { message: 'Note', edits: [note('We use pnpm')] }),
    );
    expect(await call('search_memory', { query: 'pnpm' })).toMatch(
      /^Nothing in memory matches.\n1 proposed commit waits/,
    );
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

  it('distinguishes a missing resource from a failure, and advertises only enabled features', async () => {
    const { client, call, sql, home, log } = await start(folderWith(FILES), { mode }, { features: { memory: false } });
    const uri = 'docket://receipts/abcdef';
    await expect(client.readResource({ uri })).rejects.toMatchObject({ code: -32602, data: { uri } });
    expect((await client.listResources()).resources).toEqual([]);
    expect(client.getServerCapabilities()).toMatchObject({ tools: { listChanged: false } });

    await sql('alter table packets rename to lost');
    await expect(client.readResource({ uri })).rejects.toMatchObject({ code: -32603 });
    const failed = await call('build_context', { task: 'cookie' });
    // The store's path is revealed only over stdio, where the client is the operator.
    expect([failed.startsWith('ERROR storage_error'), failed.includes(home)]).toEqual([true, transport === 'stdio']);
    if (log) await expect.poll(() => log.at(-1).cause).toContain('packets');
  });

  it('asks the user for approval over stdio if the config allows it, but never over HTTP', async () => {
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

it('searches and reads documents, and recalls the turns of a session', async () => {
  const [project, other] = [folderWith({ 'a.md': 'A' }), folderWith({ 'b.md': 'B' })];
  const { call, owner, clock } = await overHttp(project);
  const sections = numbers(20).map((number) => `# Rule ${number}\nRefunds of kind k${number} take ${number} days.`);
  await owner.documents.add({ name: 'refunds.md', content: sections.join('\n') });
  await owner.documents.add({ name: 'hidden.md', content: '# Refunds\nHidden k7', localOnly: true });
  expect(await call('search_documents', { query: 'k7', limit: 1 })).toMatch(
    /:\n\{"name":"refunds.md","heading":"Rule 7".*7 days."\}$/,
  );
  expect(await call('search_documents', { query: 'giraffes' })).toMatch(/^No passage matches/);
  expect(await call('read_document')).toBe('{"name":"refunds.md","passages":20}');
  const [, cursor] = /15 days.*\n.*cursor: "(\d+)"/.exec(await call('read_document', { name: 'refunds.md' }));
  expect(await call('read_document', { name: 'refunds.md', cursor })).toMatch(/:\n.*Rule 16.*20 days."\}$/s);
  expect(await call('read_document', { name: 'hidden.md' })).toMatch(/^ERROR/);
  expect(
    await call('propose_commit', { message: 'Note', edits: [{ op: 'insert', content: 'Refunds take 7 days' }] }),
  ).toContain('quarantined');

  const sessions = [];
  for (const [name, folder] of Object.entries({ older: project, latest: project, foreign: other })) {
    clock.time += 1000;
    sessions.push(await converse(owner, [user('One'), assistant('Yes'), user(`Two ${name}`)], { project: folder }));
  }
  expect(await call('recall_turns', { turn: 2 })).toMatch(/instructions:\n.*"Two latest"\}$/);
  expect(await call('recall_turns', { turn: 1, until: 2, session: sessions[0].slice(0, 8) })).toMatch(
    /One.*Yes.*Two older/s,
  );
  expect(await call('recall_turns', { turn: 1, session: sessions[2] })).toMatch(/^ERROR.*another project/);
  expect(await call('recall_turns', { turn: 3 })).toMatch(/^ERROR.*no turn 3/);
});
