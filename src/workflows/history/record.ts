import * as z from 'zod';
import { roleSchema } from '../../base/index.ts';
import { assessmentSchema, decisionSchema } from '../../guard/index.ts';

export const verdictSchema = z.object({
  confidence: z.number().min(1).max(10),
  conflict: z.number().min(1).max(10),
  reason: z.string().default(''),
});

export const runStatusSchema = z.enum([
  'running',
  'done',
  'planned',
  'waiting',
  'resumed',
  'refused',
  'failed',
  'cancelled',
  'interrupted',
]);
export type RunStatus = z.infer<typeof runStatusSchema>;

export const runSummarySchema = z.object({
  id: z.string(),
  kind: z.string(),
  mode: z.string().nullable(),
  status: runStatusSchema.describe(
    'A run is "interrupted" if its process has exited, and "refused" once every approval that it waits for is denied',
  ),
  prompt: z.string().describe('The prompt in Unicode NFC, trimmed, with its whitespace collapsed'),
  escalated: z.boolean(),
  sessionId: z.string().nullable(),
  startedAt: z.string(),
});
export type RunSummary = z.infer<typeof runSummarySchema>;

export const runRecordSchema = runSummarySchema.extend({
  originalPrompt: z.string(),
  outputs: z.object({ coder: z.string().optional(), reviewer: z.string().optional(), final: z.string().optional() }),
  escalationReason: z.string().nullable(),
  verdict: verdictSchema.nullable(),
  models: z.record(z.string(), z.string()).describe('The name of the model that was used for each role'),
  packets: z.array(z.string()),
  risk: assessmentSchema.nullable().describe('The highest risk of anything that the run did or wrote'),
  decisions: z.array(decisionSchema),
  error: z.object({ code: z.string(), message: z.string() }).nullable(),
  resumes: z.string().nullable().describe('The id of the run that this one resumes'),
  caller: z.object({
    actor: z.string(),
    role: roleSchema,
    surface: z.string(),
    requestId: z.string(),
    metadata: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
  }),
  finishedAt: z.string().nullable(),
  milliseconds: z.int().nullable(),
});
export type RunRecord = z.infer<typeof runRecordSchema>;

/** The state that a run needs to resume where it stopped. */
export interface Resumption {
  input: object;
  /** The results of the finished steps, by step name. */
  done: Record<string, unknown>;
}

/** Identifies the process that executes a run. */
export interface RunProcess {
  /** A hash of the machine's host name. */
  host: string;
  pid: number;
  /** The process's start time. It distinguishes processes with the same id, as in a container that was restarted. */
  startedAt: number;
}

export interface StoredRun {
  record: RunRecord;
  resumption?: Resumption | undefined;
  /** The process that executes the run. It is set only while the run is running. */
  process?: RunProcess | undefined;
}
