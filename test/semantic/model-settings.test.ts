import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { bertGraph } from '../../src/models/semantic/local/bert-graph.ts';
import { needsDownload } from '../../src/models/semantic/local/download.ts';
import { loadEmbedder } from '../../src/models/semantic/local/embedder.ts';
import { readSafetensors } from '../../src/models/semantic/local/safetensors.ts';
import { cliIn } from '../support/docket.ts';
import { loopback } from '../support/loopback.ts';
import { failure } from '../support/memory.ts';
import { folderWith, scratch, writeFiles } from '../support/scratch.ts';

// sentence-transformers saved these variants of a tiny random BERT and computed their vectors. See bench/embeddings/reference.py.
const TINY = JSON.parse(readFileSync(new URL('../fixtures/embedders/tiny-bert.json', import.meta.url), 'utf8'));
const POOLING = '1_Pooling/config.json';
const SETTINGS = 'config_sentence_transformers.json';
const INPUT_SETTINGS = 'sentence_bert_config.json';
const WEIGHTS = 'model.safetensors';

/** Returns a variant's files. A change replaces a file, or removes it if it is null. */
const filesOf = (variant, changes = {}) =>
  Object.fromEntries(
    Object.entries({ ...TINY.files, ...TINY.variants[variant].files, ...changes })
      .filter(([, content]) => content !== null)
      .map(([name, content]) => [
        name,
        name.endsWith('.json') ? JSON.stringify(content) : Buffer.from(content, 'base64'),
      ]),
  );

const locationsWith = (retrieval = {}) => ({
  folders: { config: scratch(), cache: scratch() },
  retrieval: { threads: 1, ...retrieval },
});

async function load(name, locations = locationsWith()) {
  const embedder = await loadEmbedder(name, locations);
  onTestFinished(() => embedder.release());
  return embedder;
}

const dot = (a, b) => a.reduce((total, value, at) => total + value * b[at], 0);

/** Returns the lowest cosine between the embedder's vectors and those that sentence-transformers gave for a variant. */
async function agreement(embedder, variant) {
  const cosines = [];
  for (const kind of ['query', 'passage']) {
    const vectors = await embedder.embed(TINY.texts, embedder.prefixes?.[kind] ?? '');
    for (const [at, expected] of TINY.variants[variant][kind].entries()) {
      const vector = vectors[at];
      const cosine = dot(vector, expected) / Math.sqrt(dot(vector, vector) * dot(expected, expected));
      cosines.push(vector.length === expected.length ? cosine : 0);
    }
  }
  return Math.min(...cosines);
}

const CLOSE = 0.999;

test.each(Object.keys(TINY.variants))('computes the variant "%s" as sentence-transformers does', async (variant) => {
  expect(await agreement(await load(folderWith(filesOf(variant))), variant)).toBeGreaterThan(CLOSE);
});

test('plain mean pooling does not pass for any variant that differs from it', async () => {
  const plain = await load(folderWith(filesOf('mean')));
  for (const variant of Object.keys(TINY.variants).filter((name) => !/^mean$|F16/.test(name)))
    expect(await agreement(plain, variant), variant).toBeLessThan(CLOSE);
});

test.each([
  ['cls', { [POOLING]: { pooling_mode_cls_token: true, pooling_mode_mean_tokens: false } }],
  ['max', { [POOLING]: { pooling_mode_max_tokens: true, pooling_mode_mean_tokens: false } }],
  ['weightedmean', { [POOLING]: { pooling_mode_weightedmean_tokens: true } }],
  ['lasttoken', { [POOLING]: { pooling_mode_lasttoken: true }, 'modules.json': null }],
  ['mean', { [POOLING]: null, 'modules.json': null, [SETTINGS]: null, [INPUT_SETTINGS]: null }],
  ['max_seq_length 8', { [INPUT_SETTINGS]: { max_seq_length: 8 } }],
  ['prompts', { [SETTINGS]: { prompts: { query: 'find the answer to: ', passage: 'a note: ' } } }],
])('reads "%s" from the files that older versions saved', async (variant, changes) => {
  expect(await agreement(await load(folderWith(filesOf('mean', changes))), variant)).toBeGreaterThan(CLOSE);
});

