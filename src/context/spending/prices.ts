import { type Config, matchesName, type Price } from '../../base/index.ts';

/** The tokens that a call is charged for. The cached ones are part of `input`, and `reasoning` is part of `output`. */
export interface ChargedTokens {
  input: number;
  cached: number;
  cacheWrite: number;
  output: number;
  reasoning: number;
}

/** A cost is stored as a whole number of billionths of the currency, so that sums are exact. */
const BILLIONTHS = 1e9;
const TOKENS_PER_PRICE = 1e6;

export const toMoney = (cost: number): number => cost / BILLIONTHS;
export const fromMoney = (money: number): number => Math.round(money * BILLIONTHS);

/**
 * Finds a model's price: by the model's id at its server, then by its name in config, and then by the longest pattern
 * that matches the id.
 */
export function priceOf({ prices = {} }: Config, modelId: string, name: string): Price | undefined {
  const patterns = Object.keys(prices).sort((a, b) => b.length - a.length);
  const found =
    [modelId, name].find((exact) => Object.hasOwn(prices, exact)) ??
    patterns.find((pattern) => matchesName(pattern, modelId));
  return found === undefined ? undefined : prices[found];
}

export function costOf(
  price: Price,
  { input = 0, cached = 0, cacheWrite = 0, output = 0 }: Partial<ChargedTokens>,
): number {
  const perMillion =
    (input - cached - cacheWrite) * price.input +
    cached * (price.cachedInput ?? price.input) +
    cacheWrite * (price.cacheWrite ?? price.input) +
    output * price.output;
  return Math.min(fromMoney(perMillion / TOKENS_PER_PRICE), Number.MAX_SAFE_INTEGER);
}
