import { sql } from 'kysely';
import type { TimeZone } from '../base/index.ts';
import { type Ledger, oncePerRead, type ProfileServices } from '../ledger/index.ts';
import { maySpeakOfTime } from '../search/index.ts';
import { runCached } from '../store/index.ts';

const LATEST_MESSAGES = 20;

/** Returns the user's time zone: the one in the config or, without one, the UTC offset of their latest messages. */
export const zoneOf = oncePerRead(async ({ db, profile, timeZone }): Promise<TimeZone> => {
  if (timeZone !== undefined) return timeZone;
  const [latest] = await runCached(db, 'latest offset', [profile, profile], () => {
    const messages = db.selectFrom('messages').where('profile', '=', profile);
    const lastId = messages.select('id').orderBy('id', 'desc').limit(sql.lit(1));
    return messages
      .select('utc_offset')
      .where('id', '>', sql<number>`${lastId} - ${sql.lit(LATEST_MESSAGES)}`)
      .where('utc_offset', 'is not', null)
      .orderBy('id', 'desc')
      .limit(sql.lit(1));
  });
  return latest?.utc_offset ?? 0;
});

/** The zone that each profile had when this process last looked. */
const lastSeen = new WeakMap<ProfileServices, TimeZone>();

/**
 * Runs a source's work for a task's text, and returns its result with the user's zone. A text that names a time needs the
 * zone before anything is searched. To save that round trip, the work starts with the zone that was last seen, and runs
 * again in the rare case that it has changed.
 */
export async function withZone<Result>(
  ledger: Ledger,
  profile: string,
  text: string,
  work: (zone: TimeZone) => Promise<Result>,
): Promise<[Result, TimeZone]> {
  const services = await ledger.servicesOf(profile);
  const readZone = () => ledger.readTogether(profile, zoneOf);
  const namesTime = maySpeakOfTime(text);
  const assumed = ledger.timeZone ?? lastSeen.get(services) ?? (namesTime ? await readZone() : 0);
  const [result, zone] = await Promise.all([work(assumed), readZone()]);
  lastSeen.set(services, zone);
  return [namesTime && zone !== assumed ? await work(zone) : result, zone];
}
