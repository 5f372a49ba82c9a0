/** Gives a fact the time that the user meant, counted from the day on which they spoke. */
import { DAY, dateInWords, dayWithWeekday, type Period, toWallTime } from '../../base/index.ts';
import { datesIn, type Moment } from '../../search/index.ts';

/** A later date says when a fact begins only with one of these. "The exam is on 5 May" is true today. */
const BEGINS_LATER = /\b(?:from|as of|start\w*|begin\w*|moving|joining|switching)\b/i;
/** These dates come round again or belong to someone's past, and say nothing about when the fact began. */
const NO_BEGINNING = /\b(?:birthday|anniversary|born|every|each|until|till|by)\b|days\b(?! ago)/i;

const capitalised = (words: string): string => words.replace(/[a-z]/, (letter) => letter.toUpperCase());

function spell({ since, until }: Period, { zone }: Moment): string {
  const day = capitalised(dateInWords(toWallTime(since, zone)));
  const days = Math.round((until - since) / DAY);
  if (days === 1) return `on ${day}`;
  if (days <= 7) return `${days === 2 ? 'on the weekend' : 'in the week'} of ${day}`;
  return `in ${day
    .split(' ')
    .slice(days <= 31 ? 1 : 2)
    .join(' ')}`;
}

/** Spells out the day of a message and each day that it points to, since a fact may name any of them. */
export async function datesBehind(text: string, moment: Moment): Promise<string> {
  const times = [moment.now, ...(await datesIn(text, moment)).flatMap(({ since, until }) => [since, until - 1])];
  return times
    .map((time) => `${dayWithWeekday(time, moment.zone)} ${dateInWords(toWallTime(time, moment.zone))}`)
    .join('\n');
}

/** Replaces "tomorrow" and "last week", which would mean another time whenever the fact is read. */
export async function withFixedDates(content: string, moment: Moment): Promise<string> {
  let fixed = content;
  for (const phrase of (await datesIn(content, moment)).reverse()) {
    if (
      !/^(?:on )?(?:today|tonight|tomorrow|yesterday|last|next|this)\b|\bago$/i.test(phrase.text) ||
      /\d[: ]?(?:\d\d|[ap]m)/i.test(phrase.text.replace(/^\d+ \w+ ago$/, ''))
    )
      continue;
    const before = fixed.slice(0, phrase.index);
    const spelt = spell(phrase, moment);
    const hasPreposition = /\b(?:since|until|from|by|for|on|in|of|before|after) $/i.test(before);
    fixed =
      before +
      (hasPreposition ? spelt.slice(3) : before ? spelt : capitalised(spelt)) +
      fixed.slice(phrase.index + phrase.text.length);
  }
  return fixed;
}

/** Gives the time from which a quoted statement holds: the one date in it, or else the moment at which it was said. */
export async function beginningOf(quote: string, moment: Moment): Promise<number> {
  const [date, other] = NO_BEGINNING.test(quote) ? [] : await datesIn(quote, moment);
  if (!date || other || (date.since <= moment.now && moment.now < date.until)) return moment.now;
  return date.since < moment.now || BEGINS_LATER.test(quote) ? date.since : moment.now;
}
