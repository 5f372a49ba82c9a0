// These schemas describe the policy that config.yaml, a project's docket.yaml and a task have in common.
import * as z from 'zod';
import { nameSchema } from '../ids.ts';
import { problemWithRule } from '../path-rules.ts';
import { PERSONAL_KINDS } from '../personal-kinds.ts';
import { LEVELS } from './levels.ts';

export const privacySchema = z.enum(['local_only', 'remote_allowed']);
export type Privacy = z.infer<typeof privacySchema>;

/** A list of paths or globs. A single one needs no brackets. */
export const globsSchema = z.preprocess(
  (value: string | readonly string[]) => (typeof value === 'string' ? [value] : value),
  z.array(z.string().min(1, 'must not be empty').max(4096, { abort: true })).max(10_000),
);

/**
 * A list of globs that keep files out. A malformed glob is refused, because it would silently let its files through.
 */
export const pathRulesSchema = globsSchema.superRefine((rules, context) => {
  for (const [index, rule] of rules.entries()) {
    const message = problemWithRule(rule);
    // The issue points at the key when there is one rule, because a rule written without brackets has no line number of
    // its own.
    if (message) context.addIssue({ code: 'custom', path: rules.length > 1 ? [index] : [], message });
  }
});

export const maxTokensSchema = z.int().min(1).max(10_000_000);
export const maxItemsSchema = z.int().min(0);

export const taskBudgetSchema = z.strictObject({
  maxTokens: maxTokensSchema.optional(),
  maxItems: maxItemsSchema.optional(),
});

export const maskingShape = {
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

export const pathRulesShape = {
  exclude: pathRulesSchema.default([]),
  forbidden: pathRulesSchema.default([]),
  localOnly: pathRulesSchema.default([]),
};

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

export const guardRulesSchema = z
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

export const headersSchema = z
  .strictObject({ template: z.string().trim().min(1, 'must not be empty').max(10_000) })
  .optional();
