import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { verifyLedgerExport } from '../../src/index.ts';
import { OPERATIONS } from '../../src/operations.ts';
import { HEAVY_OPERATIONS } from '../../src/surfaces/http/threads/heavy-calls.ts';
import { password } from '../support/credentials.ts';
import { describeOnBoth, sqlite } from '../support/databases.ts';
import { loopback } from '../support/loopback.ts';
import { scriptedModel } from '../support/model.ts';
import { folderWith } from '../support/scratch.ts';
import { LONG_POLL, threaded } from '../support/threaded-server.ts';

const secret = password('threads');
const numbers = Array.from({ length: 20_000 }, (_, at) => (at * 7919) % 100_003).join(' ');
const LARGE = { messages: [{ role: 'user', content: `HOLD password = "${secret}"\n${numbers}` }] };

it('lists only existing operations as heavy', () => {
  expect(OPERATIONS.map(({ name }) => name)).toEqual(expect.arrayContaining([...HEAVY_OPERATIONS]));
});

describeOnBoth('threads', (on) => {
  it('a large append blocks no other request, and a thread that dies under the write lock fails only its own request', async () => {
    const { as, appender, hold, dieAt, lineOf } = await threaded({ on });
    const [append, other] = [await appender('ana', LARGE), as('bo')];
    for (const point of ['parse', 'redact']) {
      const finish = await hold(point, append);
      expect([await other('GET /healthz'), await other('POST /v1/sessions', {})]).toMatchObject([
        { status: 200 },
        { status: 201 },
      ]);
      const { status, body } = await finish();
      expect([status, body[0].content.includes(secret), body[0].content.endsWith(numbers)]).toEqual([201, false, true]);
    }

    const changed = (word) => () => append({ messages: [{ role: 'user', content: `${word} ${numbers}` }] });
    const finish = await hold('write', changed('Held'));
    const waiting = [as('ana')('POST /v1/sessions', {}), other('POST /v1/sessions', {})];
    // The request for /metrics counts itself. On PostgreSQL, the other profile's write does not wait.
    const inFlight = `http_requests_in_flight ${on === sqlite ? 4 : 3}`;
    await expect.poll(async () => (await other('GET /metrics')).body, LONG_POLL).toContain(inFlight);
    for (const line of ['GET /healthz', 'GET /readyz', 'GET /v1/sessions'])
      expect((await as('ana')(line)).status).toBe(200);
    expect(await Promise.all([finish(), ...waiting])).toMatchObject(Array(3).fill({ status: 201 }));

    dieAt('write');
    const failed = await changed('Lost')();
    expect(failed).toMatchObject({ status: 500, body: { code: 'internal_error' } });
    expect((await lineOf(failed)).cause).toBe('The thread heavy-1 ended: exit code 7');
    expect((await changed('Next')()).body).toMatchObject([{ seq: 4 }]);
    expect((await other('GET /metrics')).body).toContain('docket_thread_failures_total 1');
    expect((await as('ana')('POST /v1/ledger/verify', {})).body.ok).toBe(true);
  });

  it.runIf(availableParallelism() > 1)(
    'builds packets on a thread that sees each write of the main thread',
    async () => {
      const { as, hold, dieAt, lineOf } = await threaded({ on });
      const http = as('ana');
      const build = (summary = 'tea') => http('POST /v1/packets', { summary });
      const remember = (content) => http('POST /v1/memory/commits', { edits: [{ op: 'insert', content }] });
      await remember('Ana drinks green tea');
      const first = await build();
      expect([first.body.text, (await lineOf(first)).thread]).toEqual([
        expect.stringContaining('green tea'),
        'packets-1',
      ]);

      const finish = await hold('parse', () => build('HOLD tea'));
      expect((await remember('Ana dislikes mint tea')).status).toBe(201);
      expect((await finish()).body.text).toContain('mint tea');

      dieAt('parse');
      expect((await lineOf(await build('HOLD tea'))).cause).toBe('The thread packets-1 ended: exit code 7');
      expect((await build()).body.text).toContain('green tea');
      expect((await http('POST /v1/ledger/verify', {})).body.ok).toBe(true);
    },
  );
});

