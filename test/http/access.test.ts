import { request } from 'node:http';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, it } from 'vitest';
import { redact, verifyPack } from '../../src/index.ts';
import { describeOnBoth } from '../support/databases.ts';
import { bytesUnder } from '../support/docket.ts';
import { note } from '../support/memory.ts';
import { folderWith } from '../support/scratch.ts';
import { clientOf, serving } from '../support/server.ts';
import { converse, user } from '../support/sessions.ts';

/**
 * The operations that an agent's key may call. All others are refused, so a new route must be added here deliberately.
 */
const FOR_AGENTS =
  `caller.describe context.build context.list context.get context.why context.diff ledger.latest ledger.checkpoint
  code.search code.outline code.references documents.list documents.get documents.passages documents.search sessions.timeline
  memory.commit memory.log memory.show memory.begin memory.drafts memory.stage memory.finish memory.cancel memory.blocks memory.block
  memory.items memory.item memory.blame memory.search memory.learn memory.forget sessions.create sessions.list sessions.search sessions.get
  sessions.rename sessions.close sessions.append sessions.messages sessions.export packs.list packs.get packs.diff models.list
  models.complete runner.ask runner.chat runner.study runner.code runner.automation runner.resume tools.list tools.call
  history.events repository.fixDocstrings repository.fixHeaders repository.generateTests repository.generateCode guard.assess guard.authorize`.split(
    /\s+/,
  );

const REQUIRED = {
  prompt: 'Go',
  project: 'app',
  target: 'a',
  title: 'Title',
  messages: [user('Hi')],
  path: 'a',
  query: 'a',
  symbol: 'a',
};

async function routesOf(url) {
  const { paths } = (await clientOf(url)('GET /openapi.json')).body;
  const all = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, route]) => ({ ...route, path, method: method.toUpperCase() })),
  );
  return all
    .filter(({ security }) => !security)
    .map((route) => ({
      ...route,
      call(client, id = 'abcd') {
        const needed = route.requestBody?.content['application/json'].schema.required;
        const query = route.parameters
          .filter((one) => one.in === 'query' && one.required)
          .map(({ name }) => `?${name}=a`);
        return client(
          `${route.method} ${route.path.replace(/\{\w+\}/g, id)}${query.join('')}`,
          needed && Object.fromEntries(needed.map((name) => [name, REQUIRED[name]])),
        );
      },
    }));
}

describeOnBoth('every route in the OpenAPI document', (on) => {
  it('needs a valid key, isolates profiles, and limits agents and auditors to their roles', async () => {
    const { url, as, keyFor, owner, clock, docket } = await serving({ on });
    const sessionId = await converse(owner, [user('Mine')]);
    const pack = await owner.sessions.export(sessionId);
    const [expired, revoked] = [await keyFor('owner', { expiresAt: new Date(clock.time + 1) }), await keyFor('owner')];
    await owner.keys.revoke(revoked.split('_')[1]);
    clock.time += 1;
    const forged = (await keyFor('owner')).replace(/.$/, 'z');
    const invalidClients = [undefined, 'nonsense', expired, revoked, forged].map((key) => clientOf(url, key));
    const [agent, other] = [await as('agent'), await as('owner', { profile: 'bo' })];
    const intruder = await as('owner', { profile: 'bo' }, { 'docket-profile': 'ana' });
    const routes = await routesOf(url);
    expect(routes.length).toBeGreaterThan(80);

    for (const route of routes) {
      const { operationId: name, path } = route;
      for (const invalidClient of invalidClients)
        expect([name, (await route.call(invalidClient)).status]).toEqual([name, 401]);
      expect([name, (await route.call(intruder)).status]).toEqual([name, 403]);
      expect([name, /needs the role/.test((await route.call(agent)).body.detail)]).toEqual([
        name,
        !FOR_AGENTS.includes(name),
      ]);
      if (path.startsWith('/v1/sessions/{'))
        expect([name, (await route.call(other, sessionId)).status]).toEqual([name, 404]);
      if (path.startsWith('/v1/context-packs/{'))
        expect([name, (await route.call(other, pack.id)).status]).toEqual([name, 403]);
    }

    const auditor = await as('auditor', { profile: 'operator' }, { 'docket-profile': 'ana' });
    const { size } = await owner.ledger.checkpoint();
    for (const route of routes) {
      const { status, body } = await route.call(auditor, sessionId);
      expect([route.operationId, status === 403]).toEqual([route.operationId, !route['x-read-only']]);
      const { schema } = route.responses[status]?.content?.['application/json'] ?? {};
      if (schema)
        expect(new Ajv2020({ strict: false, validateFormats: false }).validate(schema, body), route.operationId).toBe(
          true,
        );
    }
    const added = (await owner.ledger.list({ limit: 1000 })).items.filter(({ seq }) => seq > size);
    expect(new Set(added.map(({ type, caller }) => `${type} ${caller.role}`))).toEqual(new Set(['audit.read auditor']));
    expect(added.map(({ subject }) => subject)).toContain('sessions.messages');
    expect((await docket.as({ profile: 'bo', role: 'owner' }).ledger.verify()).ok).toBe(true);
  });

  it('lets a service key use the profiles under its prefix, and creates them on first use', async () => {
    const { as, home, keyFor } = await serving({ on });
    const service = await as('owner', { profile: 'operator', prefix: 'app/' });
    const inProfile = (name, ...args) => service(args[0], args[1], { 'docket-profile': encodeURIComponent(name) });
    for (const name of ['app/zoë', 'app/b'])
      expect((await inProfile(name, 'POST /v1/memory/commits', { edits: [note(`I am ${name}`)] })).status).toBe(201);
    expect((await inProfile('app/zoë', 'GET /v1/memory/items')).body.items).toMatchObject([
      { content: 'I am app/zoë' },
    ]);
    expect((await inProfile('app/b', 'GET /v1/profiles?limit=5')).body.items.map(({ name }) => name)).toEqual([
      'app/b',
      'app/zoë',
    ]);
    expect([(await inProfile('apple', 'GET /v1/sessions')).status, (await service('GET /v1/sessions')).status]).toEqual(
      [403, 400],
    );
    for (const wider of [{ role: 'auditor' }, { role: 'agent', prefix: 'a' }])
      expect((await inProfile('app/b', 'POST /v1/keys', wider)).status).toBe(403);
    const key = await keyFor('agent');
    expect([bytesUnder(home).includes(key), redact(key).findings.length]).toEqual([false, 1]);
  });
});

