import type { View } from './view.ts';

/**
 * Wraps a read so that callers in the same read transaction share its result, which they must not change. In a write
 * transaction the read runs each time, since the write may have changed the rows.
 */
export function oncePerRead<Result>(read: (view: View) => Promise<Result>): (view: View) => Promise<Result> {
  const results = new WeakMap<View, Promise<Result>>();
  return (view) => {
    if (view.rows.digestsOfWrite) return read(view);
    const result = results.get(view) ?? read(view);
    results.set(view, result);
    return result;
  };
}
