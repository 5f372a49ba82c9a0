import { largest } from './collections.ts';

/**
 * Returns a function that scales an item's amount to a share of the largest, so that different signals can be added.
 */
export function shareOfBest<Item>(items: readonly Item[], amountOf: (item: Item) => number): (item: Item) => number {
  const best = largest(items, amountOf) || 1;
  return (item) => amountOf(item) / best;
}

/** Returns the weighted sum of the signals. */
export function weighSignals<Name extends string>(
  signals: Record<NoInfer<Name>, number>,
  weights: Record<Name, number>,
): number {
  let total = 0;
  for (const name in weights) total += signals[name] * weights[name];
  return total;
}
