import { largest } from '../base/index.ts';
import type { Ledger } from '../ledger/index.ts';
import type { Collection } from './collection.ts';
import type { Hit, SearchOptions } from './search.ts';
import type { Embedder } from './semantic.ts';
import { type CorpusScope, embedMissing, hasPassages, nearest } from './vectors.ts';

/**
 * Adds the passages that are close in meaning to a search's hits. It calls no model, so it can run in a transaction.
 */
export type AddSemanticHits = (collection: Collection, hits: readonly Hit[], options: SearchOptions) => Promise<Hit[]>;

/** Embeds the query and any passages that lack a vector, so that the search itself can then run in one transaction. */
export async function prepareSemanticSearch(
  ledger: Ledger,
  embedder: Embedder,
  query: string,
  reaches: readonly CorpusScope[],
): Promise<AddSemanticHits> {
  const inUse: CorpusScope[] = [];
  for (const reach of reaches)
    if (await ledger.read(reach.profile, (view) => hasPassages(view, reach))) inUse.push(reach);
  const [vector] = inUse.length > 0 && query.trim() ? await embedder.embed([query], 'query') : [];
  if (!vector) return async (_, hits) => [...hits];
  const space = { embedder, dimensions: vector.length };
  for (const reach of inUse) await embedMissing(ledger, space, reach);

  return async (collection, hits, options) => {
    const close = (await nearest(collection, space, vector, options)).filter(
      ({ similarity }) => similarity > embedder.minSimilarity,
    );
    const byPlace = new Map(hits.map((hit) => [`${hit.owner} ${hit.start}`, hit]));
    for (const neighbour of close) {
      const place = `${neighbour.owner} ${neighbour.start}`;
      byPlace.set(place, {
        score: 0,
        terms: [],
        ...byPlace.get(place),
        ...neighbour,
        isClose: neighbour.similarity > embedder.closeSimilarity,
      });
    }
    return [...byPlace.values()];
  };
}

/**
 * The smallest range that similarities are scaled over. With only a few results, the worst of them may still be
 * related.
 */
const MIN_SPREAD = 0.1;

/**
 * Returns a function that scales similarities from 1 for the closest of these items down to 0 for the farthest. Raw
 * cosines are not used, because their range differs between models.
 */
export function closenessAmong<Item extends { similarity?: number }>(
  items: readonly Item[],
): (item: Item | undefined) => number {
  const best = largest(items, ({ similarity = 0 }) => similarity);
  const spread = Math.max(
    MIN_SPREAD,
    largest(items, ({ similarity = best }) => best - similarity),
  );
  return (item) => (item?.similarity === undefined ? 0 : 1 - (best - item.similarity) / spread);
}
