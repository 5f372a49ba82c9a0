import { randomBytes } from 'node:crypto';
import * as z from 'zod';

const POOL_BYTES = 4096;
let pool = Buffer.alloc(0);

/** Returns random bytes for ids and salts. They come from a pool, because a few bytes cost as much as thousands. */
export function pooledRandomBytes(count: number): Buffer {
  if (pool.length < count) pool = randomBytes(Math.max(count, POOL_BYTES));
  const bytes = pool.subarray(0, count);
  pool = pool.subarray(count);
  return bytes;
}

/** Returns a new id. Ids are random, so nothing may be ordered by them. Users can shorten one to any unique prefix. */
export const newId = (): string => pooledRandomBytes(12).toString('hex');

export const shortId = (id: string): string => id.slice(0, 8);

/** A short name of one line, which is safe to put in a column, a heading or a log line. */
export const nameSchema = z
  .string()
  .min(1, 'must not be empty')
  .max(200)
  // Using .regex() would put \p into JSON Schemas, which Python's validators and OpenAI's API reject.
  .refine((name) => !/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(name), 'must be one line, without control characters');
