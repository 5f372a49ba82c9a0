// These schemas describe `models` and `retrieval` in config.yaml.
import * as z from 'zod';
import { nameSchema } from '../ids.ts';
import { MODEL_API_NAMES } from '../model-apis/table.ts';

export const httpUrlSchema = z.url({
  protocol: /^https?$/,
  error: 'must be a URL that starts with http:// or https://',
  abort: true,
});

export const baseUrlSchema = httpUrlSchema.refine(
  (url) => !new URL(url).username && !new URL(url).password,
  'must not hold a user or a password: use apiKeyEnv',
);

export const tokenMarginSchema = z.number().min(0).max(4);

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

export const retrievalSchema = z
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
