import { sql } from 'kysely';
import * as z from 'zod';
import { compareText, DAY, isoDate, sum, type TimeRange } from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import { createdIn, DAY_COLUMN, ROW_COUNT, sumOf } from '../../store/index.ts';
import { fromMoney, toMoney } from './prices.ts';

export const spendingSchema = z.object({
  calls: z.int(),
  inputTokens: z.int().describe('The tokens sent to models, including cached tokens'),
  cachedTokens: z.int().describe("The input tokens that were read from a provider's cache"),
  cacheWriteTokens: z.int().describe('The input tokens that were written to such a cache'),
  outputTokens: z.int().describe('The tokens that models wrote, including reasoning'),
  reasoningTokens: z.int(),
  cost: z.number().describe('The cost at the prices that were configured at the time of each call'),
  unpricedCalls: z.int().describe('Calls that used tokens of a model without a price. `cost` leaves them out'),
  estimatedCalls: z.int().describe('Calls whose tokens Docket estimated, because the server did not report them'),
});
export type Spending = z.infer<typeof spendingSchema>;

export const modelSpendingSchema = spendingSchema.extend({
  date: z.string(),
  model: z.string().describe("The model's id at its server"),
});

const INPUT = 'coalesce(estimated_input, input_tokens, 0)';
const OUTPUT = 'coalesce(estimated_output, output_tokens, 0)';
const countWhere = (condition: string) => sumOf(`case when ${condition} then 1 else 0 end`);

/** Adds up the calls of a period by day and model, oldest first. */
export async function spendingByModel(
  { db, profile }: View,
  period: TimeRange,
): Promise<z.infer<typeof modelSpendingSchema>[]> {
  const rows = await db
    .selectFrom('model_calls')
    .where(createdIn(profile, period))
    .select([
      DAY_COLUMN,
      sql<string>`coalesce(model_id, model)`.as('name'),
      ROW_COUNT.as('calls'),
      sumOf(INPUT).as('inputTokens'),
      sumOf('cached_tokens').as('cachedTokens'),
      sumOf('cache_write_tokens').as('cacheWriteTokens'),
      sumOf(OUTPUT).as('outputTokens'),
      sumOf('reasoning_tokens').as('reasoningTokens'),
      sumOf('cost').as('cost'),
      countWhere(`cost is null and (${INPUT} > 0 or ${OUTPUT} > 0)`).as('unpricedCalls'),
      countWhere('coalesce(estimated_input, estimated_output) is not null').as('estimatedCalls'),
    ])
    .groupBy(['day', 'name'])
    .execute();
  return rows
    .sort((a, b) => a.day - b.day || compareText(a.name, b.name))
    .map(({ day, name, ...figures }) => ({
      date: isoDate(day * DAY),
      model: name,
      ...figures,
      cost: toMoney(figures.cost),
    }));
}

export function sumSpending(rows: readonly Spending[]): Spending {
  const totals = spendingSchema.keyof().options.map((name) => [name, sum(rows, (row) => row[name])]);
  return { ...Object.fromEntries(totals), cost: toMoney(sum(rows, ({ cost }) => fromMoney(cost))) };
}
