import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { formatPack, verifyLedgerExport, verifyPack } from '../../src/index.ts';
import { describeOnBoth } from '../support/databases.ts';
import { cliIn, runNode, setUp } from '../support/docket.ts';
import { loopback } from '../support/loopback.ts';
import { DAY, failure } from '../support/memory.ts';
import { folderWith, writeFiles } from '../support/scratch.ts';
import { assistant, converse, toolUse, user } from '../support/sessions.ts';

const inRepository = (path) => join(import.meta.dirname, '../..', path);

async function withSession(options) {
  const world = await setUp(options);
  const packet = await world.owner.context.build({
    summary: 'walrus',
    project: folderWith({ 'walrus.ts': 'walrus()' }),
  });
  const usedSources = [
    { type: 'packet', id: packet.id },
    { type: 'upload', id: 'u1', name: 'Plan' },
  ];
  const messages = [
    user('Où est le 𝄞?\r\n \u2028', { name: 'Ana' }),
    ...toolUse('1', 'web', 'null'),
    assistant('Here', { usedSources }),
  ];
  return { ...world, packet, id: await converse(world.owner, messages, { title: 'Zoo' }) };
}

describeOnBoth('context packs', (on) => {
  test('hold the session and its packets, and are created once for each state, even in a race', async () => {
    const { owner, reopen, id, packet, clock, sql } = await withSession({ on });
    const packs = await Promise.all([owner, (await reopen()).owner].map(({ sessions }) => sessions.export(id)));
    expect(packs.map(({ created }) => created).sort()).toEqual([false, true]);
    expect(packs[0].document).toEqual(packs[1].document);
    expect(packs[0].document).toMatchObject({
      counts: { messages: 4, sources: 2 },
      partial: false,
      packets: [{ packetHash: packet.hash, parts: packet.parts }],
    });
    expect(await verifyPack(packs[0].document)).toMatchObject({ ok: true });
    await expect(sql('update packs set bytes = 1')).rejects.toThrow('immutable');

    clock.time += DAY;
    await owner.sessions.append(id, [user('Thanks')]);
    const later = await owner.sessions.export(id);
    expect(await owner.packs.diff(packs[0].id, later.hash.slice(0, 8))).toMatchObject({
      same: false,
      added: [{ seq: 5 }],
      removed: [],
    });
    for (const filter of [{ hash: later.hash.slice(0, 6) }, { since: '2030-01-02' }])
      expect((await owner.packs.list(filter)).items).toMatchObject([{ id: later.id }]);
    expect((await owner.packs.list({ until: '2030-01-01' })).items).toMatchObject([{ id: packs[0].id }]);
    for (const part of [{ last: 1 }, { since: '2030-01-02' }]) {
      const { document } = await owner.sessions.export(id, part);
      expect(document).toMatchObject({ partial: true, messages: [{ seq: 5 }], packets: [] });
      expect((await verifyPack(document)).ok).toBe(true);
    }
    expect(await owner.lineage.stats()).toMatchObject({
      totals: { packets: 1, tokens: packet.tokens, packs: 3 },
      days: { length: 2 },
      sources: [{ source: 'walrus.ts', uses: 1 }],
    });
  });

  test('a period of the ledger verifies offline, and no line can be changed or left out', async () => {
    const { owner, clock } = await setUp({ on });
    for (let day = 0; day < 13; day++, clock.time += DAY) await owner.context.build({ summary: `Day ${day}` });
    const exported = async (period) => {
      const lines = [];
      for await (const line of await owner.ledger.export(period)) lines.push(line);
      return lines;
    };
    for (let first = 1; first <= 14; first++) {
      const lines = await exported({ since: `2030-01-${first}`, until: `2030-01-${first + 2}` });
      expect(lines).toHaveLength(1 + Math.min(3, 14 - first));
      expect((await verifyLedgerExport(lines.join(''))).problems).toEqual([]);
    }
    const lines = await exported({ since: '2030-01-03', until: '2030-01-07' });
    for (const [at, line] of lines.entries()) {
      expect((await verifyLedgerExport(lines.toSpliced(at, 1))).ok).toBe(false);
      expect((await verifyLedgerExport(lines.with(at, line.replace('2030', '2031')))).ok).toBe(false);
    }
  });

  test('the webhook receives signed pack and checkpoint events, even after a failure and a restart', async () => {
    const hook = await loopback((_, response, count) => response.writeHead(count === 1 ? 503 : 204).end());
    const secret = `whsec_${randomBytes(24).toString('base64')}`;
    const { owner, docket, reopen, id, clock } = await withSession({
      on,
      config: { sessions: { exportOnClose: true }, webhook: { url: hook.url, secret } },
    });
    await owner.sessions.close(id);
    await docket.close();
    clock.time += DAY;
    const again = (await reopen()).owner;
    await again.jobs.runDue();
    await again.jobs.runDue();
    const events = hook.requests.map(({ body }) => JSON.parse(body));
    expect(events.map(({ type }) => type)).toEqual(['pack.created', 'pack.created', 'ledger.checkpoint']);
    expect(events[1].data).toMatchObject((await again.packs.list()).items[0]);
    expect(hook.requests[1].headers['webhook-id']).toBe(hook.requests[0].headers['webhook-id']);
    for (const { headers, body } of hook.requests) {
      expect(headers['webhook-signature']).toBe(
        new Webhook(secret).sign(headers['webhook-id'], new Date(headers['webhook-timestamp'] * 1000), body),
      );
    }
    expect((await again.ledger.verify({ checkpoint: events[2].data.checkpoint })).ok).toBe(true);
  });
});

