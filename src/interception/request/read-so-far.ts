/**
 * Caches the state that was reached in reading a conversation's history, so that its next request is read from there.
 */
import { Lru } from '../../base/index.ts';
import { KnownSecrets } from '../secrets/known-secrets.ts';
import { CallHistory } from './call-history.ts';
import type { Reading } from './read-piece.ts';

const CACHED_BYTES = 64 * 1024 * 1024;
const ITEMS_THAT_IDENTIFY = 3;

interface Keyed {
  key: string;
}

/**
 * Builds a conversation's cache key from its first items. Two conversations may start alike, so `startsWith` must
 * confirm a match.
 */
export const openingOf = (items: readonly Keyed[]): string =>
  items
    .slice(0, ITEMS_THAT_IDENTIFY)
    .map(({ key }) => key)
    .join();

export const startsWith = (items: readonly Keyed[], keys: readonly string[]): boolean =>
  keys.every((key, at) => items[at]?.key === key);

/** The pieces that have been read, and all the state that reading a later piece depends on. */
export class ReadSoFar {
  readonly keys: string[] = [];
  readonly readings: Reading[] = [];
  readonly calls = new CallHistory();
  known = new KnownSecrets();
  folder = '.';
  bytes = 0;
}

export class ReadHistories {
  readonly #byOpening = new Lru<{ free: ReadSoFar | undefined }>(CACHED_BYTES);

  /**
   * Checks out the state that these items continue, or returns an empty one. No other request can use it until `keep`
   * puts it back.
   */
  take(items: readonly Keyed[]): ReadSoFar {
    const slot = this.#byOpening.get(openingOf(items));
    const soFar = slot?.free;
    if (!soFar || !startsWith(items, soFar.keys)) return new ReadSoFar();
    slot.free = undefined;
    // The review of the earlier request's reply may still be running, and must not learn this request's secrets.
    soFar.known = soFar.known.copy();
    return soFar;
  }

  keep(items: readonly Keyed[], soFar: ReadSoFar): void {
    const opening = openingOf(items);
    // A compacted request may start like the full one. The full one's state is kept, because it costs far more to
    // rebuild.
    const isSmaller = 2 * soFar.bytes < (this.#byOpening.get(opening)?.free?.bytes ?? 0);
    if (items.length >= ITEMS_THAT_IDENTIFY && !isSmaller) this.#byOpening.set(opening, { free: soFar }, soFar.bytes);
  }
}
