import { expect, onTestFinished, test, vi } from 'vitest';
import { githubToken, password } from '../support/credentials.ts';
import { setUp } from '../support/docket.ts';
import { failure, found, remember } from '../support/memory.ts';
import { folderWith } from '../support/scratch.ts';
import { scriptedEndpoint } from '../support/semantic.ts';
import { converse, user } from '../support/sessions.ts';

async function withEndpoint(settings, intercept, config = {}) {
  const endpoint = await scriptedEndpoint(settings, intercept);
  const made = await setUp({ config: { retrieval: endpoint.retrieval, ...config } });
  await remember(made.owner, 'Has a kayak');
  return { ...endpoint, ...made };
}

test("an endpoint gets only redacted text, by a nested project's rules too", async () => {
  const { owner, sent } = await withEndpoint();
  const project = folderWith({
    'boat.ts': `export const boat = '${githubToken('code')}';`,
    'inner/docket.yaml': 'redaction: { values: [Nightjar] }',
  });
  await converse(owner, [user('The Nightjar is a kayak')]);
  await owner.context.build({ summary: `boat Nightjar ${githubToken()}`, project });
  await found(owner, `boat ${githubToken()}`);
  expect(sent()).toContainEqual(expect.stringMatching(/^The \[REDACTED.* is a kayak$/));
  for (const secret of [githubToken(), githubToken('code'), 'Nightjar']) expect(sent().join()).not.toContain(secret);
});

test('for code, an endpoint gets the words of symbol names, and its vectors move a chunk up', async () => {
  const { owner, sent } = await withEndpoint();
  const body = '(user) {\n  return user.rentalFee;\n}\n';
  const project = folderWith({
    'shop/a.ts': `export function rentMusic${body}`,
    'shop/b.ts': `export function rentKayak${body}`,
  });
  const { items } = await owner.context.build({ summary: '---\nThe rentalFee of a boat\nis too high', project });
  const [first, second] = items.filter(({ kind }) => kind === 'code');
  expect([first.path, second.path]).toEqual(['shop/b.ts', 'shop/a.ts']);
  expect(first.signals.lexical).toBe(second.signals.lexical);
  expect(first.signals.embedding).toBeGreaterThan(second.signals.embedding);
  expect(sent()).toEqual(expect.arrayContaining(['The rental Fee of a boat', 'shop rent kayak', 'shop rent music']));
});

test('a secret in a task, a path or a symbol does not reach an endpoint in pieces', async () => {
  const { owner, sent } = await withEndpoint();
  const project = folderWith({
    'docket.yaml':
      'redaction: { values: [NightjarQuince], patterns: [{ kind: crew, pattern: "function Osprey\\\\w+" }] }',
    'NightjarQuince/harbour.ts': 'export function OspreyMedlar() {\n  return boat;\n}\n',
  });
  await owner.context.build({ summary: 'boat NightjarQuince', project });
  expect(sent()).toContainEqual(expect.stringContaining('harbour'));
  expect(sent().join()).not.toMatch(/nightjar|quince|osprey|medlar/i);
});

test('each request is on the ledger before it is made, without its text', async () => {
  const entriesAtRequest = [];
  const entries = async () => (await owner.ledger.list({ type: 'model.embedded' })).items;
  const { owner } = await withEndpoint({}, async () => void entriesAtRequest.push((await entries()).length));
  await found(owner, 'boat');
  expect(entriesAtRequest).toEqual([1, 2]);
  expect((await entries())[0]).toMatchObject({
    details: { modelId: 'topics', remote: false, texts: 1 },
    payload: null,
  });
});

test('a remote endpoint gets nothing unless the task may leave', async () => {
  const { owner, requests } = await withEndpoint({ remote: true });
  const build = (task) => owner.context.build({ summary: 'boat', privacy: 'remote_allowed', ...task });
  const refusal = failure('remote_not_allowed', 'embeddings endpoint is remote');
  await expect(build({ privacy: 'local_only' })).rejects.toMatchObject(refusal);
  await expect(build({ project: folderWith({ 'docket.yaml': 'privacy: local_only' }) })).rejects.toMatchObject(refusal);
  await expect(build({ local: true })).rejects.toMatchObject(refusal);
  await expect(found(owner, 'boat')).rejects.toMatchObject(refusal);
  expect(requests).toEqual([]);
  expect((await build({})).text).toContain('Has a kayak');
});

test('a remote endpoint never gets a localOnly file or message', async () => {
  const { owner, sent, sql } = await withEndpoint({ remote: true }, undefined, { localOnly: ['hr/'] });
  await converse(owner, [user('The salary is high'), user('Good')]);
  await sql('update messages set stays = 1 where number = 1');
  const project = folderWith({ 'hr/salaries.md': 'The pay table of salaries', 'a.md': 'We pay monthly' });
  await owner.context.build({ summary: 'pay', project, privacy: 'remote_allowed' });
  expect(sent()).toContain('Good');
  expect(sent().join()).not.toContain('salar');
});

test('a temporary failure is retried, and the key is sent but never quoted', async () => {
  const key = password();
  vi.stubEnv('EMBEDDINGS_KEY', key);
  onTestFinished(() => vi.unstubAllEnvs());
  const { owner, requests } = await withEndpoint({ apiKeyEnv: 'EMBEDDINGS_KEY' }, (response, _, count) => {
    response.writeHead(count === 1 ? 503 : 401, { 'retry-after': '0' }).end(`Bad ${key}`);
  });
  const error = await found(owner, 'boat').catch((thrown) => thrown);
  expect(error).toMatchObject(failure('model_error', '401'));
  expect(error.message).not.toContain(key);
  expect(requests).toMatchObject(
    Array(2).fill({ path: '/v1/embeddings', headers: { authorization: `Bearer ${key}` } }),
  );
});

test.each([
  ['is not JSON', () => '<html>', 'one vector for each text'],
  ['has too few vectors', () => '{"data":[]}', 'one vector for each text'],
  ['has a vector of zeros', () => '{"data":[{"embedding":[0,0]}]}', 'all zeros'],
  ['changes its size', (count) => JSON.stringify({ data: [{ embedding: Array(count).fill(1) }] }), 'different sizes'],
])('a reply that %s fails the build', async (_name, body, message) => {
  const { owner } = await withEndpoint({}, (response, _, count) => void response.end(body(count)));
  await expect(owner.context.build({ summary: 'kayak' })).rejects.toMatchObject(failure('model_error', message));
});

test('a redirect is not followed', async () => {
  const elsewhere = await scriptedEndpoint();
  const location = `${elsewhere.retrieval.endpoint.baseUrl}/embeddings`;
  const { owner } = await withEndpoint({}, (response) => void response.writeHead(307, { location }).end());
  await expect(found(owner, 'boat')).rejects.toMatchObject(failure('model_error', 'redirect'));
  expect(elsewhere.requests).toEqual([]);
});
