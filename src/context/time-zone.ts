import { sql } from 'kysely';
import type { TimeZone } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import { runCached } from '../store/index.ts';

const LATEST_MESSAGES = 20;

/** Returns the user's time zone: the one in the config or, without one, the UTC offset of their latest messages. */
export async function zoneOf({ db, profile, timeZone }: View): Promise<TimeZone> {
  if (timeZone !== undefined) return timeZone;
  const rows = await runCached(db, 'latest offsets', [profile], () =>
    db
      .selectFrom('messages')
      .select('utc_offset')
      .where('profile', '=', profile)
      .orderBy('id', 'desc')
      .limit(sql.lit(LATEST_MESSAGES)),
  );
  return rows.find(({ utc_offset }) => utc_offset !== null)?.utc_offset ?? 0;
}
