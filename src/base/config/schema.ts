import * as z from 'zod';
import { timeZoneSchema } from '../calendar.ts';
import { nameSchema } from '../ids.ts';
import type { ModelObjectConfig, ModelObjectInput } from './model-objects.ts';
import { type ModelConfig, modelSchema, retrievalSchema } from './model-schemas.ts';
import { gatewaySchema, proxySchema, serverSchema, tracingSchema, webhookSchema } from './network-schemas.ts';
import {
  guardRulesSchema,
  headersSchema,
  maskingShape,
  maxTokensSchema,
  pathRulesShape,
  privacySchema,
  taskBudgetSchema,
} from './policy-schemas.ts';
import { priceSchema, spendingBudgetSchema } from './spending.ts';

const blockNameSchema = z.string().regex(/^[a-z][a-z0-9_]{0,39}$/, 'must be lower-case letters, digits and _');

const memorySchema = z.strictObject({
  review: z.enum(['required', 'by_source', 'unattended']).default('required'),
  autoLearn: z.boolean().default(false),
  idleMinutes: z.number().positive().max(525_600).default(30),
  pinnedTokens: z.int().min(0).default(500),
  blocks: z
    .record(
      blockNameSchema,
      z.strictObject({ maxTokens: maxTokensSchema.optional(), agentEditable: z.boolean().optional() }),
    )
    .default({}),
  /** Maps a pattern of profile names to the profile that the matching profiles inherit from. */
  inherit: z.record(nameSchema, nameSchema).default({}),
  workingHours: z.number().positive().max(1_000_000).default(24),
  halfLifeDays: z.number().positive().default(30),
  retireBelow: z.number().gt(0).lt(1).optional(),
  trustedTools: z.array(nameSchema).default([]),
  agentCommitsPerMinute: z.int().positive().default(600),
});

const guardSchema = z.strictObject({
  enforce: z.boolean().default(true),
  rules: guardRulesSchema,
  allowCommands: z.array(z.string().trim().min(1, 'must not be empty')).default([]),
  approvalMinutes: z.number().positive().max(525_600).default(60),
  toolSeconds: z.number().positive().max(86_400).default(120),
  passEnv: z.array(nameSchema).default([]),
});

const daysSchema = z.number().positive().optional();

/** The schema of config.yaml in the user's config folder. */
export const configSchema = z.strictObject({
  version: z.literal(1).default(1),
  privacy: privacySchema.default('local_only'),
  timeZone: timeZoneSchema.optional(),
  taskTypes: z
    .record(nameSchema, taskBudgetSchema.extend({ enforcement: z.enum(['enforce', 'observe']).optional() }))
    .default({}),
  ...pathRulesShape,
  maxFileBytes: z
    .int()
    .positive()
    .max(16 * 1024 * 1024)
    .default(1024 * 1024),
  redaction: z
    .strictObject({
      ...maskingShape,
      allow: z.array(z.string().regex(/^[0-9a-f]{12}$/, 'must be a fingerprint: 12 hex digits')).default([]),
    })
    .prefault({}),
  features: z.strictObject({ memory: z.boolean().default(true) }).prefault({}),
  memory: memorySchema.prefault({}),
  identifyProjectsBy: z.enum(['repository', 'path']).optional(),
  sessions: z
    .strictObject({
      exportOnClose: z.boolean().default(false),
      compact: z.boolean().default(true),
      summarize: z.boolean().default(true),
    })
    .prefault({}),
  retention: z.strictObject({ sessionDays: daysSchema, packetDays: daysSchema, itemDays: daysSchema }).prefault({}),
  webhook: webhookSchema.optional(),
  guard: guardSchema.prefault({}),
  headers: headersSchema,
  server: serverSchema.prefault({}),
  gateway: gatewaySchema.prefault({}),
  mcp: z.strictObject({ elicit: z.boolean().default(false) }).prefault({}),
  durability: z.enum(['full', 'normal']).optional(),
  proxy: proxySchema.optional(),
  models: z.record(nameSchema, modelSchema).default({}),
  roles: z.record(nameSchema, nameSchema).default({}),
  tracing: tracingSchema.optional(),
  prices: z.record(nameSchema, priceSchema).optional(),
  budgets: z.array(spendingBudgetSchema).optional(),
  retrieval: retrievalSchema.prefault({}),
});

/**
 * Extends `configSchema` with checks across keys, such as that each role names a configured model or a model object.
 */
export const crossCheckedConfigSchema = (modelObjects: readonly string[]) =>
  configSchema.superRefine(({ roles, models, memory }, context) => {
    if (memory.autoLearn && !roles.summarizer)
      context.addIssue({ code: 'custom', path: ['memory', 'autoLearn'], message: 'needs a model in roles.summarizer' });
    for (const [role, model] of Object.entries(roles)) {
      if (Object.hasOwn(models, model) || modelObjects.includes(model)) continue;
      context.addIssue({ code: 'custom', path: ['roles', role], message: `there is no model named "${model}"` });
    }
  });

/** The validated config, with its defaults filled in. */
export interface Config extends Omit<z.output<typeof configSchema>, 'models'> {
  models: Record<string, ModelConfig | ModelObjectConfig>;
}

/**
 * The config that a program can pass in. It has the keys of config.yaml, and `models` may also hold AI SDK model
 * objects.
 */
export type ConfigInput = Omit<z.input<typeof configSchema>, 'models'> & {
  models?: Record<string, z.input<typeof modelSchema> | ModelObjectInput> | undefined;
};

/** Converts the config to plain data that can be hashed, by replacing each model object with its provider's name. */
export function configAsData({ models, ...config }: Config): object {
  const entries = Object.entries(models).map(([name, model]) => [
    name,
    model.api ? model : { ...model, object: model.object.provider },
  ]);
  return { ...config, models: Object.fromEntries(entries) };
}
