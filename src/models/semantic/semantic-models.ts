import { type Config, canonicalJson, DocketError, type Folders, isRemoteEndpoint, sha256 } from '../../base/index.ts';
import type { Ledger } from '../../ledger/index.ts';
import type { Embedder, Semantic, SemanticUse } from '../../search/index.ts';
import { assertMayEmbed, embedAtEndpoint } from './endpoint.ts';
import type { Output } from './local/bert-graph.ts';
import { embedLocally, rerankLocally } from './local/inference.ts';
import { loadTransformer, type Transformer } from './local/transformer.ts';

type Retrieval = Config['retrieval'];

const EMBEDDER = 'intfloat/e5-small-v2';
const RERANKER = 'cross-encoder/ms-marco-MiniLM-L6-v2';

/** The models that run on this machine. */
export const localModelsOf = ({ endpoint, embedder = EMBEDDER, reranker = RERANKER }: Retrieval) => ({
  embedder: endpoint ? undefined : embedder,
  reranker: reranker || undefined,
});

/** The E5 models were trained with prefixes, and give even unrelated texts a high cosine. */
const E5_HABITS = { prefixes: { query: 'query: ', passage: 'passage: ' }, minSimilarity: 0.76, closeSimilarity: 0.83 };
const USUAL_HABITS = { prefixes: { query: '', passage: '' }, minSimilarity: 0.2, closeSimilarity: 0.4 };

const habitsOf = ({ endpoint, embedder = EMBEDDER }: Retrieval) =>
  /\be5-(small|base|large)\b/i.test(endpoint?.model ?? embedder) ? E5_HABITS : USUAL_HABITS;

/** Nothing is loaded before the first use. Every text that reaches an embedder is redacted here. */
export function semanticModels(ledger: Ledger, config: Config, folders: Folders): Semantic {
  const { retrieval, proxy } = config;
  const { endpoint } = retrieval;
  const names = localModelsOf(retrieval);
  const habits = habitsOf(retrieval);
  const { prefixes = habits.prefixes, minSimilarity = habits.minSimilarity } = retrieval;
  const loaded: Transformer[] = [];
  const loader = (name: string | undefined, output: Output) =>
    untilItWorks(async () => {
      const model = name === undefined ? undefined : await loadTransformer(name, output, { folders, retrieval, proxy });
      if (model) loaded.push(model);
      return model;
    });
  const [loadEmbedder, loadReranker] = [loader(names.embedder, 'last_hidden_state'), loader(names.reranker, 'logits')];
  const enableVectors = untilItWorks(() =>
    ledger.store.dialect.vectors.enable(folders).catch((error) => Promise.reject(ledger.store.explain(error))),
  );

  async function embedderFor(use: SemanticUse): Promise<Embedder> {
    const local = await loadEmbedder();
    const origin = local?.fingerprint ?? [endpoint?.baseUrl, endpoint?.model];
    return {
      id: sha256(canonicalJson([origin, prefixes.passage])).slice(0, 16),
      remote: endpoint !== undefined && isRemoteEndpoint(endpoint),
      minSimilarity,
      closeSimilarity: retrieval.minSimilarity ?? habits.closeSimilarity,
      redact: use.redact,
      async embed(texts, kind) {
        const masked = texts.map((text) => prefixes[kind] + use.redact(text).text);
        const vectors = endpoint
          ? await embedAtEndpoint(ledger, config, endpoint, use, masked)
          : local && (await embedLocally(local, masked));
        return vectors?.map(normalized) ?? [];
      },
    };
  }

  return {
    async modelsFor(use) {
      if (endpoint) assertMayEmbed(endpoint, use);
      await enableVectors();
      const embedder = await embedderFor(use);
      const reranker = await loadReranker();
      return { embedder, rerank: reranker && ((query, texts) => rerankLocally(reranker, query, texts)) };
    },
    async close() {
      for (const model of loaded.splice(0)) await model.release();
    },
  };
}

/** Remembers a success, and tries again after a failure: a long-running process may outlive its cause. */
function untilItWorks<Value>(load: () => Promise<Value>): () => Promise<Value> {
  let loading: Promise<Value> | undefined;
  return () => {
    loading ??= load().catch((error) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
}

function normalized(vector: Float32Array): Float32Array {
  const length = Math.sqrt(vector.reduce((total, value) => total + value * value, 0));
  if (length > 0 && Number.isFinite(length)) return vector.map((value) => value / length);
  throw new DocketError('model_error', 'The embedder gave a vector without a direction', {
    hint: 'Check that retrieval in config.yaml names an embedding model.',
  });
}
