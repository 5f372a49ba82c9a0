import type { GlobalOptions } from './output.ts';

/** Returns the store and the profile to use, from the flags or else from the environment. */
export const storeSelectionOf = ({ home, profile }: GlobalOptions) => ({
  home,
  database: process.env.DOCKET_DATABASE_URL || undefined,
  keys: process.env.DOCKET_KEYS || undefined,
  profile: profile ?? (process.env.DOCKET_PROFILE || 'default'),
});
