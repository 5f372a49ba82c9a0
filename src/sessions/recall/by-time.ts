/** This file finds the messages that belong to a period: those that were sent in it, and those that mention it. */
import { DAY, isWithin, overlaps, type TimeRange, type TimeZone } from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import { datesIn } from '../../search/index.ts';
import { messagesOf, spokenMessages, zoneOfMessage } from '../message-store.ts';
import { type RecalledMessage, readRecalled } from './gather.ts';

const MAX_MESSAGES = 300;
/**
 * How far around a period messages are read. People speak of a day as "last Tuesday" or "next week" for about this long
 * before and after it.
 */
const NEARBY = 10 * DAY;
const MAX_READ_LENGTH = 2000;

/** Returns the messages that were sent in the period, and the user's messages from the days around it. */
export async function messagesAround(
  view: View,
  { since, until }: TimeRange,
  scopes: readonly string[],
): Promise<RecalledMessage[]> {
  const rowsBetween = (role: 'user' | 'assistant', from: number, to: number, order: 'asc' | 'desc' = 'desc') =>
    messagesOf(view)
      .where('created_at', '>=', from)
      .where('created_at', '<', to)
      .where('role', '=', role)
      .orderBy('created_at', order)
      .orderBy('id', order)
      .limit(MAX_MESSAGES)
      .execute();
  const rows = (
    await Promise.all([
      rowsBetween('user', since, until),
      rowsBetween('assistant', since, until),
      rowsBetween('user', since - NEARBY, since),
      rowsBetween('user', until, until + NEARBY, 'asc'),
    ])
  ).flat();
  // Only messages that a search could find may be recalled, so the search index decides which ones are in scope.
  const recallable = await spokenMessages(view).ownersIn(
    rows.map(({ id }) => id),
    scopes,
  );
  return readRecalled(
    view,
    rows.filter(({ id }) => recallable.has(id)),
  );
}

export async function belongsTo(
  { row, message }: RecalledMessage,
  period: TimeRange,
  zone: TimeZone,
  view: View,
): Promise<boolean> {
  if (isWithin(row.created_at, period)) return true;
  if (row.role !== 'user') return false;
  const dates = await datesIn(message.content.slice(0, MAX_READ_LENGTH), {
    now: row.created_at,
    zone: zoneOfMessage(view, row, zone),
  });
  // A phrase for a much longer period, such as "last year", is ignored. It overlaps the day in question but says
  // nothing about it.
  return dates.some(
    (date) => overlaps(date, period) && date.until - date.since <= Math.max(7 * DAY, period.until - period.since),
  );
}
