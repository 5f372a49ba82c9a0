import { type Config, canonicalJson, DocketError, type Folders, isRemoteEndpoint, sha256 } from '../../base/index.ts';
import type { Ledger } from '../../ledger/index.ts';
import type { Embedder, Semantic, SemanticUse } from '../../search/index.ts';
import { assertMayEmbed, embedAtEndpoint } from './endpoint.ts';
import { DEFAULT_EMBEDDER, type ModelLocations } from './local/download.ts';
import { loadEmbedder } from './local/embedder.ts';
import { toUnitLength } from './local/layers.ts';
import { loadReranker } from './local/reranker.ts';

type Retrieval = Config['retrieval'];
type Releasable = { release(): Promise<void> };

const DEFAULT_RERANKER = 'cross-encoder/ms-marco-MiniLM-L6-v2';

/** Returns the names of the models that run on this machine. */
export const localModelsOf = ({ endpoint, embedder = DEFAULT_EMBEDDER, reranker = DEFAULT_RERANKER }: Retrieval) => ({
  embedder: endpoint ? undefined : embedder,
  reranker: reranker || undefined,
});

/**
 * The defaults for E5 models, which were trained with prefixes that their files do not state, and give even unrelated
 * texts a high cosine.
 */
const E5_DEFAULTS = {
  prefixes: { query: 'query: ', passage: 'passage: ' },
  minSimilarity: 0.76,
  closeSimilarity: 0.83,
};
const OTHER_DEFAULTS = { prefixes: { query: '', passage: '' }, minSimilarity: 0.2, closeSimilarity: 0.4 };

const defaultsFor = ({ endpoint, embedder = DEFAULT_EMBEDDER }: Retrieval) =>
  /\be5-(small|base|large)\b/i.test(endpoint?.model ?? embedder) ? E5_DEFAULTS : OTHER_DEFAULTS;

/** Provides the embedder and the reranker, and loads them on first use. Every text is redacted before it is embedded. */
export function semanticModels(ledger: Ledger, config: Config, folders: Folders): Semantic {
  const { retrieval, proxy } = config;
  const { endpoint } = retrieval;
  const names = localModelsOf(retrieval);
  const defaults = defaultsFor(retrieval);
  const loaded: Releasable[] = [];
  const lazily = <Model extends Releasable>(
    name: string | undefined,
    load: (name: string, locations: ModelLocations) => Promise<Model>,
  ) =>
    cacheSuccess(async () => {
      const model = name === undefined ? undefined : await load(name, { folders, retrieval, proxy });
      if (model) loaded.push(model);
      return model;
    });
  const localEmbedder = lazily(names.embedder, loadEmbedder);
  const localReranker = lazily(names.reranker, loadReranker);
  const enableVectors = cacheSuccess(() =>
    ledger.store.dialect.vectors.enable(folders).catch((error) => Promise.reject(ledger.store.explain(error))),
  );

  async function embedderFor(use: SemanticUse): Promise<Embedder> {
    const local = await localEmbedder();
    const prefixes = retrieval.prefixes ?? local?.prefixes ?? defaults.prefixes;
    const origin = local?.fingerprint ?? [endpoint?.baseUrl, endpoint?.model];
    return {
      id: sha256(canonicalJson([origin, prefixes.passage])).slice(0, 16),
      remote: endpoint !== undefined && isRemoteEndpoint(endpoint),
      minSimilarity: retrieval.minSimilarity ?? defaults.minSimilarity,
      closeSimilarity: retrieval.minSimilarity ?? defaults.closeSimilarity,
      redact: use.redact,
      async embed(texts, kind) {
        const prefix = prefixes[kind];
        const masked = texts.map((text) => use.redact(text).text);
        const vectors = endpoint
          ? await embedAtEndpoint(
              ledger,
              config,
              endpoint,
              use,
              masked.map((text) => prefix + text),
            )
          : await local?.embed(masked, prefix);
        return vectors?.map(normalized) ?? [];
      },
    };
  }

  return {
    async modelsFor(use) {
      if (endpoint) assertMayEmbed(endpoint, use);
      await enableVectors();
      const embedder = await embedderFor(use);
      return { embedder, rerank: (await localReranker())?.rerank };
    },
    async close() {
      for (const model of loaded.splice(0)) await model.release();
    },
  };
}

/** Caches a successful result. A failure is not cached, because its cause may be fixed while the process runs. */
function cacheSuccess<Value>(load: () => Promise<Value>): () => Promise<Value> {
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
  if (vector.some(Boolean) && vector.every(Number.isFinite)) return toUnitLength(vector);
  throw new DocketError('model_error', 'The embedder returned a vector that is all zeros or not finite', {
    hint: 'Check that retrieval in config.yaml names an embedding model.',
  });
}
