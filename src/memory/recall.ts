import { type Config, groupBy, largest, sum } from '../base/index.ts';
import type { Ledger, View } from '../ledger/index.ts';
import { type Collection, type Hit, type ScoreParts, search, type Widen } from '../search/index.ts';
import {
  hasValue,
  isExpired,
  itemOf,
  type LiveRevision,
  LOW_CONFIDENCE,
  type MemoryItem,
  type Value,
} from './model.ts';
import { keyHash, liveByHash, revisionsById } from './revisions.ts';
import { ageFactor, freshnessOf, inheritedBy } from './settings.ts';

export interface Recalled {
  profile: string;
  revision: LiveRevision;
  /** Its passages that match, best first. */
  hits: Hit[];
  /** The factor for its age, which is in the score already. */
  age: number;
  score: number;
  parts?: ScoreParts;
  /** Set if the hits are those of a fact that it superseded. */
  byOldWording?: boolean;
}

/** Searches one profile's collection. Scores are not yet scaled. */
export async function recallFrom(
  collection: Collection,
  query: string,
  options: {
    scopes: readonly string[] | undefined;
    limit: number;
    widen?: Widen | undefined;
    accepts?(value: Value): boolean;
  },
  config: Config,
): Promise<Recalled[]> {
  const { view } = collection;
  const matches = await search(collection, query, options);
  const byOwner = groupBy((await options.widen?.(collection, matches, options)) ?? matches, ({ owner }) => owner);
  const revisions = await revisionsById(view, byOwner.keys());
  return [...byOwner].flatMap(([owner, hits]) => {
    const revision = revisions.get(owner);
    if (!hasValue(revision)) return [];
    const age = ageFactor(freshnessOf(revision.value, view.now, config));
    return { profile: view.profile, revision, hits, age, score: (hits[0]?.score ?? 0) * age };
  });
}

const MOST_HITS = 20_000;

/** Looks further down for as long as unfit items, or one item's many passages, take the places of others. */
export const recallEnough: typeof recallFrom = async (collection, query, options, config) => {
  for (let { limit } = options; ; limit *= 4) {
    const found = await recallFrom(collection, query, { ...options, limit }, config);
    const fit = found.filter(
      ({ revision }) =>
        !unfitBecause(revision.value, collection.view.now) && (options.accepts?.(revision.value) ?? true),
    );
    const isExhausted = sum(found, ({ hits }) => hits.length) < limit;
    if (fit.length >= options.limit / 2 || isExhausted || limit >= MOST_HITS) return found;
  }
};

/** Best first, with scores from 0 to 1. The sort is stable, so ties keep the order of their profiles and searches. */
export function ranked(recalled: readonly Recalled[]): Recalled[] {
  const best = largest(recalled, ({ score }) => score) || 1;
  return recalled.map((one) => ({ ...one, score: one.score / best })).sort((a, b) => b.score - a.score);
}

/** Why a live item stays out of packets and searches, if it does. */
export function unfitBecause(
  value: Pick<Value, 'expiresAt' | 'confidence'>,
  now: number,
): 'expired' | 'low_confidence' | undefined {
  return isExpired(value, now) ? 'expired' : value.confidence < LOW_CONFIDENCE ? 'low_confidence' : undefined;
}

export function describeItem(revision: LiveRevision, profile: string, now: number): MemoryItem {
  const unfit = unfitBecause(revision.value, now);
  return { ...itemOf(revision, profile), ...(unfit && { unfit }) };
}

/** Reads each profile that this one inherits from, and then its own, with what the others gave. */
export async function readLineage<Result>(
  ledger: Ledger,
  config: Config,
  profile: string,
  read: (view: View, inherited: Result[]) => Promise<Result>,
): Promise<{ own: Result; inherited: Result[] }> {
  const inherited: Result[] = [];
  for (const parent of inheritedBy(profile, config))
    inherited.push(await ledger.read(parent, (view) => read(view, [])));
  return { own: await ledger.readTogether(profile, (view) => read(view, inherited)), inherited };
}

/** Those of the inherited items whose key the profile has given to a lasting item of its own. */
export async function overridden(view: View, inherited: readonly LiveRevision[]): Promise<Set<LiveRevision>> {
  const hashOf = ({ value }: LiveRevision) => (value.key ? keyHash(view.kit, value.namespace, value.key) : 0);
  const own = await liveByHash(view, 'key_hash', inherited.map(hashOf).filter(Boolean));
  const taken = new Set(
    own.filter(({ value }) => value.tier !== 'working' && !unfitBecause(value, view.now)).map(hashOf),
  );
  return new Set(inherited.filter((revision) => taken.has(hashOf(revision))));
}
