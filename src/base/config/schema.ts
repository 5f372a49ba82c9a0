import * as z from 'zod';
import { timeZoneSchema } from '../calendar.ts';
import { nameSchema } from '../ids.ts';
import { MODEL_API_NAMES } from '../model-apis/table.ts';
import { problemWithRule } from '../path-rule-spelling.ts';
import { PERSONAL_KINDS } from '../personal-kinds.ts';
import { LEVELS } from './levels.ts';
import type { ModelObjectConfig, ModelObjectInput } from './model-objects.ts';
import { priceSchema, spendingBudgetSchema } from './spending.ts';

export const privacySchema = z.enum(['local_only', 'remote_allowed']);
export type Privacy = z.infer<typeof privacySchema>;

/** A list of paths or globs. A single one needs no brackets. */
export const globsSchema = z.preprocess(
  (value: string | readonly string[]) => (typeof value === 'string' ? [value] : value),
  z.array(z.string().min(1, 'must not be empty').max(4096, { abort: true })).max(10_000),
);

/** Globs that keep files out. One that cannot be read is refused, since it would let its files through. */
export const pathRulesSchema = globsSchema.superRefine((rules, context) => {
  for (const [index, rule] of rules.entries()) {
    const message = problemWithRule(rule);
    // A single rule may have been written without brackets, and then only its key has a line.
    if (message) context.addIssue({ code: 'custom', path: rules.length > 1 ? [index] : [], message });
  }
});

export const maxTokensSchema = z.int().min(1).max(10_000_000);
export const maxItemsSchema = z.int().min(0);
export const tokenMarginSchema = z.number().min(0).max(4);

const budgetSchema = z.strictObject({ maxTokens: maxTokensSchema.optional(), maxItems: maxItemsSchema.optional() });

const maskingShape = {
  patterns: z
    .array(
      z.strictObject({
        kind: z.string().regex(/^[a-z][a-z0-9-]{0,39}$/, 'must be a short name of lower-case letters, digits and -'),
        pattern: z.string().min(1),
      }),
    )
    .default([]),
  values: z.array(z.string().min(4, 'must have at least 4 characters')).default([]),
  personal: z.array(z.enum(PERSONAL_KINDS)).default([]),
};

const pathRulesShape = {
  exclude: pathRulesSchema.default([]),
  forbidden: pathRulesSchema.default([]),
  localOnly: pathRulesSchema.default([]),
};

export const baseUrlSchema = z
  .url({ protocol: /^https?$/, error: 'must be a URL that starts with http:// or https://', abort: true })
  .refine(
    (url) => !new URL(url).username && !new URL(url).password,
    'must not hold a user or a password: use apiKeyEnv',
  );

const proxySchema = z
  .url({ protocol: /^https?$/, error: 'must be a URL that starts with http:// or https://', abort: true })
  .refine((url) => /^\/?$/.test(new URL(url).pathname + new URL(url).search + new URL(url).hash), {
    error: 'must end after the host and the port; percent-encode any /, ? or # in the password',
  })
  .refine((url) => isDecodable(new URL(url).username) && isDecodable(new URL(url).password), {
    error: 'must have each % in the user and the password written as %25',
  });

function isDecodable(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}

export const modelSchema = z.strictObject({
  api: z.enum(MODEL_API_NAMES),
  baseUrl: baseUrlSchema,
  model: nameSchema,
  apiKeyEnv: z
    .string()
    .regex(/^[A-Za-z_]\w{0,99}$/, 'must be the name of a variable, not the key')
    .optional(),
  contextWindow: z.int().positive().optional(),
  maxOutputTokens: z.int().positive().optional(),
  timeoutSeconds: z.number().positive().max(86_400).optional(),
  retries: z.int().min(0).max(10).optional(),
  tools: z.boolean().optional(),
  remote: z.boolean().optional(),
  tokenizer: z.string().min(1).optional(),
  tokenMargin: tokenMarginSchema.optional(),
});
export type ModelConfig = z.infer<typeof modelSchema>;

