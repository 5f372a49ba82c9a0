import * as z from 'zod';

export const faultSchema = z.object({
  seq: z.int().describe('The first entry at fault, or the last entry if the fault belongs to no single one'),
  kind: z.enum(['changed', 'removed', 'reordered', 'truncated', 'diverged', 'missing']),
  message: z.string(),
  table: z.string().optional().describe('The table whose rows are not what Docket wrote'),
});
export type Fault = z.infer<typeof faultSchema>;

export const fault = (seq: number, kind: Fault['kind'], what: string): Fault => ({
  seq,
  kind,
  message: `Entry ${seq} ${what}`,
});
