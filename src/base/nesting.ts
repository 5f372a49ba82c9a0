import { DocketError } from './errors.ts';

/** This limit is above those of the HTTP server and the gateway, and far below what would overflow the stack. */
const MAX_DEPTH = 256;

/** Throws if a value is nested too deeply or is circular. Returns the number of values that it visited. */
export function assertNotTooDeep(value: unknown, what: string, depth = 0): number {
  const isData = Array.isArray(value) || (value instanceof Object && Object.getPrototypeOf(value) === Object.prototype);
  if (!isData) return 1;
  if (depth === MAX_DEPTH)
    throw new DocketError('limit_exceeded', `Invalid ${what}: it is nested deeper than ${MAX_DEPTH} levels`);
  let count = 1;
  for (const inner of Array.isArray(value) ? value : Object.values(value))
    count += assertNotTooDeep(inner, what, depth + 1);
  return count;
}
