// mem0 as a peer for recall: open source, telemetry off, no inference, and Docket's default embedder.
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'tsdown';
import { scratch } from './support.mjs';

const EMBEDDER = 'intfloat/e5-small-v2';
const DIMENSIONS = 384;
const MAX_RESULTS = 200;

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** The package does not export its embedder, so the two files are bundled apart. */
async function loadEmbedder(retrieval) {
  const names = ['transformer', 'inference'];
  const outDir = inProject('.cache/bench');
  const entry = names.map((name) => inProject(`src/models/semantic/local/${name}.ts`));
  await build({ config: false, cwd: inProject(''), entry, outDir, dts: false, logLevel: 'error' });
  const [{ loadTransformer }, { embedLocally }] = await Promise.all(
    names.map((name) => import(pathToFileURL(join(outDir, `${name}.mjs`)))),
  );
  const folders = { cache: scratch(), config: scratch() };
  const model = await loadTransformer(EMBEDDER, 'last_hidden_state', { folders, retrieval });
  return async (text) => [...(await embedLocally(model, [text]))[0]];
}

const refuse = () => Promise.reject(new Error('mem0 asked for inference'));

/** `folder` is one in which mem0ai is installed. Gives a function from lines to a search over them, best first. */
export async function loadMem0(folder, retrieval) {
  Object.assign(process.env, { MEM0_TELEMETRY: 'false', MEM0_DIR: scratch() });
  const { Memory } = createRequire(resolve(folder, 'package.json'))('mem0ai/oss');
  const embed = await loadEmbedder(retrieval);
  return async (lines) => {
    // mem0 calls one method for both, and the embedder wants to know which it is.
    let prefix = 'passage: ';
    const embedQuery = (text) => embed(prefix + text);
    const embedDocuments = (texts) => Promise.all(texts.map(embedQuery));
    const memory = new Memory({
      embedder: { provider: 'langchain', config: { model: { embedQuery, embedDocuments } } },
      vectorStore: { provider: 'memory', config: { dimension: DIMENSIONS, dbPath: ':memory:' } },
      llm: { provider: 'langchain', config: { model: { invoke: refuse } } },
      disableHistory: true,
    });
    await memory.add(
      lines.map((content) => ({ role: 'user', content })),
      { userId: 'bench', infer: false },
    );
    prefix = 'query: ';
    return async (query) => {
      const { results } = await memory.search(query, { filters: { user_id: 'bench' }, topK: MAX_RESULTS });
      return results.map((result) => result.memory);
    };
  };
}
