import * as z from 'zod';
import { nameSchema } from '../ids.ts';
import {
  globsSchema,
  guardRulesSchema,
  headersSchema,
  maskingShape,
  pathRulesShape,
  taskBudgetSchema,
} from './policy-schemas.ts';

/** The schema of a repository's docket.yaml. Anyone may have written that file, so no key in it can loosen policy. */
export const projectConfigSchema = z.strictObject({
  version: z.literal(1).default(1),
  privacy: z.literal('local_only', 'a repository cannot allow remote use').optional(),
  taskTypes: z.record(nameSchema, taskBudgetSchema).default({}),
  roots: globsSchema.default([]),
  include: globsSchema.default([]),
  ...pathRulesShape,
  redaction: z.strictObject(maskingShape).prefault({}),
  guard: z.strictObject({ rules: guardRulesSchema }).prefault({}),
  headers: headersSchema,
});
export type ProjectConfig = z.output<typeof projectConfigSchema>;
