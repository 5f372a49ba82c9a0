import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { verifyLedgerExport } from '../../src/index.ts';
import { POSTGRES_URL, postgres } from '../support/databases.ts';
import { cliIn, setUp } from '../support/docket.ts';
import { found, remember } from '../support/memory.ts';
import { scriptedModel } from '../support/model.ts';
import { folderWith, scratch } from '../support/scratch.ts';
import { clientOf, serving, startCommand } from '../support/server.ts';
import { converse, user } from '../support/sessions.ts';

it('refuses what is too large, too deep, too fast or malformed, with a problem document', async () => {
  const { as, clock } = await serving({ config: { server: { maxBodyBytes: 1000, requestsPerMinute: 5 } } });
  const http = await as('owner');
  const answers = [];
  for (const body of ['x'.repeat(2_000_000), '['.repeat(200), '{"title', '[]', { title: 5 }, {}])
    answers.push(await http('POST /v1/sessions', body));
  expect(answers.map(({ status }) => status)).toEqual([413, 400, 400, 400, 400, 429]);
  expect(answers[4].body).toMatchObject({
    code: 'invalid_input',
    status: 400,
    detail: expect.stringContaining('title'),
  });
  expect([answers[5].headers.get('retry-after'), answers[5].headers.get('content-type')]).toEqual([
    '12',
    'application/problem+json',
  ]);
  clock.time += 12_000;
  expect([
    (await http('POST /v1/sessions')).status,
    (await http('DELETE /v1/sessions')).status,
    (await http('GET /v1/absent')).status,
  ]).toEqual([201, 405, 404]);
});

it('puts request id, route and client on the ledger, and logs every request without its content', async () => {
  const { as, owner, log, url } = await serving();
  const http = await as('system', { name: 'shop' });
  await http('POST /v1/sessions', { title: 'Private words' }, { 'x-request-id': 'trace-7' });
  await clientOf(url)('GET /v1/sessions/private-words');
  expect((await owner.ledger.list()).items[0].caller).toMatchObject({
    actor: 'shop',
    surface: 'http',
    requestId: 'trace-7',
    metadata: { route: 'POST /v1/sessions', client: '127.0.0.1' },
  });
  const metrics = (await http('GET /metrics')).body.split('\n');
  for (const line of [
    'docket_http_requests_total{route="GET /v1/sessions/:id",status="401"} 1',
    '# TYPE docket_http_request_duration_seconds histogram',
    'docket_http_request_duration_seconds_bucket{le="+Inf",route="GET /v1/sessions/:id"} 1',
    'docket_http_request_duration_seconds_count{route="GET /v1/sessions/:id"} 1',
    'docket_http_requests_in_flight 1',
    'docket_store_up 1',
  ])
    expect(metrics).toContain(line);
  expect(log.slice(0, 2)).toMatchObject([
    { requestId: 'trace-7', status: 201, milliseconds: expect.any(Number) },
    { status: 401, code: 'unauthorized' },
  ]);
  expect(JSON.stringify(log)).not.toMatch(/private/i);
  expect((await verifyLedgerExport((await http('GET /v1/ledger/export')).body)).ok).toBe(true);
});

