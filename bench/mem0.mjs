// Runs the open-source mem0 as a baseline for recall, with Docket's default embedder and without telemetry or
// inference.
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { importModelLoaders } from './embeddings/bundle.mjs';
import { scratch } from './support.mjs';

const EMBEDDER = 'intfloat/e5-small-v2';
const DIMENSIONS = 384;
const MAX_RESULTS = 200;

function normalise(vector) {
  const length = Math.hypot(...vector);
  return Array.from(vector, (value) => value / length);
}

const refuse = () => Promise.reject(new Error('mem0 asked for inference'));

/**
 * Loads mem0 from `folder`, where mem0ai is installed. Returns a function that indexes lines and returns a search
 * function for them, whose results are sorted best first.
 */
export async function loadMem0(folder, retrieval) {
  Object.assign(process.env, { MEM0_TELEMETRY: 'false', MEM0_DIR: scratch() });
  const { Memory } = createRequire(resolve(folder, 'package.json'))('mem0ai/oss');
  const { loadEmbedder } = await importModelLoaders();
  const embedder = await loadEmbedder(EMBEDDER, { folders: { cache: scratch(), config: scratch() }, retrieval });
  return async (lines) => {
    // mem0 embeds passages and queries with the same method, but the embedder needs a different prefix for each.
    let prefix = 'passage: ';
    const embedQuery = async (text) => normalise((await embedder.embed([text], prefix))[0]);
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
