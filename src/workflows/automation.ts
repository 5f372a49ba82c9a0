import * as z from 'zod';
import { firstLine, type Trust, toDocketError } from '../base/index.ts';
import { assess, assessmentSchema } from '../guard/index.ts';
import { maskAll } from '../ledger/index.ts';
import { extractJson, unusableReplyError } from '../models/index.ts';
import { GROUND_RULES, promptSchema, scopeSchema } from './ask.ts';
import type { WorkflowRun } from './run.ts';
import { availableTools, callTool, prepareCall, toolNamed } from './tools/calling.ts';
import { offerOf } from './tools/tool.ts';
import { isFatal, statusAfter, workflow } from './workflow.ts';

const MAX_STEPS = 50;

const plannedSchema = z.object({
  description: z.string().default(''),
  tool: z.string(),
  input: z.record(z.string(), z.unknown()),
});
const planSchema = z.object({
  confidence: z.number().min(0).max(1),
  steps: z.array(plannedSchema).min(1).max(MAX_STEPS),
});

const stepSchema = plannedSchema.extend({
  decision: assessmentSchema,
  status: z.enum(['planned', 'done', 'failed', 'refused', 'waiting', 'skipped']),
  output: z.string().describe("The tool's output, or the reason why the step did not run"),
  approvalId: z.string().nullable(),
});
type Step = z.infer<typeof stepSchema>;

const resultSchema = z.object({
  status: stepSchema.shape.status.exclude(['skipped']),
  confidence: z.number(),
  steps: z.array(stepSchema),
  packetId: z.string(),
  trust: z.enum(['agent', 'external']),
});
export type Automation = z.infer<typeof resultSchema>;

interface Plan extends z.infer<typeof planSchema> {
  packetId: string;
  trust: Trust;
}

const INSTRUCTIONS = `Plan the task as the fewest steps that do it. Each step calls one of the tools below. Steps run in order, and none sees another's output.
Answer with JSON alone: {"confidence": 0 to 1, "steps": [{"description": "…", "tool": "NAME", "input": {…}}]}.
${GROUND_RULES}`;

export const automation = workflow({
  name: 'runner.automation',
  kind: 'automation',
  summary: 'Has the planner turn a task into steps, and rates each step. With `execute`, it also runs them.',
  acts: true,
  executedBy: 'execute',
  input: scopeSchema.extend({ prompt: promptSchema, execute: z.boolean().default(false) }),
  output: resultSchema,
  describe: ({ prompt, execute }) => ({ prompt, mode: execute ? 'execute' : 'plan', taskType: 'general' }),
  async perform(run, { prompt, execute, ...scope }): Promise<Automation> {
    const plan = await run.once('plan', async (): Promise<Plan> => {
      const tools = availableTools(run.services).map((tool) => JSON.stringify(offerOf(tool)));
      const { packet, reply } = await run.callModel('planner', {
        ...scope,
        summary: prompt,
        instructions: [INSTRUCTIONS, ...tools].join('\n'),
      });
      // The plan is redacted at once, so that the displayed, stored and executed plans are identical.
      const maskedPlan = maskAll(extractJson(reply, planSchema, 'plan'), await run.redactor());
      assertValidSteps(run, maskedPlan.steps);
      await run.noteConfidence(maskedPlan.confidence);
      return { ...maskedPlan, packetId: packet.id, trust: packet.trust };
    });
    const steps: Step[] = [];
    for (const planned of plan.steps) steps.push(await rateStep(run, planned, plan.trust));
    if (execute) {
      for (const [at, step] of steps.entries()) run.live.onProgress?.(describeStep(step, at));
      await executeSteps(run, steps, plan);
    }
    const status: Automation['status'] =
      steps.map((step) => step.status).find((one) => one !== 'done' && one !== 'skipped') ?? 'done';
    run.record.status = status;
    run.record.outputs.final = steps
      .map((step, at) => `${describeStep(step, at)}: ${step.status}\n${step.output}`.trimEnd())
      .join('\n');
    const trust = execute || plan.trust === 'external' ? 'external' : 'agent';
    return { status, confidence: plan.confidence, steps, packetId: plan.packetId, trust };
  },
});

const describeStep = ({ tool, input, decision }: Step, at: number): string =>
  `${at + 1}. [${decision.level}] ${tool} ${firstLine(JSON.stringify(input), 200)}`;

function assertValidSteps({ services }: WorkflowRun, steps: Plan['steps']): void {
  for (const [at, { tool, input }] of steps.entries()) {
    const guardedTool = availableTools(services).find(({ name }) => name === tool);
    const [problem] = guardedTool?.input.safeParse(input).error?.issues ?? [];
    if (!guardedTool)
      throw unusableReplyError('plan', `step ${at + 1} calls "${firstLine(tool, 64)}", which is no tool`);
    if (problem)
      throw unusableReplyError(
        'plan',
        `the input of step ${at + 1} does not fit ${tool} (${[...problem.path, problem.message].join(': ')})`,
      );
  }
}

/** Rates a step against the project's current state. The guard decides again just before the step runs. */
async function rateStep(run: WorkflowRun, planned: Plan['steps'][number], trust: Trust): Promise<Step> {
  const { tool, input } = planned;
  const decision = await prepareCall(run, toolNamed(tool, availableTools(run.services)), input).then(
    async ({ action }) => assess(run.services, { action, tool, trust, files: await run.files() }),
    (error) => ({
      score: 10,
      level: 'block' as const,
      tags: [],
      reasons: [`It cannot be done: ${toDocketError(error).message}`],
    }),
  );
  run.noteRisk(decision);
  return { ...planned, decision, status: 'planned', output: '', approvalId: null };
}

async function executeSteps(run: WorkflowRun, steps: readonly Step[], { trust, confidence }: Plan): Promise<void> {
  for (const step of steps) step.status = 'skipped';
  for (const [at, step] of steps.entries()) {
    try {
      const guardedTool = toolNamed(step.tool, availableTools(run.services));
      const { ok, output } = await run.once(`step ${at}`, () =>
        callTool(run, guardedTool, step.input, { trust, confidence }),
      );
      Object.assign(step, { status: ok ? 'done' : 'failed', output });
    } catch (thrown) {
      const error = toDocketError(thrown);
      if (isFatal(error)) throw error;
      const output = [error.message, error.hint].filter(Boolean).join('\n');
      Object.assign(step, { status: statusAfter(error), output, approvalId: error.details?.approvalId ?? null });
    }
    if (step.status !== 'done') return;
  }
}
