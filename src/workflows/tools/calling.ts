import { once } from 'node:events';
import * as z from 'zod';
import { DocketError, genAiSpan, inSpan, messageOf, PACKET_ID, SECOND, validate } from '../../base/index.ts';
import { isOwnToolResult } from '../../context/index.ts';
import type { AuthorizationRequest } from '../../guard/index.ts';
import { maskAll } from '../../ledger/index.ts';
import { forgettingApi } from '../../lineage/index.ts';
import { memoryApi } from '../../memory/index.ts';
import { recallTurns, sessionsApi, turnRangeSchema } from '../../sessions/index.ts';
import { editForProposal } from '../learning/proposal.ts';
import type { WorkflowRun } from '../run.ts';
import type { WorkflowServices } from '../services.ts';
import { PROJECT_TOOLS } from './built-in.ts';
import { type GuardedTool, toGuardedTool } from './guarded-tool.ts';
import { memoryTools } from './memory-tools.ts';
import { CommandOutcome } from './process.ts';
import { defineTool } from './tool.ts';

export const toolResultSchema = z.object({
  ok: z.boolean(),
  output: z.string().describe('The redacted output'),
  truncated: z.boolean(),
  timedOut: z.boolean(),
  exitCode: z.int().nullable().describe('The exit code, if the tool ran a command'),
  trust: z
    .enum(['agent', 'external'])
    .describe('The trust of the output. It is "external" except for results of Docket\'s own memory tools'),
});
export type ToolResult = z.infer<typeof toolResultSchema>;

const MAX_OUTPUT_LENGTH = 64 * 1024;
const GRACE_PERIOD = SECOND;

export const guardedMemoryTools = ({ config, ledger, runAs }: WorkflowServices): GuardedTool[] =>
  config.features.memory
    ? memoryTools(
        ({ caller }) => ({
          memory: { ...memoryApi(runAs(caller)), ...forgettingApi(runAs(caller)) },
          // A tool cannot know where its model runs, so it reads as a remote caller and gets no localOnly session.
          sessions: sessionsApi(runAs({ ...caller, remote: true })),
        }),
        (caller, proposed) => editForProposal({ ledger, runAs }, caller, proposed),
      ).map((tool) => ({
        ...toGuardedTool(tool),
        tracesInput: tool.name === 'forget_memory' || config.memory.review === 'by_source',
      }))
    : [];

/** Creates the tool that returns turns which compaction removed from a conversation. */
export const recallTurnsTool = ({ ledger }: WorkflowServices): GuardedTool =>
  toGuardedTool(
    defineTool({
      name: 'recall_turns',
      risk: 0,
      description: 'Gives earlier turns of this conversation back whole, with their tool results.',
      input: turnRangeSchema,
      // A tool cannot know where its model runs, so it reads as a remote caller and gets no localOnly session.
      run: ({ turn, until = turn }, { caller }) =>
        ledger.read(caller.profile, (view) => recallTurns(view, { ...caller, remote: true }, turn, until)),
    }),
  );

export const availableTools = (services: WorkflowServices): GuardedTool[] => [
  ...PROJECT_TOOLS,
  // A custom tool overrides a memory or recall tool of the same name, because it may predate Docket's.
  ...[...guardedMemoryTools(services), recallTurnsTool(services)].filter(
    ({ name }) => !services.tools.some((tool) => tool.name === name),
  ),
  ...services.tools.map(toGuardedTool),
];

export function toolNamed(name: string, among: readonly GuardedTool[]): GuardedTool {
  const tool = among.find((other) => other.name === name);
  if (tool) return tool;
  throw new DocketError('not_found', `There is no tool "${name}"`, {
    hint: `Use one of ${among.map((other) => other.name).join(', ')}.`,
  });
}

export const prepareCall = (run: WorkflowRun, tool: GuardedTool, input: unknown) =>
  tool.prepare(validate(tool.input, input, { what: `arguments to ${tool.name}` }), run);

/**
 * Runs a tool. Every tool call goes through here: the guard decides, a time limit applies, and the output is redacted
 * and truncated.
 */
export function callTool(
  run: WorkflowRun,
  tool: GuardedTool,
  input: unknown,
  provenance: Pick<AuthorizationRequest, 'trust' | 'confidence'>,
): Promise<ToolResult> {
  const { name } = tool;
  return inSpan(
    genAiSpan('execute_tool', name, {
      'gen_ai.tool.name': name,
      'gen_ai.tool.type': 'function',
      [PACKET_ID]: run.record.packets.at(-1),
    }),
    async (span) => {
      const result = await guardAndPerform(run, tool, input, provenance);
      if (!result.ok) span.fail(result.timedOut ? 'timeout' : 'tool_error');
      return result;
    },
  );
}

async function guardAndPerform(
  run: WorkflowRun,
  tool: GuardedTool,
  input: unknown,
  provenance: Pick<AuthorizationRequest, 'trust' | 'confidence'>,
): Promise<ToolResult> {
  const { perform, ...request } = await prepareCall(run, tool, input);
  await run.authorize({
    ...provenance,
    ...(tool.tracesInput && { trust: undefined }),
    ...request,
    tool: tool.name,
  });

  const seconds = tool.timeoutSeconds ?? run.services.config.guard.toolSeconds;
  const limit = new AbortController();
  const signal = run.live.signal ? AbortSignal.any([run.live.signal, limit.signal]) : limit.signal;
  const timer = setTimeout(() => limit.abort(), seconds * SECOND);
  // A function that ignores its signal cannot be stopped, so it is abandoned after a grace period.
  const abandoned = once(signal, 'abort').then(() => new Promise((resolve) => setTimeout(resolve, GRACE_PERIOD, '')));
  let threw = false;
  const value = await Promise.race([(async () => perform(signal))(), abandoned])
    .catch((error) => {
      if (error instanceof DocketError) throw error;
      threw = true;
      return messageOf(error);
    })
    .finally(() => clearTimeout(timer));
  run.assertNotCancelled();

  const redact = await run.redactor();
  const command = value instanceof CommandOutcome ? value : undefined;
  const plain = command?.output ?? value ?? '';
  const text = typeof plain === 'string' ? redact(plain).text : JSON.stringify(maskAll(plain, redact));
  const timedOut = limit.signal.aborted;
  return {
    ok: !threw && !timedOut && (!command || command.exitCode === 0),
    output: truncateMiddle(text) + (timedOut ? `\n[stopped after ${seconds} s]` : ''),
    truncated: text.length > MAX_OUTPUT_LENGTH,
    timedOut,
    exitCode: command?.exitCode ?? null,
    trust: isOwnToolResult(tool.name, text) ? 'agent' : 'external',
  };
}

/** Truncates a text in the middle. The end is kept because a command prints its result last. */
export function truncateMiddle(text: string, maxLength = MAX_OUTPUT_LENGTH): string {
  return text.length <= maxLength
    ? text
    : `${text.slice(0, maxLength / 2)}\n[…]\n${text.slice(-maxLength / 2)}`.toWellFormed();
}
