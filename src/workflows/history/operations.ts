import * as z from 'zod';
import {
  DocketError,
  nameSchema,
  operationFactory,
  pageQueryShape,
  pageSchema,
  periodShape,
  shortId,
  validate,
} from '../../base/index.ts';
import { damageShape, markingDamage } from '../../ledger/index.ts';
import { findPlaceholders } from '../../redact/index.ts';
import { ask, study } from '../ask.ts';
import { automation } from '../automation.ts';
import { chat } from '../chat.ts';
import { code } from '../coding.ts';
import { fixDocstrings } from '../repository/docstrings.ts';
import { generateCode } from '../repository/edits.ts';
import { fixHeaders } from '../repository/headers.ts';
import { generateTests } from '../repository/tests.ts';
import type { WorkflowServices } from '../services.ts';
import { callDirectly } from '../tools/direct.ts';
import { runWorkflow, type Workflow } from '../workflow.ts';
import { runRecordSchema, runStatusSchema, runSummarySchema } from './record.ts';
import { describeRun, listRuns, readRun } from './run-store.ts';
import { sessionEventSchema } from './session-event.ts';
import { eventsForAgent, sessionEvents } from './session-events.ts';

const operation = operationFactory<WorkflowServices>();

const RESUMABLE = [
  ask,
  study,
  chat,
  code,
  automation,
  callDirectly,
  fixDocstrings,
  fixHeaders,
  generateTests,
  generateCode,
].map(({ declaration }) => declaration as unknown as Workflow<z.ZodType<object>, z.ZodObject>);

export const list = operation({
  name: 'history.list',
  summary: 'Lists runs, newest first.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({
    kind: nameSchema.optional(),
    status: runStatusSchema.optional(),
    escalated: z.boolean().optional(),
    sessionId: nameSchema.optional(),
    ...periodShape,
    ...pageQueryShape,
    ...damageShape,
  }),
  output: pageSchema(runSummarySchema),
  handle: ({ ledger }, { profile }, filter) =>
    ledger.read(profile, (view) => listRuns(markingDamage(view, filter), filter)),
});

export const get = operation({
  name: 'history.get',
  summary: 'Returns the record of a run.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({ id: nameSchema }),
  output: runRecordSchema,
  handle: ({ ledger }, { profile }, { id }) => ledger.read(profile, (view) => describeRun(view, id)),
});

export const events = operation({
  name: 'history.events',
  summary:
    "Lists a session's prompts, files, guard decisions, secrets, compactions and unfinished replies, oldest first. An agent gets only the unfinished replies, without their text.",
  role: 'agent',
  readOnly: true,
  input: z.strictObject({
    sessionId: nameSchema,
    cursor: pageQueryShape.cursor,
    limit: pageQueryShape.limit.describe('The number of messages that one page covers'),
    ...damageShape,
  }),
  output: pageSchema(sessionEventSchema),
  async handle({ ledger }, { profile, role }, input) {
    const page = await ledger.read(profile, (view) => sessionEvents(markingDamage(view, input), input));
    return role === 'agent' ? { ...page, items: eventsForAgent(page.items) } : page;
  },
});

export const resume = operation({
  name: 'runner.resume',
  summary:
    'Resumes a run that waited for an approval. With `execute`, it carries out a run that only showed a preview.',
  role: 'agent',
  acts: true,
  reveals: true,
  input: z.strictObject({ id: nameSchema, execute: z.boolean().default(false) }),
  output: z.object({
    kind: z.string(),
    result: z.record(z.string(), z.unknown()).describe('The result, in the same shape as for a new run of that kind'),
  }),
  async handle(services, caller, { id, execute }, live) {
    const { record, resumption } = await services.ledger.read(caller.profile, (view) => readRun(view, id));
    const {
      kind,
      status,
      sessionId,
      caller: { actor, role },
    } = record;
    const name = `Run ${shortId(record.id)}`;
    if (caller.role !== 'owner' && (caller.role !== role || caller.actor !== actor))
      throw new DocketError('forbidden', `${name} is another caller's`);
    const declaration = RESUMABLE.find((other) => other.kind === kind);
    if (!declaration || !resumption || status === 'resumed')
      throw new DocketError('conflict', `${name} has the status ${status}, so it cannot be resumed`);
    if (status === 'planned' && !execute)
      throw new DocketError('invalid_input', `${name} only showed what it would do`, {
        hint: 'Add --execute to carry it out.',
      });
    if (kind === 'tools' && findPlaceholders(JSON.stringify(resumption.input)).length > 0) {
      throw new DocketError('conflict', `${name} had a secret among its arguments, which was not stored`, {
        hint: 'Make the same call again. Its approval is still valid.',
      });
    }
    const input = validate(
      declaration.input,
      { ...resumption.input, ...(status === 'planned' && { [declaration.executedBy ?? 'execute']: true }) },
      { what: 'stored run' },
    );
    // The run resumes with the role of whoever started it, so that an owner who resumes an agent's run does not lend it
    // the owner's rights.
    const starter = { ...caller, actor, role, sessionId };
    return {
      kind,
      result: await runWorkflow(services, starter, declaration, input, live, {
        id: record.id,
        packets: record.packets,
        done: resumption.done,
        approvals: record.decisions.flatMap(({ approvalId }) => approvalId ?? []),
      }),
    };
  },
});
