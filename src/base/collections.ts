export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function sum<Item>(items: Iterable<Item>, amountOf: (item: Item) => number): number {
  let total = 0;
  for (const item of items) total += amountOf(item);
  return total;
}

/** Returns the largest amount, or 0 if there are no items. `Math.max(...many)` would overflow the stack. */
export function largest<Item>(items: Iterable<Item>, amountOf: (item: Item) => number): number {
  let max = 0;
  for (const item of items) max = Math.max(max, amountOf(item));
  return max;
}

/**
 * Returns the `count` items that score highest, best first. Only those are sorted with a comparator, which is the slow
 * part.
 */
export function topScoring<Item>(
  items: readonly Item[],
  count: number,
  scoreOf: (item: Item) => number,
  breakTie: (a: Item, b: Item) => number,
): Item[] {
  const scores = new Float64Array(items.map((item) => scoreOf(item)));
  const threshold = scores.toSorted()[items.length - count] ?? Number.NEGATIVE_INFINITY;
  const best: { item: Item; score: number }[] = [];
  items.forEach((item, at) => {
    const score = scores[at] ?? 0;
    if (score >= threshold) best.push({ item, score });
  });
  return best
    .sort((a, b) => b.score - a.score || breakTie(a.item, b.item))
    .slice(0, count)
    .map(({ item }) => item);
}

export function increment<Key>(counts: Map<Key, number>, key: Key, amount = 1): void {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}

export function* batches<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/**
 * Caches a function's results, and empties the cache when it is full. This runs for every word of a repository, where
 * lru-cache's bookkeeping takes at least 1.6 times as long as a plain Map.
 */
export function memoize<Key, Value extends {}>(compute: (key: Key) => Value, capacity: number): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      if (known.size >= capacity) known.clear();
      value = compute(key);
      known.set(key, value);
    }
    return value;
  };
}

/** Returns a function that calls `compute` the first time, and returns the same result after that. */
export function once<Value>(compute: () => Value): () => Value {
  let result: { value: Value } | undefined;
  return () => {
    result ??= { value: compute() };
    return result.value;
  };
}
