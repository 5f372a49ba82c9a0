// The package does not export its model loaders, so the benchmarks bundle them from here.
export { loadEmbedder } from '../../src/models/semantic/local/embedder.ts';
export { loadReranker } from '../../src/models/semantic/local/reranker.ts';