it('streams a reply as events, and uses an HTTP error status if it fails before the first event', async () => {
  const { config } = await scriptedModel(['Hello', { status: 500 }, { text: 'Hello', cut: 2 }]);
  const http = await (await serving({ config })).as('agent', {}, { accept: 'text/event-stream' });
  const ask = () => http('POST /v1/runs/ask', { prompt: 'Hi' });
  expect((await ask()).body).toMatch(
    /^event: text\ndata: {"text":"He"}\n\nevent: text\n.*\n\nevent: result\ndata: {"text":"Hello"/,
  );
  expect((await ask()).status).toBe(502);
  expect((await ask()).body).toMatch(/event: error\ndata: .*"model_error"/);
});

it('finishes a running request on SIGTERM', async () => {
  const model = await scriptedModel(async () => {
    server.child.kill('SIGTERM');
    await expect
      .poll(
        () =>
          fetch(`${server.url}/healthz`).then(
            () => 'up',
            () => 'down',
          ),
        { timeout: 30_000 },
      )
      .toBe('down');
    return 'Still here';
  });
  const docket = cliIn(scratch(), folderWith({ 'config.yaml': JSON.stringify(model.config) }));
  const { key } = await docket.json(['keys', 'create', '--profile', 'ana', '--role', 'agent']);
  const server = await startCommand(['serve', '--home', docket.home]);
  expect((await clientOf(server.url)('GET /readyz')).status).toBe(200);
  expect((await clientOf(server.url, key)('POST /v1/runs/ask', { prompt: 'Hi' })).body.text).toBe('Still here');
  expect(await server.exited).toBe(0);
  expect(server.stderr.map((line) => JSON.parse(line).route)).toContain('POST /v1/runs/ask');
});

it('backs up a live store, and reads across profiles', async () => {
  const { docket, owner, home } = await setUp();
  const project = folderWith({ 'a.ts': 'const cookie = 1;' });
  await owner.context.build({ summary: 'cookie', project });
  await remember(docket.as({ profile: 'bo', role: 'owner' }), 'Tea');
  const folder = join(scratch(), 'backup');
  await cliIn(project, home).json(['store', 'backup', folder]);
  const restored = cliIn(project, folder);
  expect(await restored.json(['ledger', 'verify', '--all-profiles'])).toMatchObject([
    { profile: 'ana', ok: true },
    { profile: 'bo', ok: true },
  ]);
  expect(await restored.json(['impact', 'a.ts', '--all-profiles'])).toMatchObject([{ profile: 'ana' }]);
  expect((await restored.json(['stats', '--all-profiles'])).map(({ totals }) => totals.packets)).toEqual([1, 0]);
  const { stdout } = await restored(['ledger', 'export', '--all-profiles']);
  expect([
    (await verifyLedgerExport(stdout)).ok,
    (await verifyLedgerExport(stdout.replace('packet.built', 'packet.other'))).ok,
  ]).toEqual([true, false]);
});

describe.skipIf(!POSTGRES_URL)('several machines on PostgreSQL', () => {
  it('can take over a SQLite store with every hash intact, and refuse to start with other keys', async () => {
    const { owner, home, reopen } = await setUp();
    await remember(owner, 'The team drinks tea');
    const sessionId = await converse(owner, [user('We ship tea on Friday'), user('Forget me')]);
    await owner.lineage.erase('message', `${sessionId}:2`);
    await owner.documents.add({ name: 'menu.md', content: '# Green\nSencha tea.\n# Black\nAssam tea.' });
    const [packet, pack] = [await owner.context.build({ summary: 'tea' }), await owner.sessions.export(sessionId)];
    const { key } = await owner.keys.create({ role: 'agent' });
    const { database } = await postgres.create();
    const copy = ['store', 'copy', '--to', database];
    expect(await cliIn(home, home).json(copy)).toMatchObject({ profiles: 1 });
    expect((await cliIn(home, home)(copy)).stderr).toContain('is not empty');

    const moved = (await reopen({ database })).owner;
    expect(await moved.ledger.checkpoint()).toEqual(await owner.ledger.checkpoint());
    expect([(await moved.context.build({ summary: 'tea' })).hash, (await moved.sessions.export(sessionId)).id]).toEqual(
      [packet.hash, pack.id],
    );
    expect(await found(moved, 'tea')).toEqual(['The team drinks tea']);
    expect(await moved.documents.search('assam')).toMatchObject([{ name: 'menu.md', heading: 'Black' }]);

    const replica = (keysFrom) =>
      startCommand(['serve', '--home', join(scratch(), 'none')], {
        env: { DOCKET_DATABASE_URL: database, DOCKET_KEYS: readFileSync(join(keysFrom, 'keys.json'), 'utf8') },
      });
    await expect(replica((await setUp()).home)).rejects.toThrow('other keys');
    const clients = (await Promise.all([replica(home), replica(home)])).map(({ url }) => clientOf(url, key));
    const appends = Array.from({ length: 20 }, (_, at) =>
      clients[at % 2](`POST /v1/sessions/${sessionId}/messages`, { messages: [user(`Message ${at}`)] }),
    );
    expect((await Promise.all(appends)).map(({ body }) => body[0].seq).sort((a, b) => a - b)).toEqual(
      appends.map((_, at) => at + 3),
    );
  });
});
