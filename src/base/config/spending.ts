import * as z from 'zod';
import { nameSchema } from '../ids.ts';

const perMillionSchema = z.number().min(0).max(1_000_000);

/** The price of a million tokens. Cached tokens cost as much as other input unless they have a price of their own. */
export const priceSchema = z.strictObject({
  input: perMillionSchema,
  output: perMillionSchema,
  cachedInput: perMillionSchema.optional(),
  cacheWrite: perMillionSchema.optional(),
});
export type Price = z.infer<typeof priceSchema>;

/** A spending limit. It applies separately to each profile, or each key, whose name matches. */
export const spendingBudgetSchema = z
  .strictObject({
    profile: nameSchema.optional(),
    key: nameSchema.optional(),
    per: z.enum(['day', 'month']),
    tokens: z.int().min(0).optional(),
    cost: z.number().min(0).optional(),
  })
  .refine(({ profile, key }) => (profile === undefined) !== (key === undefined), 'needs either profile or key')
  .refine(({ tokens, cost }) => tokens !== undefined || cost !== undefined, 'needs tokens or cost');
export type SpendingBudget = z.infer<typeof spendingBudgetSchema>;
