// Compares Docket's local models with sentence-transformers. embeddings/reference.py writes the folder to compare with.
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { importModelLoaders } from './embeddings/bundle.mjs';
import { average, retrievalFlags, scratch, usage } from './support.mjs';

const ONNX_MODEL = 'Xenova/all-MiniLM-L6-v2';

const dot = (a, b) => a.reduce((total, value, at) => total + value * b[at], 0);
const cosine = (a, b) => (a.length === b.length ? dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) : Number.NaN);

export async function run(args) {
  const { positionals, config } = retrievalFlags(args);
  const [folder] = positionals;
  if (!folder) usage('embeddings FOLDER');
  const { texts, embedders, rerankers } = JSON.parse(readFileSync(join(folder, 'reference.json'), 'utf8'));
  const { loadEmbedder, loadReranker } = await importModelLoaders();
  const locations = { ...config, folders: { config: folder, cache: folder } };

  async function agreement(model, reference) {
    const embedder = await loadEmbedder(model, locations);
    const cosines = [];
    for (const kind of ['query', 'passage']) {
      const vectors = await embedder.embed(texts, embedder.prefixes?.[kind] ?? '');
      cosines.push(...vectors.map((vector, at) => cosine(vector, reference[kind][at])));
    }
    await embedder.release();
    return `${average(cosines).toFixed(4)} (lowest ${Math.min(...cosines).toFixed(4)})`;
  }

  /**
   * Replaces a variant's weights with the same model's ONNX file, to compare without the error of 8-bit quantization.
   */
  function withOnnxFile(model) {
    const copy = scratch();
    cpSync(model, copy, { recursive: true, filter: (path) => path !== join(model, 'model.safetensors') });
    symlinkSync(join(config.retrieval.downloads, ONNX_MODEL, 'onnx'), join(copy, 'onnx'));
    return copy;
  }

  await (await loadEmbedder(ONNX_MODEL, locations)).release();
  for (const reference of embedders) {
    const { name, model } = reference;
    const exact = isAbsolute(model) && !name.endsWith('F16') && (await agreement(withOnnxFile(model), reference));
    console.log(`${name}: cosine ${await agreement(model, reference)}${exact ? `; from the ONNX file ${exact}` : ''}`);
  }
  for (const { name, model, scores } of rerankers) {
    const reranker = await loadReranker(model, locations);
    const errors = (await reranker.rerank(texts[0], texts)).map((score, at) => Math.abs(score - scores[at]));
    console.log(`${name}: logits differ by ${average(errors).toFixed(3)}, at most ${Math.max(...errors).toFixed(3)}`);
    await reranker.release();
  }
}
