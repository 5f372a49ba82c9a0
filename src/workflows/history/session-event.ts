import * as z from 'zod';
import { levelSchema } from '../../base/index.ts';
import { packetSchema } from '../../context/index.ts';

const event = <Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.object({
    kind: z.literal(kind),
    at: z.string(),
    message: z.int().describe('The number of the message that the event belongs to or follows'),
    packetId: z.string().optional(),
    ...shape,
  });

export const sessionEventSchema = z.union([
  event('prompt', { text: z.string().describe('The start of what the user said') }),
  event('files', { tool: z.string(), read: z.array(z.string()), changed: z.array(z.string()) }),
  event('decision', {
    action: z.string(),
    level: levelSchema,
    outcome: z
      .enum(['allowed', 'waiting', 'refused', 'passed'])
      .describe('"passed" means that the gateway rated the call but did not enforce a decision'),
    reasons: z.array(z.string()),
    approvalId: z.string().optional(),
  }),
  event('secret', {
    secretKind: z.string(),
    fingerprint: z.string(),
    sent: z
      .enum(['masked', 'clear', 'unknown'])
      .describe('How the secret reached a model. It is "unknown" for a transcript, which does not record this'),
  }),
  event('withheld', { path: z.string().nullable(), wentOut: z.boolean().describe('True in observe mode') }),
  event('compaction', {
    folded: packetSchema.shape.receipt.shape.folded.describe('Absent if the agent itself compacted'),
  }),
  event('unfinished', {
    why: z.enum(['failed', 'cancelled', 'truncated']),
    problem: z.string().nullable(),
    text: z.string().describe('The partial text of a reply that was not stored as a message'),
  }),
  event('damaged', {
    what: z.enum(['message', 'packet', 'call', 'entry']).describe('With markDamaged: the record that fails its check'),
    entry: z.int().optional().describe('The number of its ledger entry'),
  }),
]);
export type SessionEvent = z.infer<typeof sessionEventSchema>;
