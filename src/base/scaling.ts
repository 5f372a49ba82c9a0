import { largest } from './collections.ts';

/** Returns a function that gives an item's amount as a share of the largest, so that signals can be added up. */
export function shareOfBest<Item>(items: readonly Item[], amountOf: (item: Item) => number): (item: Item) => number {
  const best = largest(items, amountOf) || 1;
  return (item) => amountOf(item) / best;
}

export function weigh<Name extends string>(
  signals: Record<NoInfer<Name>, number>,
  weights: Record<Name, number>,
): number {
  let total = 0;
  for (const name in weights) total += signals[name] * weights[name];
  return total;
}
