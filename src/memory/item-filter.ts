import * as z from 'zod';
import { instantOf, isWithin, nameSchema, periodEndOf, type TimeZone, writtenTimeSchema } from '../base/index.ts';
import { type MemoryValue, metadataSchema, startOf, validityOf } from './model.ts';

export const valueFilterShape = {
  tags: z.array(nameSchema).max(100).optional().describe('Only items that have all of these tags'),
  metadata: metadataSchema.optional().describe('Only items whose metadata has all of these values'),
  since: writtenTimeSchema.optional().describe('Only items whose validFrom is at this time or later'),
  until: writtenTimeSchema.optional().describe('Only items whose validFrom is before this time, or on this date'),
  validAt: writtenTimeSchema.optional().describe('Only items that were true at this time'),
};
export type ValueFilter = z.output<z.ZodObject<typeof valueFilterShape>>;

export function matcherOf(
  { tags = [], metadata = {}, since, until, validAt }: ValueFilter,
  zone: TimeZone,
): (value: MemoryValue) => boolean {
  const period = {
    since: since === undefined ? Number.NEGATIVE_INFINITY : instantOf(since, zone),
    until: until === undefined ? Number.POSITIVE_INFINITY : periodEndOf(until, zone),
  };
  const at = validAt === undefined ? undefined : instantOf(validAt, zone);
  return (value) =>
    tags.every((tag) => value.tags.includes(tag)) &&
    Object.entries(metadata).every(
      ([name, wanted]) =>
        value.metadata !== undefined &&
        Object.hasOwn(value.metadata, name) &&
        String(value.metadata[name]) === String(wanted),
    ) &&
    isWithin(startOf(value), period) &&
    (at === undefined || isWithin(at, validityOf(value)));
}
