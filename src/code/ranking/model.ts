import fitted from './models.json' with { type: 'json' };

/** Named numbers that describe a candidate. */
export type Signals = Readonly<Record<string, number>>;

/** A leaf's value, or a test of one signal: `atMost` applies where the signal is at most the threshold. */
type TreeNode = number | [signal: number, threshold: number, atMost: TreeNode, above: TreeNode];

/** A weighted sum of signals, plus the leaves of boosted trees. Either part may be empty. */
interface FittedModel {
  signals: string[];
  weights: number[];
  trees: TreeNode[];
}

type ModelName = 'shortlist' | 'file' | 'chunk' | 'test';

/** `npm run bench -- fit` writes this file. docs/ranking.md describes the method. */
const MODELS = fitted as unknown as Record<ModelName, FittedModel>;

/** Gives a candidate's log-odds by one of the fitted models. */
export function predict(name: ModelName, signals: Signals): number {
  const model = MODELS[name];
  const values = model.signals.map((signal) => {
    const value = signals[signal];
    if (value === undefined) throw new Error(`The ${name} model needs the signal ${signal}, so it must be refitted`);
    return value;
  });
  let total = 0;
  for (const [at, weight] of model.weights.entries()) total += weight * (values[at] ?? 0);
  for (let node of model.trees) {
    while (typeof node !== 'number') node = (values[node[0]] ?? 0) <= node[1] ? node[2] : node[3];
    total += node;
  }
  return total;
}

/** Turns the log-odds of rivals into probabilities that add up to 1. */
export function softmax(logOdds: readonly number[]): number[] {
  const best = logOdds.reduce((most, one) => Math.max(most, one), Number.NEGATIVE_INFINITY);
  const odds = logOdds.map((one) => Math.exp(one - best));
  const total = odds.reduce((all, one) => all + one, 0);
  return odds.map((one) => one / total);
}
