/** Resolves the dates in a fact relative to the day on which the user stated it. */
import { DAY, dateInWords, dayWithWeekday, type TimeRange, toWallTime } from '../../base/index.ts';
import { datesIn, type LocalTime } from '../../search/index.ts';

/**
 * A future date marks the start of a fact only with one of these words. "The exam is on 5 May" is already true today.
 */
const BEGINS_LATER = /\b(?:from|as of|start\w*|begin\w*|moving|joining|switching)\b/i;
/** Matches wording in which a date is recurring, a deadline or a birth date, and so is not the start of the fact. */
const NO_BEGINNING = /\b(?:birthday|anniversary|born|every|each|until|till|by)\b|days\b(?! ago)/i;

const capitalised = (words: string): string => words.replace(/[a-z]/, (letter) => letter.toUpperCase());

function formatPeriod({ since, until }: TimeRange, { zone }: LocalTime): string {
  const day = capitalised(dateInWords(toWallTime(since, zone)));
  const days = Math.round((until - since) / DAY);
  if (days === 1) return `on ${day}`;
  if (days <= 7) return `${days === 2 ? 'on the weekend' : 'in the week'} of ${day}`;
  return `in ${day
    .split(' ')
    .slice(days <= 31 ? 1 : 2)
    .join(' ')}`;
}

/** Writes out the date of a message and every date that it refers to, because a fact may mention any of them. */
export async function datesImpliedBy(text: string, moment: LocalTime): Promise<string> {
  const times = [moment.now, ...(await datesIn(text, moment)).flatMap(({ since, until }) => [since, until - 1])];
  return times
    .map((time) => `${dayWithWeekday(time, moment.zone)} ${dateInWords(toWallTime(time, moment.zone))}`)
    .join('\n');
}

/**
 * Replaces relative dates such as "tomorrow" and "last week" with absolute ones, so that a fact means the same later.
 */
export async function withFixedDates(content: string, moment: LocalTime): Promise<string> {
  let fixed = content;
  for (const phrase of (await datesIn(content, moment)).reverse()) {
    if (
      !/^(?:on )?(?:today|tonight|tomorrow|yesterday|last|next|this)\b|\bago$/i.test(phrase.text) ||
      /\d[: ]?(?:\d\d|[ap]m)/i.test(phrase.text.replace(/^\d+ \w+ ago$/, ''))
    )
      continue;
    const before = fixed.slice(0, phrase.index);
    const formatted = formatPeriod(phrase, moment);
    const hasPreposition = /\b(?:since|until|from|by|for|on|in|of|before|after) $/i.test(before);
    fixed =
      before +
      (hasPreposition ? formatted.slice(3) : before ? formatted : capitalised(formatted)) +
      fixed.slice(phrase.index + phrase.text.length);
  }
  return fixed;
}

/**
 * Returns the time from which a quoted statement is valid: its date if it has exactly one, or else the time when it was
 * said.
 */
export async function beginningOf(quote: string, moment: LocalTime): Promise<number> {
  const [date, other] = NO_BEGINNING.test(quote) ? [] : await datesIn(quote, moment);
  if (!date || other || (date.since <= moment.now && moment.now < date.until)) return moment.now;
  return date.since < moment.now || BEGINS_LATER.test(quote) ? date.since : moment.now;
}
