import { randomBytes } from 'node:crypto';
import * as z from 'zod';

/** Ids are random, so nothing may be ordered by them. Any unique prefix names one. */
export const newId = (): string => randomBytes(12).toString('hex');

export const shortId = (id: string): string => id.slice(0, 8);

/** A name that stands in a column, a heading or a log line. */
export const nameSchema = z
  .string()
  .min(1, 'must not be empty')
  .max(200)
  // Not .regex(), which would put \p into JSON Schemas. Python's validators and OpenAI's API reject that.
  .refine((name) => !/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(name), 'must be one line, without control characters');
