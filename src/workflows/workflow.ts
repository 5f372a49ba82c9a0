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
import { recordPattern, watchForRetry } from '../guard/index.ts';
import { maskAll } from '../ledger/index.ts';
import { claimRun, normalisePrompt, type Resumption, type RunStatus, storeRun } from './history/record.ts';
import { Run } from './run.ts';
import type { WorkflowServices } from './services.ts';

interface Common extends FileScope {
  sessionId?: string | undefined;
  project?: string | undefined;
}

/** An operation whose every use is on the ledger as a run. */
export interface Workflow<Input extends z.ZodType<Common>, Output extends z.ZodObject> {
  name: string;
  kind: string;
  summary: string;
  streams?: true;
  /** It can write files or run commands. */
  acts?: true;
  /** The flag that turns a run that only shows into one that does. */
  executedBy?: 'execute' | 'write';
  input: Input;
  output: Output;
  describe(input: z.output<Input>): { prompt: string; mode?: string };
  /** One that ends otherwise than `done` without failing says so in `run.record.status`. */
  perform(run: Run, input: z.output<Input>): Promise<z.output<Output>>;
}

const STATUS_BY_ERROR: Partial<Record<ErrorCode, RunStatus>> = {
  approval_required: 'waiting',
  blocked: 'refused',
  forbidden: 'refused',
  remote_not_allowed: 'refused',
  cancelled: 'cancelled',
};

export const statusAfter = ({ code }: DocketError): RunStatus => STATUS_BY_ERROR[code] ?? 'failed';

/** Errors that end a whole run. Any other concerns only the step or the target in hand. */
export const isFatal = ({ code }: DocketError): boolean =>
  ['storage_error', 'internal_error', 'cancelled'].includes(code);

export type WithRunId<Result> = Result & { runId: string };

export function workflow<Input extends z.ZodType<Common>, Output extends z.ZodObject>(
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
    handle: (services, caller, checked, live) => conduct(services, caller, declaration, checked, live),
  };
  return { ...operation, declaration };
}

/** The run is recorded before it starts, and again however it ends. */
export async function conduct<Input extends z.ZodType<Common>, Output extends z.ZodObject>(
  services: WorkflowServices,
  caller: Caller,
  { kind, describe, perform }: Workflow<Input, Output>,
  given: z.output<Input>,
  live: Live,
  resumed?: { id: string; packets: string[]; approvals: string[] } & Pick<Resumption, 'done'>,
): Promise<WithRunId<z.output<Output>>> {
  const { ledger } = services;
  // Absolute, so that it can be resumed from another folder.
  const input = given.project === undefined ? given : { ...given, project: resolve(given.project) };
  const { project, roots, include, exclude } = input;
  const run = new Run(services, caller, {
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
  const redact = await run.redactor();
  const { prompt, mode = null } = describe(input);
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
    ledger.write(run.asker, async (journal) => {
      if (failure) record.error = { code: failure.code, message: failure.message };
      if (failure || record.status === 'running') record.status = failure ? statusAfter(failure) : 'done';
      record.finishedAt = isoTime(journal.now);
      record.milliseconds = journal.now - Date.parse(record.startedAt);
      const canGoOn = record.status === 'waiting' || record.status === 'planned';
      await storeRun(journal, maskAll({ record, resumption: canGoOn ? { input, done: run.done } : undefined }, redact));
      // The guard has recorded its own refusals.
      const isGuards = failure?.details?.decisionId ?? failure?.details?.approvalId;
      if (failure && record.status === 'refused' && !isGuards)
        await recordPattern(journal, 'refusal', trigger, { code: failure.code, why: 'policy' });
    });
  const result = await perform(run, input).catch(async (thrown) => {
    const failure = toDocketError(thrown);
    // If the store has failed, that first error is the one that says why.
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
