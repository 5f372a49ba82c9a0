import { resolve } from 'node:path';
import * as z from 'zod';
import {
  type Caller,
  DocketError,
  type ErrorCode,
  isoTime,
  type Live,
  type Operation,
  shortId,
  toDocketError,
} from '../base/index.ts';
import type { FileScope } from '../code/index.ts';
import { assertSummaryMayFit } from '../context/index.ts';
import { recordPattern, watchForRetry } from '../guard/index.ts';
import { maskAll } from '../ledger/index.ts';
import type { Resumption, RunStatus } from './history/record.ts';
import { claimRun, normalisePrompt, storeRun } from './history/run-store.ts';
import { WorkflowRun } from './run.ts';
import type { WorkflowServices } from './services.ts';

interface CommonInput extends FileScope {
  sessionId?: string | undefined;
  project?: string | undefined;
}

/** An operation that records each of its executions on the ledger as a run. */
export interface Workflow<Input extends z.ZodType<CommonInput>, Output extends z.ZodObject> {
  name: string;
  kind: string;
  summary: string;
  streams?: true;
  /** True if the workflow can write files or run commands. */
  acts?: true;
  /** The input flag that makes a run carry out its changes instead of only previewing them. */
  executedBy?: 'execute' | 'write';
  input: Input;
  output: Output;
  /** `taskType` is set if the prompt becomes the summary of a task, whose budget it must then fit. */
  describe(input: z.output<Input>): { prompt: string; mode?: string; taskType?: string };
  /** Does the work. To end with a status other than `done` without throwing, set `run.record.status`. */
  perform(run: WorkflowRun, input: z.output<Input>): Promise<z.output<Output>>;
}

const STATUS_BY_ERROR: Partial<Record<ErrorCode, RunStatus>> = {
  approval_required: 'waiting',
  blocked: 'refused',
  forbidden: 'refused',
  remote_not_allowed: 'refused',
  cancelled: 'cancelled',
};

export const statusAfter = ({ code }: DocketError): RunStatus => STATUS_BY_ERROR[code] ?? 'failed';

/** Checks whether an error must end the whole run. Any other error affects only the current step or target. */
export const isFatal = ({ code }: DocketError): boolean =>
  ['storage_error', 'internal_error', 'cancelled'].includes(code);

export type WithRunId<Result> = Result & { runId: string };

/** Turns a workflow's declaration into an operation. */
export function workflow<Input extends z.ZodType<CommonInput>, Output extends z.ZodObject>(
  declaration: Workflow<Input, Output>,
) {
  const { name, summary, streams, acts, input } = declaration;
  const output = declaration.output.extend({ runId: z.string() }) as unknown as z.ZodType<WithRunId<z.output<Output>>>;
  const operation: Operation<WorkflowServices, Input, typeof output> = {
    name,
    summary,
    streams,
    acts,
    input,
    output,
    role: 'agent',
    reveals: true,
    handle: (services, caller, checked, live) => runWorkflow(services, caller, declaration, checked, live),
  };
  return { ...operation, declaration };
}

/** Executes a workflow. The run is recorded before it starts, and again when it ends, whether it succeeds or fails. */
export async function runWorkflow<Input extends z.ZodType<CommonInput>, Output extends z.ZodObject>(
  services: WorkflowServices,
  caller: Caller,
  { kind, describe, perform }: Workflow<Input, Output>,
  given: z.output<Input>,
  live: Live,
  resumed?: { id: string; packets: string[]; approvals: string[] } & Pick<Resumption, 'done'>,
): Promise<WithRunId<z.output<Output>>> {
  const { ledger } = services;
  // The project path is made absolute, so that the run can be resumed from another folder.
  const input = given.project === undefined ? given : { ...given, project: resolve(given.project) };
  const { project, roots, include, exclude } = input;
  const run = new WorkflowRun(services, caller, {
    kind,
    project,
    roots,
    include,
    exclude,
    live,
    done: resumed?.done,
    earlierApprovals: resumed?.approvals,
  });
  const { record } = run;
  const { prompt, mode = null, taskType } = describe(input);
  if (taskType) assertSummaryMayFit({ ...input, taskType, summary: prompt }, services.config);
  const redact = await run.redactor();
  const originalPrompt = redact(prompt).text;
  Object.assign(record, {
    mode,
    originalPrompt,
    prompt: normalisePrompt(originalPrompt),
    resumes: resumed?.id ?? null,
    packets: resumed?.packets ?? [],
  });
  const trigger = { action: record.prompt, runId: record.id };
  await ledger.write(caller, async (journal) => {
    if (resumed) await claimRun(journal, resumed.id);
    await storeRun(journal, maskAll({ record }, redact));
    if (kind !== 'tools') await watchForRetry(journal, trigger);
  });

  const finish = (failure?: DocketError) =>
    ledger.write(run.requester, async (journal) => {
      if (failure) record.error = { code: failure.code, message: failure.message };
      if (failure || record.status === 'running') record.status = failure ? statusAfter(failure) : 'done';
      record.finishedAt = isoTime(journal.now);
      record.milliseconds = journal.now - Date.parse(record.startedAt);
      const isResumable = record.status === 'waiting' || record.status === 'planned';
      await storeRun(
        journal,
        maskAll({ record, resumption: isResumable ? { input, done: run.done } : undefined }, redact),
      );
      // The guard has already recorded its own refusals, so only other refusals are recorded here.
      const isGuardRefusal = failure?.details?.decisionId ?? failure?.details?.approvalId;
      if (failure && record.status === 'refused' && !isGuardRefusal)
        await recordPattern(journal, 'refusal', trigger, { code: failure.code, why: 'policy' });
    });
  const result = await perform(run, input).catch(async (thrown) => {
    const failure = toDocketError(thrown);
    // If recording the failure also fails, the original error is the one to report.
    await finish(failure).catch(() => {});
    const { code, message, hint, details, cause } = failure;
    const resuming =
      code === 'approval_required' ? `${hint}\nThen go on with: docket resume ${shortId(record.id)}` : hint;
    throw new DocketError(code, redact(message).text, {
      hint: resuming,
      details: { ...details, runId: record.id },
      cause,
    });
  });
  await finish();
  return { ...result, runId: record.id };
}
