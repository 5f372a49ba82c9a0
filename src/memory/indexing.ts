import type { View } from '../ledger/index.ts';
import { Collection, type Searchable } from '../search/index.ts';
import { hasValue, type Revision } from './model.ts';

export const LIVE_ITEMS = 'memory';

export const liveItems = (view: View): Collection => new Collection(view, LIVE_ITEMS);

/**
 * Returns the index of quarantined and superseded items. It is separate, so that a receipt can name these items but
 * they never affect a ranking.
 */
export const withheldItems = (view: View): Collection => new Collection(view, 'withheld');

export const tierScope = (tier: string, namespace?: string): string => (namespace ? `${tier} in ${namespace}` : tier);

/** Converts revisions to texts for the search index. Blocks and deletions are not indexed. */
export function searchable(revisions: readonly (Revision | undefined)[]): Searchable[] {
  return revisions.filter(hasValue).flatMap(({ id, value: { content, title, tags, key, tier, namespace, erased } }) => {
    if (tier === null || erased) return [];
    const labels = [title, key, ...tags].filter(Boolean).join('\n');
    return { owner: id, text: content, labels, scopes: [namespace, tierScope(tier), tierScope(tier, namespace)] };
  });
}
