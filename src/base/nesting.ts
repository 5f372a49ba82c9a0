import { DocketError } from './errors.ts';

/** Above what HTTP and the gateway let in, and far below what would overflow the stack. */
const DEEPEST = 256;

/** Also refuses a value that holds itself. */
export function assertNotTooDeep(value: unknown, what: string): void {
  if (isDeeperThan(value, DEEPEST))
    throw new DocketError('limit_exceeded', `Invalid ${what}: it is nested deeper than ${DEEPEST} levels`);
}

function isDeeperThan(value: unknown, levels: number): boolean {
  const isData = Array.isArray(value) || (value instanceof Object && Object.getPrototypeOf(value) === Object.prototype);
  return isData && (levels === 0 || Object.values(value).some((inner) => isDeeperThan(inner, levels - 1)));
}