test('reads every kind of 16-bit float', () => {
  const read = (dtype, bits) => {
    const header = Buffer.from(
      JSON.stringify({ a: { dtype, shape: [bits.length], data_offsets: [0, bits.length * 2] } }),
    );
    const parts = [BigUint64Array.of(BigInt(header.length)), header, Uint16Array.from(bits)];
    const file = Buffer.concat(parts.map((part) => new Uint8Array(part.buffer, part.byteOffset, part.byteLength)));
    return [...readSafetensors(file, WEIGHTS)('a').values];
  };
  expect(read('F16', [0x3c00, 0xc100, 0x0001, 0x7bff, 0xfc00, 0x7e00])).toEqual([
    1,
    -2.5,
    2 ** -24,
    65504,
    -Infinity,
    NaN,
  ]);
  expect(read('BF16', [0x3f80, 0xc020])).toEqual([1, -2.5]);
});

const integerWeights = () =>
  Buffer.from(filesOf('mean')[WEIGHTS].toString('latin1').replaceAll('"F32"', '"I32"'), 'latin1');

test('uses the ONNX file if it cannot read the weights', async () => {
  const onnx = bertGraph(TINY.files['config.json'], filesOf('mean')[WEIGHTS], 'last_hidden_state');
  const folder = folderWith(filesOf('cls', { [WEIGHTS]: integerWeights(), 'onnx/model.onnx': onnx }));
  expect(await agreement(await load(folder), 'cls')).toBeGreaterThan(CLOSE);
});

const withModule = (type, path = '2_More') => ({ 'modules.json': [...TINY.files['modules.json'], { type, path }] });

test.each([
  ['no pooling mode "attention"', { [POOLING]: { pooling_mode: 'attention' } }],
  ['no pooling mode "pooling_mode_median"', { [POOLING]: { pooling_mode_median: true } }],
  ['the module Router', withModule('sentence_transformers.models.Router')],
  ['the module custom.Dense', withModule('custom.Dense')],
  ['must name a folder directly inside', withModule('sentence_transformers.models.Dense', '../other')],
  ['lists Transformer, and must start', { 'modules.json': TINY.files['modules.json'].slice(0, 1) }],
  ['no 2_Dense/model.safetensors', { '2_Dense/model.safetensors': null }],
  ['the activation torch.nn.Mish', { '2_Dense/config.json': { activation_function: 'torch.nn.Mish' } }],
  [
    'module_input_name: must be sentence_embedding',
    { '2_Dense/config.json': { module_input_name: 'token_embeddings' } },
  ],
  ['takes vectors of size 16, and gets size 32', { [POOLING]: { pooling_mode: ['cls', 'max'] } }],
  ['query_length: is not supported', { [INPUT_SETTINGS]: { query_length: 32 } }],
  ['anything but a standard BERT encoder', { 'config.json': { ...TINY.files['config.json'], is_decoder: true } }],
  ['holds I32 weights', { [WEIGHTS]: integerWeights() }],
  ['not in the safetensors format', { [WEIGHTS]: Buffer.from('abc') }],
])('refuses a model with the message: %s', async (message, changes) => {
  const embedding = load(folderWith(filesOf('dense', changes))).then((embedder) => embedder.embed(['a dog'], ''));
  await expect(embedding).rejects.toMatchObject(failure('model_error', message));
});

