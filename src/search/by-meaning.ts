import { largest } from '../base/index.ts';
import type { Ledger } from '../ledger/index.ts';
import type { Collection } from './collection.ts';
import type { Hit, SearchOptions } from './search.ts';
import type { Embedder } from './semantic.ts';
import { embedMissing, hasPassages, nearest, type Reach } from './vectors.ts';

/** Adds to a search's hits the passages that are close in meaning. It waits for no model. */
export type Widen = (collection: Collection, hits: readonly Hit[], options: SearchOptions) => Promise<Hit[]>;

/** Does all that needs the embedder, so that the search itself can run in one transaction. */
export async function prepareWidening(
  ledger: Ledger,
  embedder: Embedder,
  query: string,
  reaches: readonly Reach[],
): Promise<Widen> {
  const inUse: Reach[] = [];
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

/** Few similarities say little about the level of the unrelated, so they are not spread over the whole range. */
const LEAST_SPREAD = 0.1;

/** Models differ in the range of their cosines. This gives 1 for the closest of these, and falls to 0 for the farthest. */
export function closenessAmong<Item extends { similarity?: number }>(
  items: readonly Item[],
): (item: Item | undefined) => number {
  const best = largest(items, ({ similarity = 0 }) => similarity);
  const spread = Math.max(
    LEAST_SPREAD,
    largest(items, ({ similarity = best }) => best - similarity),
  );
  return (item) => (item?.similarity === undefined ? 0 : 1 - (best - item.similarity) / spread);
}