it('serves errors, streams, projects and MCP from threads, keeps the trace of the request, and stops gracefully', async () => {
  const collector = await loopback((_, response) => response.end());
  const model = await scriptedModel(['Hello there', { text: 'Hello there', hang: 2 }]);
  const path = folderWith({ 'tea.ts': 'export const tea = 1;\n' });
  const projects = { shop: { path, profiles: ['team-ana'] } };
  const server = await threaded({
    config: { ...model.config, tracing: { endpoint: collector.url }, server: { projects } },
    flags: ['--threads', '2'],
  });
  const { as, lineOf, hold, appender } = server;
  const http = as('ana');
  // A thread that starts later must still use the settings with which the server started.
  writeFileSync(join(server.home, 'config.yaml'), 'not: [valid');

  const threadOf = async (name) => (await lineOf(await as(name)('GET /v1/sessions'))).thread;
  const threads = await Promise.all([...'abcdeabcde'].map(threadOf));
  expect([new Set(threads), threads.slice(5)]).toEqual([new Set(['ordinary-1', 'ordinary-2']), threads.slice(0, 5)]);

  const trace = 'only-letters-id.';
  const traceparent = `00-${Buffer.from(trace).toString('hex')}-7172737475767778-01`;
  const packet = await http('POST /v1/packets', { summary: 'tea', project: 'shop' }, { traceparent });
  expect([packet.body.text, (await lineOf(packet)).thread]).toEqual([expect.stringContaining('const tea'), 'heavy-1']);
  const list = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
  const accept = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
  const tools = await http('POST /mcp', list, accept);
  expect([JSON.stringify(tools.body), (await lineOf(tools)).thread]).toEqual([
    expect.stringContaining('search_memory'),
    'heavy-1',
  ]);
  const bad = await http('POST /v1/sessions', '{'.padEnd(100_000));
  expect(bad).toMatchObject({ status: 400, body: { detail: 'The body is not JSON in UTF-8' } });
  expect(await lineOf(bad)).toMatchObject({ code: 'invalid_input', thread: 'heavy-1' });

  const events = { accept: 'text/event-stream' };
  expect((await http('POST /v1/runs/ask', { prompt: 'Hi' }, events)).body).toMatch(/event: text.*event: result/s);
  const headers = { ...server.headersOf('ana'), ...events };
  const hanging = await fetch(`${server.url}/v1/runs/ask`, { method: 'POST', headers, body: '{"prompt":"Hi"}' });
  await hanging.body.cancel();
  await expect.poll(async () => (await http('GET /v1/runs')).body.items[0].status, LONG_POLL).toBe('cancelled');

  expect((await verifyLedgerExport((await http('GET /v1/ledger/export')).body)).ok).toBe(true);
  expect((await http('HEAD /v1/ledger/export')).status).toBe(200);
  await expect.poll(async () => (await http('GET /metrics')).body, LONG_POLL).not.toMatch(/thread=".*"} [1-9]/);

  const finish = await hold('parse', await appender('ana', LARGE));
  server.child.kill();
  await expect.poll(() => fetch(`${server.url}/healthz`).catch(() => 'down'), LONG_POLL).toBe('down');
  expect([(await finish()).status, await server.exited]).toEqual([201, 0]);
  expect(server.stderr.filter((line) => /"cause"|Warning/.test(line))).toEqual([]);
  const fromThread = collector.requests.find(
    ({ body }) => body.includes(packet.body.id) && body.includes('build_packet'),
  );
  expect(fromThread.body).toContain(trace);
});

it('rejects a request at once when too many are waiting for its thread', async () => {
  const { as, hold } = await threaded({
    config: { server: { maxWaiting: 1 } },
    flags: ['--no-jobs', '--threads', '1'],
  });
  const finish = await hold('parse', () => as('ana')('POST /v1/sessions', { title: 'HOLD' }));
  const { status, headers } = await as('bo')('GET /v1/sessions');
  expect([status, headers.get('retry-after'), (await finish()).status]).toEqual([503, '1', 201]);
  expect((await as('bo')('GET /v1/sessions')).status).toBe(200);
});

it('leaves room on a thread for other profiles when one floods it, and logs the reason', async () => {
  const { as, hold, lineOf } = await threaded({
    config: { server: { maxWaiting: 2 } },
    flags: ['--no-jobs', '--threads', '1'],
  });
  const finish = await hold('parse', () => as('ana')('POST /v1/packets', { summary: 'HOLD' }));
  const refused = await as('ana')('POST /v1/packets', { summary: 'tea' });
  expect(await lineOf(refused)).toMatchObject({
    status: 503,
    cause: expect.stringMatching(/^The profile is overloaded/),
  });
  const other = as('bo')('POST /v1/packets', { summary: 'tea' });
  await expect.poll(async () => (await as('bo')('GET /metrics')).body, LONG_POLL).toContain('thread="ordinary-1"} 2');
  expect(await Promise.all([finish(), other])).toMatchObject([{ status: 201 }, { status: 201 }]);
});
