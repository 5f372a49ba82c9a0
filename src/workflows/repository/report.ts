import * as z from 'zod';
import { type Trust, toDocketError } from '../../base/index.ts';
import type { Write } from '../changes.ts';
import { notShown, type Run } from '../run.ts';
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
  packetId: z.string().nullable().describe('The packet that the change came of'),
  approvalId: z.string().nullable(),
});
export type Target = z.infer<typeof targetSchema>;

export const reportSchema = z.object({
  targets: z.array(targetSchema),
  diff: z.string().describe('In unified form, redacted'),
});
export type Report = z.infer<typeof reportSchema>;

export const newTarget = (path: string, more: Partial<Target> = {}): Target => ({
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

/** A failure is noted on the targets, and stops no other. */
export async function attempt<Result>(
  run: Run,
  targets: readonly Target[],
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

/** Writes all or none: the guard has agreed to each before the first is written. Without `write`, it only proposes. */
export async function apply(
  run: Run,
  targets: readonly Target[],
  writes: readonly Write[],
  write: boolean,
  trust: Trust,
): Promise<void> {
  for (const { perform: _, ...request } of writes) {
    const digest = await run.digestOf(JSON.stringify(request));
    if (run.shown && !run.shown.includes(digest)) throw notShown();
    // An approval is for one use, so a resumed run must not ask for it again.
    if (write) await run.once(`allowed ${digest}`, async () => (await run.authorize({ ...request, trust })).id);
    else run.noteShown(digest);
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

export function conclude(run: Run, targets: Target[], diffs: readonly string[]): Report {
  const diff = diffs.join('');
  run.record.status =
    RUN_STATUSES.find(([status]) => targets.some((target) => target.status === status))?.[1] ?? 'done';
  run.record.outputs.final = diff;
  return { targets, diff };
}
