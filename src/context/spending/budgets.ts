import * as z from 'zod';
import {
  type Caller,
  type Config,
  DAY,
  DocketError,
  formatMoney,
  isoTime,
  matchesName,
  plural,
  SECOND,
  type SpendingBudget,
} from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import { dayOf, spentSince } from './daily-totals.ts';
import { fromMoney, toMoney } from './prices.ts';

export const budgetStateSchema = z.object({
  of: z.enum(['profile', 'key']),
  name: z.string(),
  per: z.enum(['day', 'month']),
  unit: z.enum(['tokens', 'cost']),
  limit: z.number(),
  spent: z.number().describe('The amount spent, including the input of calls that are still running'),
  resetsAt: z.string(),
});
type BudgetState = z.infer<typeof budgetStateSchema>;

export const budgetsFor = ({ budgets = [] }: Config, { profile, key }: Caller): SpendingBudget[] =>
  budgets.filter(({ profile: profiles, key: keys = '' }) =>
    profiles === undefined ? key && (keys === key.id || matchesName(keys, key.name)) : matchesName(profiles, profile),
  );

function periodAround(now: number, per: SpendingBudget['per']): [start: number, end: number] {
  if (per === 'day') return [dayOf(now) * DAY, (dayOf(now) + 1) * DAY];
  const [year, month] = [new Date(now).getUTCFullYear(), new Date(now).getUTCMonth()];
  return [Date.UTC(year, month), Date.UTC(year, month + 1)];
}

/** Returns how much of each budget the caller has used. */
export async function statesOf(
  { db, now }: View,
  { profile, key }: Caller,
  budgets: readonly SpendingBudget[],
): Promise<BudgetState[]> {
  const states: BudgetState[] = [];
  for (const { per, tokens, cost, key: keys } of budgets) {
    const ofKey = keys === undefined ? undefined : key;
    // A service key's spending is not filtered by profile, because its budget covers all the profiles that it serves.
    const by = ofKey ? { key_id: ofKey.id, ...(ofKey.prefix === null && { profile }) } : { profile };
    const [start, end] = periodAround(now, per);
    const spent = await spentSince(db, dayOf(start), by);
    const common = {
      of: ofKey ? 'key' : 'profile',
      name: ofKey?.name ?? profile,
      per,
      resetsAt: isoTime(end),
    } as const;
    if (tokens !== undefined) states.push({ ...common, unit: 'tokens', limit: tokens, spent: spent.tokens });
    if (cost !== undefined) states.push({ ...common, unit: 'cost', limit: cost, spent: toMoney(spent.cost) });
  }
  return states;
}

/**
 * Refuses a call whose input does not fit in what is left of a budget. A call that costs nothing is allowed even if a
 * money budget is used up.
 */
export function assertAffordable(states: readonly BudgetState[], needs: { tokens: number; cost: number }, now: number) {
  const isExceeded = ({ unit, limit, spent }: BudgetState) =>
    unit === 'tokens'
      ? spent + needs.tokens > limit
      : needs.cost > 0 && fromMoney(spent) + needs.cost > fromMoney(limit);
  const [budget] = states.filter(isExceeded).sort((a, b) => Date.parse(b.resetsAt) - Date.parse(a.resetsAt));
  if (!budget) return;
  const { of, name, per, unit, limit, spent, resetsAt } = budget;
  const [format, needed] =
    unit === 'tokens' ? [(count: number) => plural(count, 'token'), needs.tokens] : [formatMoney, toMoney(needs.cost)];
  throw new DocketError(
    'limit_exceeded',
    `The ${of} "${name}" has spent ${format(spent)} of its budget of ${format(limit)} a ${per}, and this call needs ${format(needed)} for its input`,
    {
      hint: `The budget starts again at ${resetsAt}. The operator can raise it under budgets in config.yaml.`,
      details: { budget, retryAfterSeconds: Math.ceil((Date.parse(resetsAt) - now) / SECOND) },
    },
  );
}
