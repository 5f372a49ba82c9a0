import { z } from 'zod';
import { nameSchema } from '../../base/index.ts';

export const actionSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('shell'), command: z.string() }),
  z.strictObject({
    kind: z.literal('file'),
    operation: z.enum(['read', 'list', 'write', 'delete']),
    path: z.string(),
    content: z.string().optional().describe("Rated as code, by the path's extension"),
  }),
  z.strictObject({
    kind: z.literal('tool'),
    name: nameSchema,
    arguments: z.unknown().optional(),
    risk: z.number().min(0).max(10).optional().describe("What the tool's author declared, which is a floor"),
  }),
  z.strictObject({ kind: z.literal('code'), code: z.string(), language: z.string().optional() }),
]);

export type Action = z.infer<typeof actionSchema>;
