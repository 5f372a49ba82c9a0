import * as z from 'zod';
import { DAY, MINUTE } from './clock.ts';
import { memoize } from './collections.ts';

// chrono-node cannot replace these patterns. Even in strict mode it guesses at 01/02/2030, rejects 20270305, and drops
// the offset from git's dates and from times with microseconds.

const MONTHS = 'january february march april may june july august september october november december'.split(' ');

const DATES = [
  /^(?<year>\d{4})[-/.](?<month>\d{1,2})[-/.](?<day>\d{1,2})/,
  /^(?:[a-z]+,? )?(?<day>\d{1,2})(?:st|nd|rd|th)?[ -](?<month>[a-z]{3,9})\.?,?[ -](?<year>\d{4})/,
  /^(?:[a-z]+,? )?(?<month>[a-z]{3,9})\.? (?<day>\d{1,2})(?:st|nd|rd|th)?,? (?<year>\d{4})/,
  /^(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)(?!\d)/,
  // A number over 12 can only be the day.
  /^(?<day>1[3-9]|[23]\d)[-/.](?<month>\d{1,2})[-/.](?<year>\d{4})/,
  /^(?<month>\d{1,2})[-/.](?<day>1[3-9]|[23]\d)[-/.](?<year>\d{4})/,
];
/** Matches the format of git and `date`, which put the year after the time. */
const YEAR_LAST = /^((?:[a-z]+ )?[a-z]{3} \d{1,2}) (\d\d:\d\d:\d\d(?: utc| gmt)?) (\d{4})/;
/** Matches an offset as JavaScript prints it, such as "GMT+0100 (Central European Standard Time)". */
const NAMED_OFFSET = /(?:gmt|utc)([+-]\d\d:?\d\d)(?: \([^()]*\))?$/;
const TIME =
  /^(?:(?:t|,? (?:at )?)(?<hour>\d{1,2}):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d(?:\.\d+)?))? ?(?<meridiem>[ap]m)? ?(?:z|utc|gmt|(?<sign>[+-])(?<zoneHour>\d\d):?(?<zoneMinute>\d\d)?)?)?$/;

/**
 * Parses an unambiguous date or time to milliseconds, as UTC unless it has an offset. `Date.parse` would guess at
 * 01/02/2030, and would use the machine's zone for a time without an offset.
 */
export const parseTime = (given: string): number | undefined => readTime(given)?.time;

/** Parses like `parseTime`, and also returns the offset in minutes if the text has one. */
export function readTime(given: string): { time: number; offset: number | undefined } | undefined {
  const text = given
    .trim()
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(YEAR_LAST, '$1 $3 $2')
    .replace(NAMED_OFFSET, '$1');
  const date = DATES.map((pattern) => pattern.exec(text)).find(Boolean);
  const time = date && TIME.exec(text.slice(date[0].length));
  if (!date?.groups || !time?.groups) return undefined;
  const { year, month = '', day } = date.groups;
  const { hour = 0, minute = 0, second = 0, meridiem, sign, zoneHour = 0, zoneMinute = 0 } = time.groups;
  const monthIndex = /\d/.test(month) ? Number(month) - 1 : MONTHS.findIndex((name) => name.startsWith(month));
  const hours = meridiem ? (Number(hour) % 12) + (meridiem === 'pm' ? 12 : 0) : Number(hour);
  const local = new Date(Date.UTC(Number(year), monthIndex, Number(day), hours, Number(minute)));
  if (local.getUTCMonth() !== monthIndex || local.getUTCDate() !== Number(day)) return undefined;
  const offset = (sign === '-' ? -1 : 1) * (Number(zoneHour) * 60 + Number(zoneMinute));
  return {
    time: local.getTime() + Math.floor(Number(second) * 1000 + 0.001) - offset * MINUTE,
    offset: sign || /(?:z|utc|gmt)$/.test(text) ? offset : undefined,
  };
}

export const TIME_HINT = 'must be a time such as 2030-01-31 or 2030-01-31T09:30:00Z';

/** Accepts a Date or a time as text, and converts it to milliseconds since 1970. */
export const timeSchema = z.union([z.string(), z.date()], TIME_HINT).transform((value, context) => {
  const time = typeof value === 'string' ? parseTime(value) : value.getTime();
  if (time === undefined) context.addIssue({ code: 'custom', message: TIME_HINT });
  return time ?? z.NEVER;
});

/** The fields of a period. `until` is exclusive, but a date without a time includes that whole day. */
export const periodShape = {
  since: timeSchema.optional(),
  until: z
    .preprocess((time: string | Date) => {
      const day = typeof time === 'string' && !time.includes(':') ? parseTime(time) : undefined;
      return day === undefined ? time : new Date(day + DAY);
    }, timeSchema)
    .optional(),
};

/** A packet dates hundreds of items, mostly with the same few days, so the result is cached for each day. */
const isoDateOfDay = memoize((day: number) => new Date(day * DAY).toISOString().slice(0, 10), 1000);

export const isoDate = (milliseconds: number): string => isoDateOfDay(Math.floor(milliseconds / DAY));

/** Formats a date as a person would type it in a search: "8 may 2030". */
export function dateInWords(milliseconds: number): string {
  const date = new Date(milliseconds);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}`;
}
