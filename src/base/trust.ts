import * as z from 'zod';

/** The trust levels, from the highest to the lowest. */
export const trustSchema = z.enum(['owner', 'agent', 'external']);
export type Trust = z.infer<typeof trustSchema>;

export function lowestTrust(levels: Iterable<Trust>): Trust {
  const present = new Set(levels);
  return trustSchema.options.findLast((level) => present.has(level)) ?? 'owner';
}