const localModelSchema = z
  .string()
  .regex(
    /^(\.{0,2}[/\\]|[A-Za-z]:[/\\]|\w[\w.-]*\/\w[\w.-]*$)/,
    'must be owner/name, or a path that starts with / or ./',
  );

const embeddingsEndpointSchema = modelSchema.pick({
  baseUrl: true,
  model: true,
  apiKeyEnv: true,
  remote: true,
  timeoutSeconds: true,
  retries: true,
});
export type EmbeddingsEndpoint = z.infer<typeof embeddingsEndpointSchema>;

const retrievalSchema = z
  .strictObject({
    semantic: z.boolean().default(false),
    embedder: localModelSchema.optional(),
    endpoint: embeddingsEndpointSchema.optional(),
    prefixes: z.strictObject({ query: z.string(), passage: z.string() }).optional(),
    minSimilarity: z.number().min(0).max(1).optional(),
    reranker: z.union([localModelSchema, z.literal(false)], 'must be owner/name, a path or false').optional(),
    threads: z.int().min(1).max(256).optional(),
    hub: baseUrlSchema.optional(),
    downloads: z.string().min(1).optional(),
  })
  .refine(({ embedder, endpoint }) => !(embedder && endpoint), 'takes either embedder or endpoint');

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
  /** From a pattern of profiles' names to the profile that they inherit from. */
  inherit: z.record(nameSchema, nameSchema).default({}),
  workingHours: z.number().positive().max(1_000_000).default(24),
  halfLifeDays: z.number().positive().default(30),
  retireBelow: z.number().gt(0).lt(1).optional(),
  trustedTools: z.array(nameSchema).default([]),
  agentCommitsPerMinute: z.int().positive().default(600),
});

export const levelSchema = z.enum(LEVELS);
export type Level = z.infer<typeof levelSchema>;

export const operationTypeSchema = z.enum([
  'shell',
  'file',
  'file.read',
  'file.list',
  'file.write',
  'file.delete',
  'tool',
  'code',
  'remote',
]);

const rulesSchema = z
  .array(
    z
      .strictObject({
        op: operationTypeSchema.optional(),
        tool: nameSchema.optional(),
        tag: nameSchema.optional(),
        level: levelSchema,
      })
      .refine(({ op, tool, tag }) => op || tool || tag, 'needs op, tool or tag'),
  )
  .default([]);

const guardSchema = z.strictObject({
  enforce: z.boolean().default(true),
  rules: rulesSchema,
  allowCommands: z.array(z.string().trim().min(1, 'must not be empty')).default([]),
  approvalMinutes: z.number().positive().max(525_600).default(60),
  toolSeconds: z.number().positive().max(86_400).default(120),
  passEnv: z.array(nameSchema).default([]),
});

const headersSchema = z
  .strictObject({ template: z.string().trim().min(1, 'must not be empty').max(10_000) })
  .optional();

const serverSchema = z.strictObject({
  hosts: z.array(nameSchema).default([]),
  projects: z.record(nameSchema, z.strictObject({ path: z.string().min(1), profiles: globsSchema })).default({}),
  tools: z.boolean().default(false),
  erase: z.enum(['owner', 'operator']).default('owner'),
  maxBodyBytes: z
    .int()
    .positive()
    .max(256 * 1024 * 1024)
    .default(32 * 1024 * 1024),
  requestsPerMinute: z.int().positive().default(12_000),
  maxWaiting: z.int().positive().optional(),
  maxWaitSeconds: z.number().positive().optional(),
});

