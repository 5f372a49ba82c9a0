import * as z from 'zod';
import { type Trust, toDocketError } from '../../base/index.ts';
import type { PreparedWrite } from '../changes.ts';
import { notPreviewedError, type WorkflowRun } from '../run.ts';
import { isFatal, statusAfter } from '../workflow.ts';

const statusSchema = z.enum(['found', 'proposed', 'written', 'failed', 'refused', 'waiting']);
type Status = z.infer<typeof statusSchema>;

export const targetSchema = z.object({
  path: z.string(),
  name: z.string().nullable(),
  line: z.int().nullable(),
  status: statusSchema,
  problem: z.string().nullable(),
  taskId: z.string().nullable(),
  packetId: z.string().nullable().describe('The packet from which the model wrote the change'),
  approvalId: z.string().nullable(),
});
export type ReportTarget = z.infer<typeof targetSchema>;

export const reportSchema = z.object({
  targets: z.array(targetSchema),
  diff: z.string().describe('The redacted changes, as a unified diff'),
});
export type Report = z.infer<typeof reportSchema>;

export const newTarget = (path: string, more: Partial<ReportTarget> = {}): ReportTarget => ({
  path,
  name: null,
  line: null,
  status: 'found',
  problem: null,
  taskId: null,
  packetId: null,
  approvalId: null,
  ...more,
});

/** Runs `work` for some targets. A non-fatal error is recorded on those targets, so that other targets can continue. */
export async function attempt<Result>(
  run: WorkflowRun,
  targets: readonly ReportTarget[],
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await work();
  } catch (thrown) {
    const error = toDocketError(thrown);
    if (isFatal(error)) throw error;
    const problem = (await run.redactor())(error.message).text;
    for (const target of targets)
      Object.assign(target, { status: statusAfter(error), problem, approvalId: error.details?.approvalId ?? null });
    return undefined;
  }
}

/**
 * Applies writes. The guard must allow all of them before the first is written. Without `write`, they are only
 * proposed.
 */
export async function applyWrites(
  run: WorkflowRun,
  targets: readonly ReportTarget[],
  writes: readonly PreparedWrite[],
  write: boolean,
  trust: Trust,
): Promise<void> {
  for (const { perform: _, ...request } of writes) {
    const digest = await run.digestOf(JSON.stringify(request));
    if (run.previewedWrites && !run.previewedWrites.includes(digest)) throw notPreviewedError();
    // An approval is valid for one use, so a resumed run must not ask the guard again.
    if (write) await run.once(`allowed ${digest}`, async () => (await run.authorize({ ...request, trust })).id);
    else run.recordPreview(digest);
  }
  for (const { perform } of write ? writes : []) perform();
  for (const target of targets) target.status = write ? 'written' : 'proposed';
}

const RUN_STATUSES = [
  ['waiting', 'waiting'],
  ['proposed', 'planned'],
  ['refused', 'refused'],
  ['failed', 'failed'],
] as const satisfies [Status, string][];

/** Sets the run's status and final output from its targets, and returns the report. */
export function finishReport(run: WorkflowRun, targets: ReportTarget[], diffs: readonly string[]): Report {
  const diff = diffs.join('');
  run.record.status =
    RUN_STATUSES.find(([status]) => targets.some((target) => target.status === status))?.[1] ?? 'done';
  run.record.outputs.final = diff;
  return { targets, diff };
}
