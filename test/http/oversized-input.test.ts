// `npm run bench -- oversize` is more thorough, and takes minutes: it also fills every string, and fills every list
// with valid entries.
import { expect, it } from 'vitest';
import { cliIn } from '../support/docket.ts';
import { scriptedModel } from '../support/model.ts';
import { listOf, placesInBodies, recordOf } from '../support/schema-values.mjs';
import { folderWith } from '../support/scratch.ts';
import { clientOf, startCommand } from '../support/server.ts';

async function cappedServer() {
  const home = folderWith({ 'config.yaml': JSON.stringify((await scriptedModel(['Hello'])).config) });
  const { key } = await cliIn(home, home).json(['keys', 'create', '--role', 'owner']);
  const env = { DOCKET_HOME: home, NODE_OPTIONS: '--max-old-space-size=160' };
  const { url } = await startCommand(['serve', '--no-jobs'], { cwd: home, env });
  return clientOf(url, key, { 'docket-key': key });
}

it('refuses an oversized list or object in any field of any route, with a small heap and a short answer', async () => {
  const http = await cappedServer();
  const [badEntries, manyKeys] = [listOf('[]', 300_000), recordOf('0', 50_001)];
  const places = [...placesInBodies((await http('GET /openapi.json')).body)];
  const faults = [];
  for (const { method, route, path, type, bodyWith } of places) {
    const json = type === 'array' ? badEntries : ['object', 'record', 'any'].includes(type) && manyKeys;
    if (!json) continue;
    const { status, body } = await http(`${method} ${route.replace(/\{\w+\}/g, 'last')}`, bodyWith(json));
    if (![400, 413].includes(status) || body.detail.length > 1000) faults.push(`${route} ${path}: ${status}`);
  }
  expect(places.filter(({ type }) => type === 'array').length).toBeGreaterThan(40);
  expect(faults).toEqual([]);
}, 120_000);

it('names the limit that a request exceeded, in the API, the gateway and MCP', async () => {
  const http = await cappedServer();
  const append = `POST /v1/sessions/${(await http('POST /v1/sessions', {})).body.id}/messages`;
  const gateway = 'POST /gateway/scripted/v1/chat/completions';
  const messages = (json, count) => `{"messages":${listOf(json, count)}}`;
  const citing = `{"role":"user","content":"","usedSources":${listOf('0', 5000)}}`;
  for (const [line, body, status, words] of [
    [append, messages('{}', 4_000_000), 413, 'more than 1,000,000 JSON values'],
    [append, messages('{}', 500_000), 413, 'at most 10,000 messages'],
    [append, messages(citing, 150), 400, 'messages[0].usedSources[0]'],
    [gateway, messages('{}', 4_000_000), 400, 'more than 1,000,000 JSON values'],
    [gateway, messages('{}', 500_000), 400, 'more than 50,000 messages'],
    ['POST /mcp', listOf('{}', 500_000), 413, 'more than 50,000 JSON values'],
    ['POST /v1/packets', { summary: 'a'.repeat(16 * 2 ** 20) }, 422, 'needs about 2,097,152 tokens'],
    ['POST /v1/packets', { summary: '漢字'.repeat(2_500_000) }, 422, 'the budget is'],
    [
      'POST /v1/packets',
      { summary: 'Tea', inputs: [{ title: 'Log', text: '漢字'.repeat(2_500_000) }] },
      422,
      'the budget is',
    ],
  ]) {
    const answer = await http(line, body);
    expect([answer.status, JSON.stringify(answer.body)]).toEqual([status, expect.stringContaining(words)]);
  }
}, 120_000);

it('refuses a huge prompt before it records a run', async () => {
  const http = await cappedServer();
  for (const kind of ['ask', 'study', 'chat', 'code']) {
    const { status, body } = await http(`POST /v1/runs/${kind}`, { prompt: 'a'.repeat(4 * 2 ** 20) });
    expect([kind, status, body.code]).toEqual([kind, 422, 'over_budget']);
  }
  expect((await http('GET /v1/runs')).body.items).toEqual([]);
});
