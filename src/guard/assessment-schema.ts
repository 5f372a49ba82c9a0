import * as z from 'zod';
import { levelSchema } from '../base/index.ts';

export const assessmentSchema = z.object({
  score: z.number(),
  level: levelSchema,
  tags: z.array(z.string()),
  reasons: z.array(z.string()),
});
export type Assessment = z.infer<typeof assessmentSchema>;
