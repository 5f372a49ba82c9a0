import { memoize } from '../../base/index.ts';
import fitted from './models.json' with { type: 'json' };

/** The features of a candidate, by name, which are a model's input. */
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

/** All of a model's tree nodes in flat arrays, which are several times faster to walk than nested lists. */
interface Forest {
  roots: number[];
  /** The signal that each node tests, or LEAF. */
  tested: Int32Array;
  /** A test's threshold, or a leaf's value. */
  numbers: Float64Array;
  /** The index of a test's `above` child. The `atMost` child directly follows the test. */
  above: Int32Array;
}

const LEAF = -1;

const forestOf = memoize((name: ModelName): Forest => {
  const [tested, numbers, above]: [number[], number[], number[]] = [[], [], []];
  const add = (node: TreeNode): number => {
    const isLeaf = typeof node === 'number';
    const at = above.push(0) - 1;
    tested.push(isLeaf ? LEAF : node[0]);
    numbers.push(isLeaf ? node : node[1]);
    if (isLeaf) return at;
    add(node[2]);
    above[at] = add(node[3]);
    return at;
  };
  const roots = MODELS[name].trees.map(add);
  return { roots, tested: new Int32Array(tested), numbers: new Float64Array(numbers), above: new Int32Array(above) };
}, Number.POSITIVE_INFINITY);

function addLeaves(start: number, { roots, tested, numbers, above }: Forest, values: Float64Array): number {
  let total = start;
  for (let tree = 0; tree < roots.length; tree++) {
    let at = roots[tree] ?? 0;
    for (let signal = tested[at] ?? LEAF; signal !== LEAF; signal = tested[at] ?? LEAF) {
      at = (values[signal] ?? 0) <= (numbers[at] ?? 0) ? at + 1 : (above[at] ?? 0);
    }
    total += numbers[at] ?? 0;
  }
  return total;
}

/** Computes a candidate's log-odds with one of the fitted models. */
export function predict(name: ModelName, signals: Signals): number {
  const model = MODELS[name];
  const values = new Float64Array(model.signals.length);
  let total = 0;
  for (let at = 0; at < values.length; at++) {
    const signal = model.signals[at] ?? '';
    const value = signals[signal];
    if (value === undefined) throw new Error(`The ${name} model needs the signal ${signal}, so it must be refitted`);
    values[at] = value;
    if (at < model.weights.length) total += (model.weights[at] ?? 0) * value;
  }
  return addLeaves(total, forestOf(name), values);
}

/** Turns the log-odds of competing candidates into probabilities that add up to 1. */
export function softmax(logOdds: readonly number[]): number[] {
  const best = logOdds.reduce((highest, one) => Math.max(highest, one), Number.NEGATIVE_INFINITY);
  const odds = logOdds.map((one) => Math.exp(one - best));
  const total = odds.reduce((all, one) => all + one, 0);
  return odds.map((one) => one / total);
}