test('a model keeps the fingerprint of the earlier release only if that release computed it correctly', async () => {
  const keepsFingerprint = async (variant, changes) => {
    const files = filesOf(variant, changes);
    const hash = createHash('sha256');
    for (const name of ['config.json', 'tokenizer.json', 'tokenizer_config.json', POOLING, WEIGHTS])
      hash.update(files[name]);
    return (await load(folderWith(files))).fingerprint === hash.digest('hex');
  };
  expect(await keepsFingerprint('mean', withModule('sentence_transformers.models.Normalize'))).toBe(true);
  expect(await keepsFingerprint('mean', { [POOLING]: { pooling_mode_cls_token: true } })).toBe(true);
  for (const variant of ['cls', 'lasttoken', 'dense', 'prompts not pooled', 'max_seq_length 8', 'truncate_dim 8'])
    expect(await keepsFingerprint(variant), variant).toBe(false);
});

test("stored texts are embedded again when the publisher's prompts apply, and prefixes in config override those", async () => {
  const docket = cliIn(scratch());
  const embedder = folderWith(filesOf('mean'));
  const embedded = async (retrieval = {}) => {
    writeFiles(docket.home, {
      'config.yaml': JSON.stringify({ retrieval: { embedder, reranker: false, ...retrieval } }),
    });
    return (await docket.json(['semantic', 'on'])).embedded;
  };
  await docket.json(['memory', 'add', 'The answer is a dog']);
  expect(await embedded()).toBe(1);
  writeFiles(embedder, filesOf('prompts'));
  expect(await embedded({ prefixes: { query: '', passage: '' } })).toBe(0);
  expect(await embedded()).toBe(1);
});

async function hubWith(files) {
  const hub = await loopback(({ path }, response) => {
    const content = files[path.replace('/someone/model/resolve/main/', '')];
    response.writeHead(content ? 200 : 404).end(content);
  });
  return { ...hub, locations: locationsWith({ hub: hub.url, downloads: scratch() }) };
}

test('downloads the files of every module, and then needs no network', async () => {
  const { locations, requests } = await hubWith(filesOf('stacked layers'));
  expect(await agreement(await load('someone/model', locations), 'stacked layers')).toBeGreaterThan(CLOSE);
  const count = requests.length;
  await load('someone/model', locations);
  expect(requests.length).toBe(count);
});

test('completes a download by the earlier release, and warns while the hub cannot supply the rest', async () => {
  const published = {};
  const { locations, requests } = await hubWith(published);
  const folder = join(locations.retrieval.downloads, 'someone/model');
  writeFiles(folder, filesOf('mean', { 'modules.json': null, [SETTINGS]: null, [INPUT_SETTINGS]: null }));
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());

  const before = await load('someone/model', locations);
  expect(await agreement(before, 'mean')).toBeGreaterThan(CLOSE);
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('without any prompts or dense layers'));
  expect(existsSync(join(folder, 'modules.json'))).toBe(false);

  Object.assign(published, filesOf('dense'));
  const after = await load('someone/model', locations);
  expect(await agreement(after, 'dense')).toBeGreaterThan(CLOSE);
  expect(after.fingerprint).not.toBe(before.fingerprint);
  expect(needsDownload('someone/model', locations)).toBe(false);
  expect(requests.map(({ path }) => path)).not.toContain(`/someone/model/resolve/main/${WEIGHTS}`);
  expect(readdirSync(join(folder, '..'))).toEqual(['model']);
});

test('the error on an Intel Mac says that onnxruntime-node has no binary for it', async () => {
  // sqlite-vec reads the platform when it is loaded, so it is loaded first and still finds this machine's binary.
  const script = `require(${JSON.stringify(createRequire(import.meta.url).resolve('sqlite-vec'))});
    Object.defineProperties(process, { platform: { value: 'darwin' }, arch: { value: 'x64' } });`;
  const preload = join(folderWith({ 'intel-mac.cjs': script }), 'intel-mac.cjs');
  const args = ['semantic', 'on', '--no-reranker', '--embedder', folderWith(filesOf('mean'))];
  const result = await cliIn(scratch())(args, { env: { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` } });
  expect(result).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/no binary for Intel Macs.*retrieval\.endpoint/s),
  });
});
