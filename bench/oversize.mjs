// Checks that no oversized request crashes the server or causes a 500. Each field of each request body is filled in
// turn, while the server's heap is limited.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openDocket } from '../dist/index.js';
import { listOf, placesInBodies, recordOf, smallest } from '../test/support/schema-values.mjs';
import { CLI } from './processes.mjs';
import { post, startServer } from './servers.mjs';
import { scratch } from './support.mjs';

const HEAP_MEGABYTES = 512;
const MANY = 900_000;
const SLOW_MILLISECONDS = 2000;

const TEXTS = {
  'one word of 16 MiB': JSON.stringify('a'.repeat(16 * 2 ** 20)),
  '5 million CJK characters': JSON.stringify('漢字仮名交'.repeat(1_000_000)),
};
const KEYS = { [`${MANY} keys`]: recordOf('[]', MANY), '49,000 keys': recordOf('[]', 49_000) };

function fillingsFor({ type, schema }) {
  if (type === 'string') return TEXTS;
  if (type === 'array') {
    const valid = JSON.stringify(smallest(schema.items));
    const count = Math.floor(MANY / valid.split(/[,{[]/).length);
    return {
      '4 million entries': listOf('{}', 4_000_000),
      'bad entries': listOf('{}', MANY),
      'valid entries': listOf(valid, count),
    };
  }
  return ['object', 'record', 'any'].includes(type) ? KEYS : {};
}

/** Yields the fields of the gateway and MCP routes, whose bodies have no schema in the OpenAPI document. */
function* otherPlaces() {
  const chat = (json) => `{"model":"m","messages":${json}}`;
  const gateway = { method: 'POST', route: '/gateway/m/v1/chat/completions' };
  yield {
    ...gateway,
    path: '.messages',
    type: 'array',
    schema: { items: { const: { role: 'user' } } },
    bodyWith: chat,
  };
  yield { ...gateway, path: '.messages[]', type: 'object', bodyWith: (json) => chat(`[${json}]`) };
  yield {
    ...gateway,
    path: '.content',
    type: 'string',
    bodyWith: (json) => chat(`[{"role":"user","content":${json}}]`),
  };
  const mcp = { method: 'POST', route: '/mcp', type: 'array', schema: { items: { type: 'string' } } };
  const call = (json) =>
    `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"build_context","arguments":{"task":"tea","files":${json}}}}`;
  yield { ...mcp, path: '', bodyWith: String };
  yield { ...mcp, path: '.files', bodyWith: call };
}

export async function run([only = '']) {
  const [home, project] = [scratch(), scratch()];
  const upstream = await startServer([fileURLToPath(new URL('upstream.mjs', import.meta.url))]);
  const models = { m: { api: 'openai', baseUrl: `${upstream.url}/v1`, model: 'm', retries: 0 } };
  writeFileSync(join(project, 'tea.js'), 'export const tea = 1;\n');
  writeFileSync(
    join(home, 'config.yaml'),
    JSON.stringify({ models, server: { projects: { tea: { path: project, profiles: '*' } } } }),
  );
  const docket = await openDocket({ home });
  const { key } = await docket.as({ profile: 'ana', role: 'owner' }).keys.create({ role: 'owner', prefix: 'p' });
  await docket.close();
  const start = () =>
    startServer([`--max-old-space-size=${HEAP_MEGABYTES}`, CLI, 'serve', '--port', '0', '--no-jobs', '--home', home]);
  let server = await start();
  const document = await (await fetch(`${server.url}/openapi.json`)).json();
  const totals = { requests: 0, crashes: 0, failures: 0, slow: 0, longest: 0 };
  for (const place of [...placesInBodies(document), ...otherPlaces()]) {
    const { method, route, path, bodyWith } = place;
    if (!new RegExp(only).test(`${route} ${path}`)) continue;
    for (const [name, json] of Object.entries(fillingsFor(place))) {
      const headers = {
        authorization: `Bearer ${key}`,
        'docket-key': key,
        'docket-profile': `p${totals.requests++}`,
        accept: 'application/json, text/event-stream;q=0',
      };
      if (route !== '/mcp') headers.accept = 'application/json';
      const id =
        route.includes('sessions/{') && JSON.parse((await post(`${server.url}/v1/sessions`, '{}', headers)).text).id;
      const address = server.url + route.replace(/\{\w+\}/g, id || 'search_memory');
      const { status = 0, time = 0 } = await post(address, bodyWith(json), headers, method).catch(() => ({}));
      if (status === 0) server = await start();
      const fault =
        status === 0 ? 'crashes' : status >= 500 && status !== 502 ? 'failures' : time > SLOW_MILLISECONDS && 'slow';
      totals.longest = Math.max(totals.longest, Math.round(time));
      if (!fault) continue;
      totals[fault]++;
      console.log(`${fault}: ${method} ${route} ${path} with ${name}: ${status} in ${Math.round(time)} ms`);
    }
  }
  console.log(totals);
  await Promise.all([server.stop(), upstream.stop()]);
}
