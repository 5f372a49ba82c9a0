import type { TimeZone } from '../base/index.ts';
import type { View } from '../ledger/index.ts';

const LATEST_MESSAGES = 20;

/** Gives the zone of the user's days: that of config or, without one, the offset that their latest messages came with. */
export async function zoneOf({ db, profile, timeZone }: View): Promise<TimeZone> {
  if (timeZone !== undefined) return timeZone;
  const latest = db.selectFrom('messages').select('utc_offset').where('profile', '=', profile).orderBy('id', 'desc');
  const rows = await latest.limit(LATEST_MESSAGES).execute();
  return rows.find(({ utc_offset }) => utc_offset !== null)?.utc_offset ?? 0;
}
