import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cliIn, setUp } from '../support/docket.ts';
import { loopback } from '../support/loopback.ts';
import { failure, found, remember } from '../support/memory.ts';
import { folderWith, scratch, writeFiles } from '../support/scratch.ts';
import { describeWithVectors, LOCAL } from '../support/semantic.ts';
import { bodiesIn, converse, user } from '../support/sessions.ts';

const FACTS = ['I adopted a beagle puppy last spring', 'The invoice is due on Friday', 'We deploy with Kubernetes'];
const QUESTION = 'Which dog do I own?';
const ALL_PARTS = { lexical: expect.any(Number), embedding: expect.any(Number), reranker: expect.any(Number) };

async function withFacts(retrieval, on) {
  const made = await setUp({ on, config: { retrieval: { ...LOCAL, ...retrieval } } });
  for (const fact of FACTS) await remember(made.owner, fact);
  return made;
}

describeWithVectors('the default models', (on) => {
  test('find an item and a message that share no word with the question, and report each signal', async () => {
    const { owner } = await withFacts({}, on);
    for (const fact of FACTS) await converse(owner, [user(fact)]);
    const packet = await owner.context.build({ summary: QUESTION });
    expect([bodiesIn(packet, 'memory'), bodiesIn(packet, 'recalled')]).toEqual([[FACTS[0]], [FACTS[0]]]);
    expect(packet.items).toMatchObject(Array(2).fill({ reason: 'is close in meaning', signals: ALL_PARTS }));
    expect((await owner.context.get(packet.id)).items).toEqual(packet.items);
    expect((await owner.context.build({ summary: QUESTION })).hash).toBe(packet.hash);
  });
});

test('the models decide between pieces of code that lexical search ranks alike', async () => {
  const project = folderWith({
    'a.ts': 'export function handleUser(user) {\n  paintAvatar(user.colour);\n}\n',
    'b.ts': 'export function handleUser(user) {\n  checkPassword(user.login);\n}\n',
  });
  const { owner, reopen } = await setUp();
  const task = { summary: 'user authentication with credentials', project };
  const lexical = await owner.context.build(task);
  expect(lexical.items[0].path).toBe('a.ts');
  expect(JSON.stringify(lexical)).not.toContain('signals');
  const semantic = await (await reopen({ config: { retrieval: LOCAL } })).owner.context.build(task);
  expect(semantic.items[0]).toMatchObject({ path: 'b.ts', signals: ALL_PARTS });
});

test('a model that is published as ONNX works by name, and then from its folder', async () => {
  const embedder = 'Xenova/all-MiniLM-L6-v2';
  for (const name of [embedder, join(LOCAL.downloads, embedder)]) {
    const { owner } = await withFacts({ embedder: name, reranker: false });
    expect(await found(owner, QUESTION)).toEqual([FACTS[0]]);
  }
});

test('a model that is missing, damaged or of the wrong kind is an error, with no fallback to lexical search', async () => {
  const fails = async (retrieval, message) => {
    const { owner } = await withFacts(retrieval);
    await expect(owner.context.build({ summary: 'invoice' })).rejects.toMatchObject(failure('model_error', message));
  };
  await fails({ embedder: './nowhere' }, 'there is no such folder');
  await fails({ embedder: folderWith({ 'config.json': '{}' }) }, 'it has no tokenizer.json');
  await fails(
    { embedder: folderWith({ 'config.json': '{}', 'tokenizer.json': '{}', 'model.onnx': 'x' }) },
    'cannot be used',
  );
  await fails({ reranker: 'Xenova/all-MiniLM-L6-v2' }, 'no output named logits');

  const hub = await loopback(({ path }, response) =>
    response.writeHead(/\/(config|tokenizer)\.json$/.test(path) ? 200 : 404).end('{}'),
  );
  const downloads = scratch();
  await fails({ embedder: 'someone/model', hub: hub.url, downloads }, 'it has no onnx/model.onnx');
  expect(readdirSync(join(downloads, 'someone'))).toEqual([]);
});

test('docket semantic on sets it all up, doctor checks it, and off undoes it', async () => {
  // Downloads the models, which the command could not: it runs without the machine's environment.
  await found((await withFacts({})).owner, QUESTION);
  const docket = cliIn(scratch());
  const config = join(docket.home, 'config.yaml');
  await docket.json(['memory', 'add', FACTS[0]]);
  expect(existsSync(join(docket.home, 'cache', 'models'))).toBe(false);

  writeFiles(docket.home, { 'config.yaml': 'retrieval: { semantic: true }' });
  const missing = await docket(['doctor']);
  expect(missing).toMatchObject({ code: 1, stdout: expect.stringMatching(/not downloaded.*docket semantic on/s) });

  writeFiles(docket.home, { 'config.yaml': `# Mine\nretrieval: ${JSON.stringify({ ...LOCAL, semantic: false })}` });
  expect((await docket(['semantic', 'on', '--embedder', './nowhere'])).code).toBe(1);
  expect(readFileSync(config, 'utf8')).not.toContain('nowhere');
  expect(await docket.json(['semantic', 'on'])).toMatchObject({ embedded: 1 });
  expect(readFileSync(config, 'utf8')).toContain('# Mine');
  expect(await docket.json(['doctor'])).toContainEqual(expect.objectContaining({ name: 'semantic', status: 'ok' }));
  expect((await docket(['context', QUESTION])).stdout).toContain('beagle');
  expect((await docket(['packet', 'show', 'last', '--receipt'])).stdout).toMatch(/lexical .*embedding .*reranker /);

  await docket.json(['semantic', 'off']);
  expect((await docket(['context', QUESTION])).stdout).not.toContain('beagle');
});