const pathsIn = (value, path = []) => [
  path,
  ...(value && typeof value === 'object'
    ? Object.keys(value).flatMap((key) => pathsIn(value[key], [...path, key]))
    : []),
];

function changed(document, path, change) {
  const copy = structuredClone(document);
  const parent = path.slice(0, -1).reduce((value, key) => value[key], copy);
  parent[path.at(-1)] = change(parent[path.at(-1)]);
  return copy;
}

/** Returns a different value, of the same type where possible, so that schema validation alone does not catch it. */
function alter(value) {
  if (typeof value === 'string') return (value.startsWith('0') ? '1' : '0') + value.slice(1);
  if (Array.isArray(value)) return value.length > 0 ? value.slice(1) : [null];
  return typeof value === 'number'
    ? value + 1
    : typeof value === 'boolean'
      ? !value
      : value
        ? { ...value, more: 1 }
        : 'x';
}

test('changing any one value fails verification, except for generatedAt', async () => {
  const { owner, id } = await withSession();
  const { document } = await owner.sessions.export(id);
  const paths = pathsIn(document).filter((path) => path.length > 0 && path[0] !== 'generatedAt');
  for (const path of paths) expect((await verifyPack(changed(document, path, alter))).ok, path.join('.')).toBe(false);
  const property = fc.asyncProperty(fc.constantFrom(...paths), fc.jsonValue({ maxDepth: 1 }), async (path, value) => {
    const text = JSON.stringify(changed(document, path, () => value));
    expect((await verifyPack(text)).ok).toBe(text === JSON.stringify(document));
  });
  await fc.assert(property, { seed: 5, numRuns: 500 });
  expect((await verifyPack({ ...document, generatedAt: '2031-01-01T00:00:00.000Z' })).ok).toBe(true);
  expect(
    (await verifyPack(JSON.stringify(document).replace('"content":', '"content":"Forged","content":'))).problems,
  ).toEqual(['A key stands twice in one object']);
});

test('the published schema is current, and the pack and the example in the docs fit it', async () => {
  const { owner, id } = await withSession();
  const schema = JSON.parse(readFileSync(inRepository('docs/context-pack.schema.json'), 'utf8'));
  expect(await cliIn(folderWith({})).json(['pack', 'schema'])).toEqual(schema);
  const example = JSON.parse(
    /```json\n(\{\n {2}"type": "docket.context-pack".*?\n\})\n`/s.exec(
      readFileSync(inRepository('docs/packs.md'), 'utf8'),
    )[1],
  );
  for (const document of [example, (await owner.sessions.export(id)).document]) {
    expect(new Ajv({ allowUnionTypes: true }).validate(schema, document)).toBe(true);
    expect((await verifyPack(document)).problems).toEqual([]);
  }
});

test('docket verify needs no store, accepts any indentation or YAML, names a change and checks the signer', async () => {
  const { owner, id } = await withSession();
  const { document } = await owner.sessions.export(id);
  const json = JSON.stringify(document, null, '\t');
  const docket = cliIn(
    folderWith({
      'pack.json': `\ufeff${json.replaceAll('\n', '\r\n')}`,
      'pack.yaml': await formatPack(document, 'yaml'),
      'bad.json': json.replace('"Here"', '"There"'),
      'pack.md': await formatPack(document, 'markdown'),
    }),
  );
  const { signer } = await docket.json(['verify', 'pack.json']);
  expect((await docket(['verify', 'pack.yaml', '--key', signer])).code).toBe(0);
  expect(await docket(['verify', 'pack.json', '--key', '0'.repeat(64)])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('another key'),
  });
  expect(await docket(['verify', 'bad.json'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Message 4 was changed'),
  });
  expect((await docket(['verify', 'pack.md'])).code).toBe(2);
  expect(readdirSync(docket.home)).toEqual([]);
});

test('the command imports sessions, and exports all of them and the ledger', async () => {
  const folder = folderWith({
    'chats.jsonl': ['One', 'Two'].map((text) => JSON.stringify({ messages: [user(text)] })).join('\n'),
  });
  const docket = cliIn(folder);
  await docket(['session', 'import', 'chats.jsonl']);
  const written = await docket.json(['session', 'export', '--all', '--out', 'packs', '--format', 'yaml']);
  writeFiles(folder, { 'ledger.jsonl': (await docket(['ledger', 'export'])).stdout });
  for (const path of [...written.map(({ path }) => path), 'ledger.jsonl'])
    expect((await docket(['verify', path])).code).toBe(0);
  expect(written).toHaveLength(2);
});

test('an agent cannot export localOnly content', async () => {
  const { owner, agent } = await setUp({ config: { localOnly: ['hr/'] } });
  const packet = await owner.context.build({ summary: 'pay', local: true, project: folderWith({ 'hr/a.md': 'pay' }) });
  const id = await converse(owner, [assistant('A', { usedSources: [{ type: 'packet', id: packet.id }] })]);
  await expect(agent.sessions.export(id)).rejects.toMatchObject(failure('forbidden'));
  await expect(agent.packs.get((await owner.sessions.export(id)).id)).rejects.toMatchObject(failure('forbidden'));
});

test('the example exports and verifies a pack', async () => {
  expect(await runNode([inRepository('examples/export-and-verify.mjs')], { cwd: folderWith({}) })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Verified'),
  });
});
