import { z } from 'zod';
import { nameSchema } from '../../base/index.ts';

export const actionSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('shell'), command: z.string() }),
  z.strictObject({
    kind: z.literal('file'),
    operation: z.enum(['read', 'list', 'write', 'delete']),
    path: z.string(),
    content: z
      .string()
      .optional()
      .describe("The text to write. It is rated as code in the language of the path's extension"),
  }),
  z.strictObject({
    kind: z.literal('tool'),
    name: nameSchema,
    arguments: z.unknown().optional(),
    risk: z
      .number()
      .min(0)
      .max(10)
      .optional()
      .describe("The risk that the tool's author declared. The score is never lower"),
  }),
  z.strictObject({ kind: z.literal('code'), code: z.string(), language: z.string().optional() }),
]);

export type Action = z.infer<typeof actionSchema>;
