import { randomBytes } from 'node:crypto';
import * as z from 'zod';

const POOL_BYTES = 4096;
let pool = Buffer.alloc(0);

/** For ids and salts. Asking the system for a few bytes costs as much as asking for thousands. */
export function freshBytes(count: number): Buffer {
  if (pool.length < count) pool = randomBytes(Math.max(count, POOL_BYTES));
  const bytes = pool.subarray(0, count);
  pool = pool.subarray(count);
  return bytes;
}

/** Ids are random, so nothing may be ordered by them. Any unique prefix names one. */
export const newId = (): string => freshBytes(12).toString('hex');

export const shortId = (id: string): string => id.slice(0, 8);

/** A name that stands in a column, a heading or a log line. */
export const nameSchema = z
  .string()
  .min(1, 'must not be empty')
  .max(200)
  // Not .regex(), which would put \p into JSON Schemas. Python's validators and OpenAI's API reject that.
  .refine((name) => !/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(name), 'must be one line, without control characters');
