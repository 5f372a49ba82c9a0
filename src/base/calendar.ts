/** Turns instants into the days and hours that a person lived through, and back. */
import { tzOffset } from '@date-fns/tz/tzOffset';
import * as z from 'zod';
import { DAY, MINUTE } from './clock.ts';
import { isoDate, parseTime, readTime, TIME_HINT } from './times.ts';

/** A zone's IANA name, or a fixed offset in minutes east of UTC. */
export type TimeZone = string | number;

/** A stretch of time in milliseconds since 1970. `until` is not part of it. */
export interface Period {
  since: number;
  until: number;
}

export const isWithin = (time: number, { since, until }: Period): boolean => since <= time && time < until;

export const overlaps = (a: Period, b: Period): boolean => a.since < b.until && b.since < a.until;

function isZoneName(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

export const timeZoneSchema = z.string().refine(isZoneName, 'must be the name of a time zone, such as Europe/Lisbon');

export const offsetAt = (time: number, zone: TimeZone): number =>
  typeof zone === 'number' ? zone : tzOffset(zone, new Date(time));

/** Shifts an instant so that its UTC fields read as a clock in the zone does. */
export const toWallTime = (time: number, zone: TimeZone): number => time + offsetAt(time, zone) * MINUTE;

/** The offset is looked up twice, because it may change between the first guess and the instant itself. */
export const fromWallTime = (wall: number, zone: TimeZone): number =>
  wall - offsetAt(wall - offsetAt(wall, zone) * MINUTE, zone) * MINUTE;

export const dayIn = (time: number, zone: TimeZone): string => isoDate(toWallTime(time, zone));

/** A time that stays as it was written, since only the user's zone tells which instant "2030-01-31" is. */
export const writtenTimeSchema = z
  .union([z.string(), z.date()], TIME_HINT)
  .refine((time) => typeof time !== 'string' || parseTime(time) !== undefined, TIME_HINT);
export type WrittenTime = z.infer<typeof writtenTimeSchema>;

/** Reads a time that has passed `writtenTimeSchema`. One that names no zone is in `zone`. */
export function instantOf(written: WrittenTime, zone: TimeZone): number {
  if (typeof written !== 'string') return written.getTime();
  const { time = Number.NaN, offset } = readTime(written) ?? {};
  return offset === undefined ? fromWallTime(time, zone) : time;
}

/** Reads the end of a period. A date without a time takes in that whole day. */
export const endOf = (written: WrittenTime, zone: TimeZone): number =>
  typeof written === 'string' && !written.includes(':')
    ? fromWallTime(instantOf(written, 0) + DAY, zone)
    : instantOf(written, zone);

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** Spells a day with its weekday, which a model cannot work out reliably: "Tuesday, 2030-01-01". */
export const dayWithWeekday = (time: number, zone: TimeZone): string =>
  `${WEEKDAYS[new Date(toWallTime(time, zone)).getUTCDay()]}, ${dayIn(time, zone)}`;
