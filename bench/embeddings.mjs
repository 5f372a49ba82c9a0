// Compares Docket's local models with sentence-transformers. embeddings/reference.py writes the folder to compare with.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'tsdown';
import { average, retrievalFlags, usage } from './support.mjs';

const BUNDLE = new URL('../.cache/embeddings/', import.meta.url);

const dot = (a, b) => a.reduce((total, value, at) => total + value * b[at], 0);
const cosine = (a, b) => (a.length === b.length ? dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) : Number.NaN);

export async function run(args) {
  const { positionals, config } = retrievalFlags(args);
  const [folder] = positionals;
  if (!folder) usage('embeddings FOLDER');
  const { texts, embedders, rerankers } = JSON.parse(readFileSync(join(folder, 'reference.json'), 'utf8'));
  const entry = fileURLToPath(new URL('embeddings/internals.mjs', import.meta.url));
  await build({ config: false, entry, outDir: fileURLToPath(BUNDLE), dts: false, logLevel: 'error' });
  const { loadEmbedder, loadReranker } = await import(new URL('internals.mjs', BUNDLE));
  const locations = { ...config, folders: { config: folder, cache: folder } };

  for (const reference of embedders) {
    const embedder = await loadEmbedder(reference.model, locations);
    const cosines = [];
    for (const kind of ['query', 'passage']) {
      const vectors = await embedder.embed(texts, embedder.prefixes?.[kind] ?? '');
      cosines.push(...vectors.map((vector, at) => cosine(vector, reference[kind][at])));
    }
    console.log(`${reference.name}: cosine ${average(cosines).toFixed(4)}, lowest ${Math.min(...cosines).toFixed(4)}`);
    await embedder.release();
  }
  for (const { name, model, scores } of rerankers) {
    const reranker = await loadReranker(model, locations);
    const errors = (await reranker.rerank(texts[0], texts)).map((score, at) => Math.abs(score - scores[at]));
    console.log(`${name}: logits differ by ${average(errors).toFixed(3)}, at most ${Math.max(...errors).toFixed(3)}`);
    await reranker.release();
  }
}
