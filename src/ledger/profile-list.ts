// These queries span profiles, so they take a plain connection and no view.
import { sql } from 'kysely';
import { type Database, runCached } from '../store/index.ts';

export interface ProfileHead {
  profile: string;
  /** The number of entries in the profile's ledger. */
  size: number;
  /** The time of the last entry. */
  signed_at: number;
}

interface ProfileFilter {
  /** Only the names that start with every one of these prefixes are listed. */
  prefixes?: readonly string[];
  name?: string | undefined;
  /** Only the names that sort after this one are listed. */
  after?: string | null | undefined;
  limit: number;
}

const headsOf = (db: Database) => db.selectFrom('ledger_heads').select(['profile', 'size', 'signed_at']);

/** Lists profiles by name. One whose head was deleted is listed too, or verifying all profiles would skip it. */
export function listProfiles(
  db: Database,
  { prefixes = [], name, after, limit }: ProfileFilter,
): Promise<ProfileHead[]> {
  const headless = db
    .selectFrom('profile_keys')
    .leftJoin('ledger_heads', 'ledger_heads.profile', 'profile_keys.profile')
    .select(['profile_keys.profile', sql.lit(0).as('size'), sql.lit(0).as('signed_at')])
    .where('ledger_heads.profile', 'is', null);
  let query = db.selectFrom(headsOf(db).where('size', '>', 0).unionAll(headless).as('profiles')).selectAll();
  for (const prefix of prefixes)
    query = query.where(sql<boolean>`substr(profile, 1, ${sql.lit([...prefix].length)}) = ${prefix}`);
  if (name !== undefined) query = query.where('profile', '=', name);
  return (after ? query.where('profile', '>', after) : query).orderBy('profile').limit(limit).execute();
}

/** Lists the heads of the profiles that were written to at or after a time. By default it lists all heads. */
export const profileHeads = (db: Database, since?: number): Promise<ProfileHead[]> =>
  (since === undefined ? headsOf(db) : headsOf(db).where('signed_at', '>=', Math.floor(since))).execute();

/** Returns the first profile whose name sorts after `last`. An empty `last` gives the first profile of the store. */
export const profileAfter = async (db: Database, last: string): Promise<string | undefined> =>
  (await headsOf(db).where('profile', '>', last).orderBy('profile').limit(1).executeTakeFirst())?.profile;

/** Returns the number of entries that a profile's head states, without verifying the head. */
export const ledgerSizeOf = async (db: Database, profile: string): Promise<number> =>
  (await runCached(db, 'ledger size', [profile], () => headsOf(db).where('profile', '=', profile)))[0]?.size ?? 0;
