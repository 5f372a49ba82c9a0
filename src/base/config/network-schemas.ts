// These schemas describe the parts of config.yaml that set up Docket's servers and its outgoing connections.
import * as z from 'zod';
import { nameSchema } from '../ids.ts';
import { httpUrlSchema } from './model-schemas.ts';
import { globsSchema, maxTokensSchema } from './policy-schemas.ts';

export const serverSchema = z.strictObject({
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

export const gatewaySchema = z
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

export const webhookSchema = z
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

export const tracingSchema = z.strictObject({
  endpoint: httpUrlSchema.refine(
    (url) => !new URL(url).username && !new URL(url).password,
    'must not hold a user or a password: use headersEnv',
  ),
  /** Maps a header's name to the environment variable that holds its value. */
  headersEnv: z
    .record(
      z.string().regex(/^[\w-]+$/, "must be a header's name"),
      z.string().regex(/^[A-Za-z_]\w{0,99}$/, 'must be the name of a variable, not its value'),
    )
    .default({}),
  serviceName: nameSchema.default('docket'),
  sampleRatio: z.number().min(0).max(1).default(1),
});

export const proxySchema = httpUrlSchema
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
