/** Keeps the most recently used values, up to a total weight. */
export class Lru<Value> {
  readonly #entries = new Map<string, { value: Value; weight: number }>();
  #room: number;

  constructor(capacity: number) {
    this.#room = capacity;
  }

  get(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    if (entry && this.#entries.delete(key)) this.#entries.set(key, entry);
    return entry?.value;
  }

  set(key: string, value: Value, weight: number): Value {
    this.#drop(key);
    this.#entries.set(key, { value, weight });
    this.#room -= weight;
    for (const oldest of this.#entries.keys()) {
      if (this.#room >= 0) break;
      this.#drop(oldest);
    }
    return value;
  }

  #drop(key: string): void {
    this.#room += this.#entries.get(key)?.weight ?? 0;
    this.#entries.delete(key);
  }
}