it('reads code only from registered projects, and lets only the config enable tools, erasure and local-only access', async () => {
  const path = folderWith({ 'cookie.ts': 'export const cookie = 1;', 'hr/cookie.md': 'A cookie bonus' });
  const models = { local: { api: 'openai', baseUrl: 'http://127.0.0.1:9/v1', model: 'unused' } };
  const { as } = await serving({
    config: {
      models,
      localOnly: ['hr/'],
      server: { erase: 'operator', projects: { app: { path, profiles: ['an*'] } } },
    },
  });
  const [owner, agent, other] = [await as('owner'), await as('agent'), await as('owner', { profile: 'bo' })];
  const task = { summary: 'cookie', project: 'app', model: 'local' };
  expect([
    (await owner('POST /v1/packets', task)).body.items.length,
    (await agent('POST /v1/packets', task)).body.items.length,
  ]).toEqual([2, 1]);
  await owner('POST /v1/memory/commits', { edits: [note('A cookie rule', { namespace: 'project:app' })] });
  expect((await agent('POST /v1/packets', task)).body.text).toContain('A cookie rule');
  for (const [client, line, body] of [
    [other, 'POST /v1/memory/search', { query: 'cookie', namespace: `project:${path}` }],
    [other, 'POST /v1/packets', task],
    [owner, 'POST /v1/packets', { ...task, project: folderWith({}) }],
    [owner, 'POST /v1/packets', { ...task, tokenizer: `${path}/cookie.ts` }],
    [agent, 'POST /v1/packets', { ...task, local: true }],
    [owner, 'POST /v1/tools/list_files', { project: 'app' }],
    [owner, 'POST /v1/runs/fix-docstrings', { project: 'app' }],
    [owner, 'POST /v1/erasures', { kind: 'profile', id: 'ana' }],
  ]) {
    expect([line, (await client(line, body)).body.code]).toEqual([line, 'forbidden']);
  }
});

it('checks Host and Origin, and signs the console in with a cookie that other sites cannot use', async () => {
  const { url, keyFor, owner } = await serving({ config: { server: { hosts: ['docket.example'] } } });
  const statusFor = (host, path = '/openapi.json') =>
    new Promise((resolve) =>
      request(url + path, { headers: { host } }, (answer) => resolve(answer.resume().statusCode)).end(),
    );
  expect([
    await statusFor('rebound.example'),
    await statusFor('docket.example:443'),
    await statusFor('probe.example', '/healthz'),
  ]).toEqual([403, 200, 200]);

  const key = await keyFor('owner');
  const cookie = (await clientOf(url)('POST /v1/sign-in', { key })).headers.get('set-cookie');
  expect(cookie).toMatch(/HttpOnly.*SameSite=Strict/);
  expect(cookie).not.toContain(key);
  const browser = clientOf(url, undefined, { cookie: cookie.split(';')[0] });
  const statuses = [];
  for (const origin of [url, 'http://127.0.0.1:1', 'null', undefined])
    statuses.push((await browser('POST /v1/sessions', {}, origin && { origin })).status);
  expect(statuses).toEqual([201, 403, 403, 403]);
  await owner.keys.revoke(key.split('_')[1]);
  expect((await browser('GET /v1/me')).status).toBe(401);
});

it('exports a pack only once, and serves it with a file name and an ETag', async () => {
  const http = await (await serving()).as('agent');
  const { id } = (await http('POST /v1/sessions')).body;
  for (const _ of [1, 2])
    await http(`POST /v1/sessions/${id}/messages`, { messages: [user('Hi')] }, { 'idempotency-key': 'once' });
  const [first, second] = [
    await http(`POST /v1/sessions/${id}/context-packs`),
    await http(`POST /v1/sessions/${id}/context-packs`),
  ];
  expect([first.status, second.status, second.body]).toMatchObject([
    201,
    200,
    { id: first.body.id, version: 1, messages: 1 },
  ]);
  const { body, headers } = await http(`GET /v1/context-packs/${first.body.id}`);
  expect((await verifyPack(body)).ok).toBe(true);
  expect(headers.get('content-disposition')).toMatch(
    /^attachment; filename="context-pack-\w+-20300101T000000Z-\w+\.json"$/,
  );
  expect(
    (await http(`GET /v1/context-packs/${first.body.id}`, undefined, { 'if-none-match': headers.get('etag') })).status,
  ).toBe(304);
});
