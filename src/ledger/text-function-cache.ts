// Successive packets of a profile show mostly the same short texts, and scanning and counting them again is a tenth of a
// packet's work. The cache belongs to the ledger, because an erasure must empty it.
import { memoize } from '../base/index.ts';

/** The cache is emptied when it holds this many characters. Each entry counts for `ENTRY_OVERHEAD` more than its text. */
const CAPACITY = 8_000_000;
const ENTRY_OVERHEAD = 100;
const MAX_TEXT_LENGTH = 4000;
const TEXTS_PER_BUILD = 5000;

type TextFunction<Result> = (text: string) => Result;

/** Copies a text. A slice of a longer text would keep all of that text in memory. */
const detached = (text: string): string => JSON.parse(JSON.stringify(text));

/** Remembers the results of pure functions of texts, from one packet to the next. */
export class TextFunctionCache {
  #byScope = new WeakMap<object, WeakMap<object, Map<string, unknown>>>();
  #size = 0;

  /**
   * Returns a version of `compute` for one build. It shares its results with other builds of the same `scope`, if
   * `mayKeep` accepts them and the text is short. The other results are remembered only by the returned function.
   */
  memoize<Result extends {}>(
    scope: object,
    compute: TextFunction<Result>,
    mayKeep: (result: Result) => boolean = () => true,
  ): TextFunction<Result> {
    if (this.#size > CAPACITY) this.clear();
    const byFunction = this.#byScope.get(scope) ?? new WeakMap<object, Map<string, unknown>>();
    const kept = (byFunction.get(compute) ?? new Map()) as Map<string, Result>;
    this.#byScope.set(scope, byFunction.set(compute, kept));
    const computeOnce = memoize(compute, TEXTS_PER_BUILD);
    const computeAndKeep = (given: string): Result => {
      if (given.length > MAX_TEXT_LENGTH || this.#size > CAPACITY) return computeOnce(given);
      const text = detached(given);
      const result = computeOnce(text);
      if (mayKeep(result)) {
        kept.set(text, result);
        this.#size += text.length + ENTRY_OVERHEAD;
      }
      return result;
    };
    return (text) => kept.get(text) ?? computeAndKeep(text);
  }

  clear(): void {
    this.#byScope = new WeakMap();
    this.#size = 0;
  }
}
