import { DocketError } from './errors.ts';

/** Above what HTTP and the gateway let in, and far below what would overflow the stack. */
const DEEPEST = 256;

/** Also refuses a value that holds itself. It gives the number of values that it went over. */
export function assertNotTooDeep(value: unknown, what: string, depth = 0): number {
  const isData = Array.isArray(value) || (value instanceof Object && Object.getPrototypeOf(value) === Object.prototype);
  if (!isData) return 1;
  if (depth === DEEPEST)
    throw new DocketError('limit_exceeded', `Invalid ${what}: it is nested deeper than ${DEEPEST} levels`);
  let count = 1;
  for (const inner of Array.isArray(value) ? value : Object.values(value))
    count += assertNotTooDeep(inner, what, depth + 1);
  return count;
}
