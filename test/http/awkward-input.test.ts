import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, it } from 'vitest';
import { describeOnBoth } from '../support/databases.ts';
import { smallest } from '../support/schema-values.mjs';
import { serving } from '../support/server.ts';

it('answers a request that cannot be parsed with a problem document, and logs it', async () => {
  const { as, url, log } = await serving();
  const http = await as('owner');
  expect(await http(`GET /v1/sessions?project=${'x'.repeat(100_000)}`)).toMatchObject({
    status: 431,
    body: { status: 431, code: 'limit_exceeded' },
  });

  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  await once(socket, 'connect');
  socket.write('GET /v1/me HTTP/1.1\r\nNo colon\r\n\r\n');
  const [head, body] = (await text(socket)).split('\r\n\r\n');
  expect(head).toMatch(/^HTTP\/1.1 400 .*application\/problem\+json/s);
  expect(log).toMatchObject([{ status: 431 }, { code: 'invalid_input', requestId: JSON.parse(body).requestId }]);
  expect((await http('GET /v1/me')).status).toBe(200);
});

const TEXTS = ['a\0b', '\ud800', '__proto__', 'constructor', '99999999999999', 'last:99999999999999999999', '[(\\'];
const TIMES = ['0000-01-01T00:00:00+23:59', '9999-12-31T23:59:59-23:59'];
const NUMBERS = [0, 2 ** 31, Number.MAX_SAFE_INTEGER];

/** Yields values that differ from a valid one in a single field. Unlike random input, these often pass validation. */
function* variants(schema, usual, name = '') {
  const choices = schema.anyOf ?? schema.oneOf;
  for (const choice of choices ?? []) yield* variants(choice, usual, name);
  if (schema.enum || 'const' in schema) yield* schema.enum ?? [];
  else if (schema.type === 'string') yield* /^(asOf|to|since|until)$|At$/.test(name) ? [...TEXTS, ...TIMES] : TEXTS;
  else if (schema.type === 'integer' || schema.type === 'number') yield* NUMBERS;
  else if (schema.type === 'array') for (const item of variants(schema.items, usual, name)) yield [item];
  else if (!choices && !schema.properties && (schema.type ?? 'object') === 'object')
    yield* [null, ...TEXTS.map((odd) => ({ id: odd, [odd]: odd }))];
  for (const [field, inner] of Object.entries(schema.properties ?? {}))
    for (const value of variants(inner, usual, field)) yield { ...smallest(schema, usual), [field]: value };
}

/** Creates a record for the path's id parameters to refer to, and returns its id. */
async function subjectOf(path, { context, memory, sessions }) {
  if (path.startsWith('/v1/packets/')) return (await context.build({ summary: 'tea' })).id;
  if (path.startsWith('/v1/memory/drafts/')) return (await memory.begin()).id;
  if (path.startsWith('/v1/memory/blocks/')) return 'mission';
  if (path.startsWith('/v1/memory/')) {
    const commit = await memory.commit({ edits: [{ op: 'insert', content: `Tea at ${path}` }] });
    return path.includes('/commits/') ? commit.id : commit.receipt.changes[0]?.item;
  }
  const { id } = await sessions.create({});
  await sessions.append(id, [{ role: 'user', content: 'Tea?' }]);
  return path.startsWith('/v1/context-packs/') ? (await sessions.export(id)).id : id;
}

function* requestsFor(path, { parameters = [], requestBody }, id) {
  const hexes = { root: '0'.repeat(64), publicKey: '1'.repeat(64), signature: '2'.repeat(128) };
  const usual = { ...hexes, profile: 'ana', id, item: id, from: id, to: id, sessionId: id, name: id, target: id };
  const own = parameters.filter(({ name }) => name);
  const address = {
    type: 'object',
    properties: Object.fromEntries(own.map(({ name, schema }) => [name, schema])),
    required: own.filter(({ required }) => required).map(({ name }) => name),
  };
  const urlOf = (fields) => {
    const encoded = (name) => encodeURIComponent(String(fields[name]).toWellFormed());
    const query = own
      .filter((one) => one.in === 'query' && one.name in fields)
      .map(({ name }) => `${name}=${encoded(name)}`);
    return `${path.replace(/\{(\w+)\}/g, (_, name) => encoded(name))}?${query.join('&')}`;
  };
  const body = requestBody?.content['application/json'].schema;
  for (const fields of variants(address, usual)) yield [urlOf(fields), body && smallest(body, usual)];
  for (const fields of body ? variants(body, usual) : []) yield [urlOf(smallest(address, usual)), fields];
}

describeOnBoth('awkward input', (on) => {
  it('causes no 5xx and no response outside its schema, in any field of any route', async () => {
    const { as, owner, log } = await serving({ on, config: { server: { requestsPerMinute: 1_000_000 } } });
    const http = await as('owner');
    const { paths, components } = (await http('GET /openapi.json')).body;
    const ajv = new Ajv2020({ strict: false, validateFormats: false });
    const faults = [];
    for (const [path, methods] of Object.entries(paths)) {
      for (const [method, route] of Object.entries(methods)) {
        for (const [address, fields] of requestsFor(path, route, await subjectOf(path, owner))) {
          const { status, body } = await http(`${method.toUpperCase()} ${address}`, fields);
          const schema =
            status < 400 ? route.responses[status].content?.['application/json']?.schema : components.schemas.Problem;
          if (status >= 500 || (schema && !ajv.validate(schema, body)))
            faults.push(`${method} ${address} ${JSON.stringify(fields)}: ${log.at(-1).cause ?? ajv.errorsText()}`);
        }
      }
    }
    expect(faults.join('\n')).toBe('');
    expect((await owner.ledger.verify()).ok).toBe(true);
  }, 600_000);
});
