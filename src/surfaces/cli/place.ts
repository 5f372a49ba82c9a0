import type { GlobalOptions } from './output.ts';

/** Which store and whose data, from the flags or else the environment. */
export const placeOf = ({ home, profile }: GlobalOptions) => ({
  home,
  database: process.env.DOCKET_DATABASE_URL || undefined,
  keys: process.env.DOCKET_KEYS || undefined,
  profile: profile ?? (process.env.DOCKET_PROFILE || 'default'),
});
