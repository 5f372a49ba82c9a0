/**
 * Caches how far each conversation's history has been read, so that only the new items of its next request have to be
 * read.
 */
import { Lru } from '../../base/index.ts';
import { KnownSecrets } from '../secrets/known-secrets.ts';
import { CallHistory } from './call-history.ts';
import type { PieceResult } from './read-piece.ts';

const CACHED_BYTES = 64 * 1024 * 1024;
const IDENTIFYING_ITEMS = 3;

interface Keyed {
  key: string;
}

/**
 * Builds a conversation's cache key from its first items. Two conversations may start alike, so `startsWith` must
 * confirm a match.
 */
export const openingOf = (items: readonly Keyed[]): string =>
  items
    .slice(0, IDENTIFYING_ITEMS)
    .map(({ key }) => key)
    .join();

export const startsWith = (items: readonly Keyed[], keys: readonly string[]): boolean =>
  keys.every((key, at) => items[at]?.key === key);

/** The pieces that have been read, and all the state that reading a later piece depends on. */
export class HistoryState {
  readonly keys: string[] = [];
  readonly readings: PieceResult[] = [];
  readonly calls = new CallHistory();
  known = new KnownSecrets();
  folder = '.';
  bytes = 0;
}

export class HistoryStateCache {
  readonly #byOpening = new Lru<{ free: HistoryState | undefined }>(CACHED_BYTES);

  /**
   * Checks out the state that these items continue, or returns an empty one. No other request can use it until `keep`
   * puts it back.
   */
  take(items: readonly Keyed[]): HistoryState {
    const slot = this.#byOpening.get(openingOf(items));
    const state = slot?.free;
    if (!state || !startsWith(items, state.keys)) return new HistoryState();
    slot.free = undefined;
    // The known secrets are copied, because the review of the earlier request's reply may still be running and must not
    // learn this request's secrets.
    state.known = state.known.copy();
    return state;
  }

  keep(items: readonly Keyed[], state: HistoryState): void {
    const opening = openingOf(items);
    // A compacted request may start like the full one. The full one's state is kept, because it costs far more to
    // rebuild.
    const isSmaller = 2 * state.bytes < (this.#byOpening.get(opening)?.free?.bytes ?? 0);
    if (items.length >= IDENTIFYING_ITEMS && !isSmaller) this.#byOpening.set(opening, { free: state }, state.bytes);
  }
}
