import { matchesName } from '../globs.ts';
import type { Config } from './schema.ts';

/** Lists the profiles whose memory this profile reads besides its own. */
export function inheritedBy(profile: string, { memory }: Config): string[] {
  const parents = Object.entries(memory.inherit).flatMap(([pattern, parent]) =>
    matchesName(pattern, profile) ? parent : [],
  );
  return [...new Set(parents)].filter((parent) => parent !== profile);
}
