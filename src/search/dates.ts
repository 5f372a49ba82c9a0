/** This file finds the days, weeks, months and years that an English text mentions. */
import type { ParsedComponents, ParsedResult } from 'chrono-node';
import { DAY, fromWallTime, isoTime, type TimeRange, type TimeZone, toWallTime } from '../base/index.ts';

export interface DatePhrase extends TimeRange {
  text: string;
  index: number;
  /** Whether the phrase's meaning depends on when it was said, as with "last Tuesday" and "in March". */
  isRelative: boolean;
}

export interface LocalTime {
  now: number;
  zone: TimeZone;
}

const MONTH = 'jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec';
const MONTH_ALONE = new RegExp(`^(?:${MONTH})[a-z]*\\.?$`, 'i');
/** A quick test for date words. The date parser is slow to load, so it is loaded only for a text that passes. */
export const MAY_HOLD_DATE = new RegExp(
  String.raw`(?:day|week|weekend|month|year)s?\b|\b(?:tomorrow|tmrw?|tues|weds|thurs?|fri|tonight|last night|this (?:morning|afternoon|evening)|(?:19|20)\d\d|(?:${MONTH})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?)\b`,
  'i',
);
/**
 * Matches phrases that the parser wrongly takes for dates: durations, words such as "sat" and "now", and fractions or
 * version numbers.
 */
const NO_DATE =
  /^(?:(?:for|within|after)\b|(?:on )?(?:sat|sun|wed|mon|now)$|[\d./]{1,7}$|(?:an?|the|\d+) \w+$(?<=(?:day|week|month|year)s?))/i;
/** "May" and "March" count as months only after one of these words. */
const BEFORE_MONTH = /\b(?:in|during|since|until|before|after|last|this|next|of|from|early|late|mid)[ -]$/i;
const YEAR_ALONE = /(?<=\b(?:in|during|since|before|after|until) )(?:19|20)\d\d\b(?![-/.]\d)/gi;
const WEEKDAY = /\b(?:mon|tues?|wed|wednes|thu|thurs?|fri|sat|satur|sun)(?:day)?\b/i;
const UP_TO_NOW = /\bpast\b|\blast (?:\w+ ){1,2}(?:days|weeks|months|years)\b/i;
const FUTURE =
  /\b(?:will|going to|gonna|next|upcoming|coming|plan\w*|due|scheduled|starting|starts|moving|joining|leaving)\b|\w['’]ll\b/i;
const PAST =
  /\b(?:did|was|were|had|went|got|ran|saw|met|ate|took|made|came|left|bought|spent|won|lost|flew|drove|quit|since|last|ago|\w{3,}ed)\b/i;

/**
 * Returns the date phrases in the order of the text. The text's tense decides whether a bare weekday or month is in the
 * past or the future.
 */
export async function datesIn(text: string, { now, zone }: LocalTime): Promise<DatePhrase[]> {
  if (!MAY_HOLD_DATE.test(text)) return [];
  const { casual } = await import('chrono-node/en');
  const looksBack = PAST.test(text) && !FUTURE.test(text);
  // The parser reads the reference date in the machine's time zone, so it gets a date whose local fields match the
  // user's clock.
  const reference = new Date(isoTime(toWallTime(now, zone)).slice(0, -1));
  const today = Math.floor(toWallTime(now, zone) / DAY) * DAY;
  const parsed = casual
    .parse(text, reference, { forwardDate: FUTURE.test(text) && !PAST.test(text) })
    .filter((result) => isDate(result, text))
    .map((result) => ({
      ...wallPeriodOf(result, today, looksBack),
      text: result.text,
      index: result.index,
      isRelative: !/\d{4}/.test(result.text),
    }));
  const years = [...text.matchAll(YEAR_ALONE)]
    .filter(({ index }) => !parsed.some((other) => other.index <= index && index < other.index + other.text.length))
    .map(({ 0: year, index }) => ({ ...yearOf(Number(year)), text: year, index, isRelative: false }));
  return [...parsed, ...years]
    .map((phrase) => ({ ...phrase, since: fromWallTime(phrase.since, zone), until: fromWallTime(phrase.until, zone) }))
    .sort((a, b) => a.index - b.index);
}

function isDate({ text, index, start }: ParsedResult, whole: string): boolean {
  if (NO_DATE.test(text)) return false;
  if (MONTH_ALONE.test(text)) return BEFORE_MONTH.test(whole.slice(0, index));
  return MAY_HOLD_DATE.test(text) || start.isCertain('year');
}

const yearOf = (year: number): TimeRange => ({ since: Date.UTC(year, 0), until: Date.UTC(year + 1, 0) });

const mondayOf = (day: number): number => day - ((new Date(day).getUTCDay() + 6) % 7) * DAY;

const days = (first: number, count: number): TimeRange => ({ since: first, until: first + count * DAY });

function wallPeriodOf({ text, start, end }: ParsedResult, today: number, looksBack: boolean): TimeRange {
  // "This week" is taken to start on Monday. The parser starts it on Sunday, which for most people is the end of the
  // week before.
  if (/^this week$/i.test(text)) return days(mondayOf(today), 7);
  let first = unitAround(start, text);
  let yearsBack = 0;
  if (looksBack && first.since > today && !start.isCertain('year')) {
    if (start.isCertain('month')) first = unitAround(start, text, ++yearsBack);
    else first = { since: first.since - 7 * DAY, until: first.until - 7 * DAY };
  }
  if (UP_TO_NOW.test(text) && !WEEKDAY.test(text)) return { since: dayOf(start), until: today + DAY };
  return { since: first.since, until: end ? unitAround(end, text, yearsBack).until : first.until };
}

const dayOf = (parts: ParsedComponents, yearsBack = 0): number =>
  Date.UTC((parts.get('year') ?? 0) - yearsBack, (parts.get('month') ?? 1) - 1, parts.get('day') ?? 1);

/**
 * Widens a parsed date to the day, week, month or year that the phrase means. The parser returns a single day even for
 * "last week".
 */
function unitAround(parts: ParsedComponents, text: string, yearsBack = 0): TimeRange {
  const day = dayOf(parts, yearsBack);
  const date = new Date(day);
  const monday = mondayOf(day);
  if (/\bweekend\b/i.test(text)) return days(monday + 5 * DAY, 2);
  if (WEEKDAY.test(text)) return days(day, 1);
  if (/\bweeks?\b/i.test(text)) return days(/\bago\b/i.test(text) ? day - 3 * DAY : monday, 7);
  if (/\byears?\b/i.test(text) && !new RegExp(MONTH, 'i').test(text)) return yearOf(date.getUTCFullYear());
  if (!/\bmonths?\b/i.test(text) && (parts.isCertain('day') || !parts.isCertain('month'))) return days(day, 1);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
  return { since: Date.UTC(year, month), until: Date.UTC(year, month + 1) };
}
