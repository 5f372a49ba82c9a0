/** This file converts between instants and the local dates and times of a time zone. */
import { tzOffset } from '@date-fns/tz/tzOffset';
import * as z from 'zod';
import { DAY, MINUTE } from './clock.ts';
import { isoDate, parseTime, readTime, TIME_HINT } from './times.ts';

/** A zone's IANA name, or a fixed offset in minutes east of UTC. */
export type TimeZone = string | number;

/** A period in milliseconds since 1970. `since` is inclusive and `until` is exclusive. */
export interface TimeRange {
  since: number;
  until: number;
}

export const isWithin = (time: number, { since, until }: TimeRange): boolean => since <= time && time < until;

export const overlaps = (a: TimeRange, b: TimeRange): boolean => a.since < b.until && b.since < a.until;

function isZoneName(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

export const timeZoneSchema = z.string().refine(isZoneName, 'must be the name of a time zone, such as Europe/Lisbon');

/** Returns the zone's offset at an instant, in minutes east of UTC. */
export const offsetAt = (time: number, zone: TimeZone): number =>
  typeof zone === 'number' ? zone : tzOffset(zone, new Date(time));

/** Shifts an instant so that its UTC fields show the local time in the zone. */
export const toWallTime = (time: number, zone: TimeZone): number => time + offsetAt(time, zone) * MINUTE;

/**
 * Reverses `toWallTime`. The offset is looked up twice, because it may differ between the first guess and the result.
 */
export const fromWallTime = (wall: number, zone: TimeZone): number =>
  wall - offsetAt(wall - offsetAt(wall, zone) * MINUTE, zone) * MINUTE;

/** Returns the local date of an instant, such as "2030-01-31". */
export const localDateOf = (time: number, zone: TimeZone): string => isoDate(toWallTime(time, zone));

/** Checks a time but keeps it as text, because "2030-01-31" names an instant only once the user's zone is known. */
export const writtenTimeSchema = z
  .union([z.string(), z.date()], TIME_HINT)
  .refine((time) => typeof time !== 'string' || parseTime(time) !== undefined, TIME_HINT);
export type WrittenTime = z.infer<typeof writtenTimeSchema>;

/** Converts a time that `writtenTimeSchema` has accepted to an instant. A time without an offset is read in `zone`. */
export function instantOf(written: WrittenTime, zone: TimeZone): number {
  if (typeof written !== 'string') return written.getTime();
  const { time = Number.NaN, offset } = readTime(written) ?? {};
  return offset === undefined ? fromWallTime(time, zone) : time;
}

/** Converts the end of a period to an instant. A date without a time includes that whole day. */
export const periodEndOf = (written: WrittenTime, zone: TimeZone): number =>
  typeof written === 'string' && !written.includes(':')
    ? fromWallTime(instantOf(written, 0) + DAY, zone)
    : instantOf(written, zone);

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** Formats a date with its weekday, which a model cannot work out reliably: "Tuesday, 2030-01-01". */
export const dayWithWeekday = (time: number, zone: TimeZone): string =>
  `${WEEKDAYS[new Date(toWallTime(time, zone)).getUTCDay()]}, ${localDateOf(time, zone)}`;