const gatewaySchema = z
  .strictObject({
    maxTokens: maxTokensSchema.optional(),
    binary: z.enum(['pass', 'refuse']).default('pass'),
    stopBlocked: z.boolean().default(false),
    strict: z.boolean().default(false),
    restoreTools: z.array(nameSchema).optional(),
    restorePersonal: z.boolean().default(false),
    memory: z.boolean().default(false),
    memoryTokens: maxTokensSchema.default(3000),
    compact: z.boolean().default(false),
    metadataOnly: z.boolean().default(false),
    observe: z.boolean().default(false),
  })
  .refine(
    ({ memory, observe, metadataOnly }) => !memory || !(observe || metadataOnly),
    'memory adds text to requests and keeps it, so it cannot go with observe or metadataOnly',
  )
  .refine(
    ({ compact, maxTokens, observe, metadataOnly }) =>
      !compact || (maxTokens !== undefined && !observe && !metadataOnly),
    'compact needs maxTokens, and cannot go with observe or metadataOnly',
  );

const daysSchema = z.number().positive().optional();

const webhookSchema = z
  .strictObject({
    url: z.url({ protocol: /^https?$/ }),
    secret: z
      .string()
      .regex(/^(whsec_)?[A-Za-z0-9+/]{16,}={0,2}$/, 'must be whsec_ and then base64')
      .optional(),
    secretEnv: nameSchema.optional(),
    checkpointHours: z.number().positive().default(24),
  })
  .refine(({ secret, secretEnv }) => Boolean(secret) !== Boolean(secretEnv), 'needs either secret or secretEnv');

const tracingSchema = z.strictObject({
  endpoint: z
    .url({ protocol: /^https?$/, error: 'must be a URL that starts with http:// or https://', abort: true })
    .refine(
      (url) => !new URL(url).username && !new URL(url).password,
      'must not hold a user or a password: use headersEnv',
    ),
  /** From a header's name to the variable that holds its value. */
  headersEnv: z
    .record(
      z.string().regex(/^[\w-]+$/, "must be a header's name"),
      z.string().regex(/^[A-Za-z_]\w{0,99}$/, 'must be the name of a variable, not its value'),
    )
    .default({}),
  serviceName: nameSchema.default('docket'),
  sampleRatio: z.number().min(0).max(1).default(1),
});

/** config.yaml in the user's config folder. */
export const configSchema = z.strictObject({
  version: z.literal(1).default(1),
  privacy: privacySchema.default('local_only'),
  timeZone: timeZoneSchema.optional(),
  taskTypes: z
    .record(nameSchema, budgetSchema.extend({ enforcement: z.enum(['enforce', 'observe']).optional() }))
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

/** Also checks that each role names a model, either in config or among the model objects that were passed in. */
export const configSchemaBeside = (modelObjects: readonly string[]) =>
  configSchema.superRefine(({ roles, models, memory }, context) => {
    if (memory.autoLearn && !roles.summarizer)
      context.addIssue({ code: 'custom', path: ['memory', 'autoLearn'], message: 'needs a model in roles.summarizer' });
    for (const [role, model] of Object.entries(roles)) {
      if (Object.hasOwn(models, model) || modelObjects.includes(model)) continue;
      context.addIssue({ code: 'custom', path: ['roles', role], message: `there is no model named "${model}"` });
    }
  });

export interface Config extends Omit<z.output<typeof configSchema>, 'models'> {
  models: Record<string, ModelConfig | ModelObjectConfig>;
}

/** The keys of config.yaml. In `models`, a model object of the AI SDK can stand in place of a server. */
export type ConfigInput = Omit<z.input<typeof configSchema>, 'models'> & {
  models?: Record<string, z.input<typeof modelSchema> | ModelObjectInput> | undefined;
};

/** docket.yaml in a repository. Anyone may have written it, so it has no key that could loosen policy. */
export const projectConfigSchema = z.strictObject({
  version: z.literal(1).default(1),
  privacy: z.literal('local_only', 'a repository cannot allow remote use').optional(),
  taskTypes: z.record(nameSchema, budgetSchema).default({}),
  roots: globsSchema.default([]),
  include: globsSchema.default([]),
  ...pathRulesShape,
  redaction: z.strictObject(maskingShape).prefault({}),
  guard: z.strictObject({ rules: rulesSchema }).prefault({}),
  headers: headersSchema,
});
export type ProjectConfig = z.output<typeof projectConfigSchema>;
