// The table `spending` has running totals for each profile, day, model and key, so that neither a budget nor the metrics
// have to add up every call.

import { sql } from 'kysely';
import * as z from 'zod';
import { DAY, isoDate } from '../../base/index.ts';
import type { Journal } from '../../ledger/index.ts';
import type { Database, Tables } from '../../store/index.ts';
import { sumOf } from '../../store/index.ts';
import { toMoney } from './prices.ts';

export type Account = Pick<Tables['spending'], 'day' | 'model' | 'key_id'>;
type Amounts = Omit<Tables['spending'], 'profile' | keyof Account>;

const NOTHING: Amounts = {
  calls: 0,
  input_tokens: 0,
  cached_tokens: 0,
  cache_write_tokens: 0,
  output_tokens: 0,
  reasoning_tokens: 0,
  cost: 0,
  reserved_tokens: 0,
  reserved_cost: 0,
};

export const dayOf = (time: number): number => Math.floor(time / DAY);

export async function addToTotals({ db, profile, rows }: Journal, account: Account, more: Partial<Amounts>) {
  const before = await db
    .selectFrom('spending')
    .selectAll()
    .where(({ and }) => and({ profile, ...account }))
    .executeTakeFirst();
  const after = { ...NOTHING };
  for (const column of Object.keys(NOTHING) as (keyof Amounts)[])
    after[column] = Math.min((before?.[column] ?? 0) + (more[column] ?? 0), Number.MAX_SAFE_INTEGER);
  if (before) await rows.update('spending', account, after);
  else await rows.insert('spending', [{ profile, ...account, ...after }]);
}

/** Adds up what was spent from a day on, with what is reserved for the calls that are under way. */
export function spentSince(
  db: Database,
  firstDay: number,
  by: { profile?: string; key_id?: string },
): Promise<{ tokens: number; cost: number }> {
  return db
    .selectFrom('spending')
    .select(sumOf('input_tokens + output_tokens + reserved_tokens').as('tokens'))
    .select(sumOf('cost + reserved_cost').as('cost'))
    .where(({ and }) => and(by))
    .where('day', '>=', firstDay)
    .executeTakeFirstOrThrow();
}

export interface DailySpending {
  profile: string;
  model: string;
  date: string;
  calls: number;
  inputTokens: number;
  cachedTokens: number;
  cacheWriteTokens: number;
  outputTokens: number;
  reasoningTokens: number;
  cost: number;
}

/** The profiles that a key serves: its own, or all whose names start with its prefix. */
interface KeyScope {
  profile: string;
  prefix: string | null;
}

const isWithin = ({ profile, prefix }: KeyScope) =>
  prefix === null
    ? sql<boolean>`profile = ${profile}`
    : sql<boolean>`substr(profile, 1, ${sql.lit([...prefix].length)}) = ${prefix}`;

export const profileSpendingSchema = z.object({
  profile: z.string(),
  calls: z.int(),
  inputTokens: z.int(),
  cachedTokens: z.int(),
  outputTokens: z.int(),
  cost: z.number(),
});
export type ProfileSpending = z.infer<typeof profileSpendingSchema>;

/** Returns the totals of the `most` profiles that cost most, or else used most tokens, from the day of `since` on. */
export async function spendingByProfile(
  db: Database,
  reach: KeyScope,
  since: number,
  most: number,
): Promise<ProfileSpending[]> {
  const rows = await db
    .selectFrom('spending')
    .select([
      'profile',
      sumOf('calls').as('calls'),
      sumOf('input_tokens').as('inputTokens'),
      sumOf('cached_tokens').as('cachedTokens'),
      sumOf('output_tokens').as('outputTokens'),
      sumOf('cost').as('cost'),
    ])
    .where('day', '>=', dayOf(since))
    .where(isWithin(reach))
    .groupBy('profile')
    .orderBy(sumOf('cost'), 'desc')
    .orderBy(sumOf('input_tokens + output_tokens'), 'desc')
    .orderBy('profile')
    .limit(most)
    .execute();
  return rows.map((row) => ({ ...row, cost: toMoney(row.cost) }));
}

/**
 * Returns the totals of today and yesterday by profile, model and day. Beyond the `most` largest, the rest of each day is
 * added up in one row whose profile and model are empty.
 */
export async function recentSpending(
  db: Database,
  reach: KeyScope,
  now: number,
  most: number,
): Promise<DailySpending[]> {
  const figures = db
    .selectFrom('spending')
    .select([
      'day',
      sumOf('calls').as('calls'),
      sumOf('input_tokens').as('inputTokens'),
      sumOf('cached_tokens').as('cachedTokens'),
      sumOf('cache_write_tokens').as('cacheWriteTokens'),
      sumOf('output_tokens').as('outputTokens'),
      sumOf('reasoning_tokens').as('reasoningTokens'),
      sumOf('cost').as('cost'),
    ])
    .where('day', '>=', dayOf(now) - 1)
    .where(isWithin(reach))
    .groupBy('day');
  const largest = await figures
    .select(['profile', 'model'])
    .groupBy(['profile', 'model'])
    .orderBy(sumOf('input_tokens + output_tokens'), 'desc')
    .limit(most)
    .execute();
  const rest = largest.length < most ? [] : await figures.execute();
  for (const { profile: _, model: __, day, ...listed } of largest) {
    const total = rest.find((other) => other.day === day);
    if (total) for (const name of Object.keys(listed) as (keyof typeof listed)[]) total[name] -= listed[name];
  }
  return [...largest, ...rest.map((total) => ({ ...total, profile: '', model: '' }))].map(({ day, cost, ...row }) => ({
    ...row,
    date: isoDate(day * DAY),
    cost: toMoney(cost),
  }));
}
