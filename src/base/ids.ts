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
  .regex(/^[^\p{Cc}\p{Cs}\p{Zl}\p{Zp}]*$/u, 'must be one line, without control characters');
