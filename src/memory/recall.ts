import { type Config, groupBy, inheritedBy, largest, sum } from '../base/index.ts';
import type { Ledger, View } from '../ledger/index.ts';
import { type AddSemanticHits, type Collection, type Hit, type ScoreParts, search } from '../search/index.ts';
import {
  hasValue,
  isExpired,
  itemOf,
  type LiveRevision,
  LOW_CONFIDENCE,
  type MemoryItem,
  type MemoryValue,
} from './model.ts';
import { keyHash, liveByHash, revisionsById } from './revisions.ts';
import { ageFactor, freshnessOf } from './settings.ts';

export interface ItemMatch {
  profile: string;
  revision: LiveRevision;
  /** The item's matching passages, best first. */
  hits: Hit[];
  /** The factor for the item's age, which is already included in the score. */
  age: number;
  score: number;
  parts?: ScoreParts;
  /** This is set if the hits belong to an earlier fact that this item superseded. */
  byOldWording?: boolean;
}

/** Searches one profile's collection. Scores are not yet scaled. */
export async function recallFrom(
  collection: Collection,
  query: string,
  options: {
    scopes: readonly string[] | undefined;
    limit: number;
    widen?: AddSemanticHits | undefined;
    accepts?(value: MemoryValue): boolean;
    /** Starts other reads for the matching revisions, so that they share the revisions' round trips. */
    readAhead?(ids: readonly number[]): Promise<void>;
  },
  config: Config,
): Promise<ItemMatch[]> {
  const { view } = collection;
  const matches = await search(collection, query, options);
  const byOwner = groupBy((await options.widen?.(collection, matches, options)) ?? matches, ({ owner }) => owner);
  const ids = [...byOwner.keys()];
  const [revisions] = await Promise.all([revisionsById(view, ids), options.readAhead?.(ids)]);
  return [...byOwner].flatMap(([owner, hits]) => {
    const revision = revisions.get(owner);
    if (!hasValue(revision)) return [];
    const age = ageFactor(freshnessOf(revision.value, view.now, config));
    return { profile: view.profile, revision, hits, age, score: (hits[0]?.score ?? 0) * age };
  });
}

const MAX_HITS = 20_000;

/**
 * Works like `recallFrom`, but repeats the search with a higher limit while unusable items, or one item's many
 * passages, crowd out others.
 */
export const recallEnough: typeof recallFrom = async (collection, query, options, config) => {
  for (let { limit } = options; ; limit *= 4) {
    const found = await recallFrom(collection, query, { ...options, limit }, config);
    const fit = found.filter(
      ({ revision }) =>
        !unfitBecause(revision.value, collection.view.now) && (options.accepts?.(revision.value) ?? true),
    );
    const isExhausted = sum(found, ({ hits }) => hits.length) < limit;
    if (fit.length >= options.limit / 2 || isExhausted || limit >= MAX_HITS) return found;
  }
};

/**
 * Sorts the matches best first, and scales their scores from 0 to 1. The sort is stable, so ties keep the order of
 * their profiles and searches.
 */
export function ranked(recalled: readonly ItemMatch[]): ItemMatch[] {
  const best = largest(recalled, ({ score }) => score) || 1;
  return recalled.map((one) => ({ ...one, score: one.score / best })).sort((a, b) => b.score - a.score);
}

/** Returns the reason why a live item stays out of packets and searches, or undefined if it does not. */
export function unfitBecause(
  value: Pick<MemoryValue, 'expiresAt' | 'confidence'>,
  now: number,
): 'expired' | 'low_confidence' | undefined {
  return isExpired(value, now) ? 'expired' : value.confidence < LOW_CONFIDENCE ? 'low_confidence' : undefined;
}

export function describeItem(revision: LiveRevision, profile: string, now: number): MemoryItem {
  const unfit = unfitBecause(revision.value, now);
  return { ...itemOf(revision, profile), ...(unfit && { unfit }) };
}

/**
 * Reads each profile that this one inherits from, and then the profile itself. The last read also gets the inherited
 * results.
 */
export async function readWithInherited<Result>(
  ledger: Ledger,
  config: Config,
  profile: string,
  read: (view: View, inherited: Result[]) => Promise<Result>,
): Promise<{ own: Result; inherited: Result[] }> {
  const inherited = await Promise.all(
    inheritedBy(profile, config).map((parent) => ledger.readTogether(parent, (view) => read(view, []))),
  );
  return { own: await ledger.readTogether(profile, (view) => read(view, inherited)), inherited };
}

/** Returns the inherited items that the profile overrides, by having a lasting item of its own with the same key. */
export async function overridden(view: View, inherited: readonly LiveRevision[]): Promise<Set<LiveRevision>> {
  const hashOf = ({ value }: LiveRevision) =>
    value.key ? keyHash(view.profileServices, value.namespace, value.key) : 0;
  const own = await liveByHash(view, 'key_hash', inherited.map(hashOf).filter(Boolean));
  const taken = new Set(
    own.filter(({ value }) => value.tier !== 'working' && !unfitBecause(value, view.now)).map(hashOf),
  );
  return new Set(inherited.filter((revision) => taken.has(hashOf(revision))));
}
