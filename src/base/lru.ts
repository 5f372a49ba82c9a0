import { LRUCache } from 'lru-cache';

/** A cache that keeps the most recently used values, up to a total weight. */
export class Lru<Value> {
  // Values are wrapped because lru-cache keeps the old weight when the same object is stored again.
  readonly #cache: LRUCache<string, { value: Value }>;

  constructor(capacity: number) {
    this.#cache = new LRUCache({ maxSize: capacity });
  }

  get(key: string): Value | undefined {
    return this.#cache.get(key)?.value;
  }

  /** Stores a value and returns it. A value that weighs more than the whole capacity is not kept. */
  set(key: string, value: Value, weight: number): Value {
    this.#cache.set(key, { value }, { size: Math.max(1, Math.ceil(weight)) });
    return value;
  }

  clear(): void {
    this.#cache.clear();
  }
}
