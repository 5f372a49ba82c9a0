import { once } from 'node:events';
import * as z from 'zod';
import { DocketError, genAiSpan, inSpan, messageOf, PACKET_ID, SECOND, validate } from '../../base/index.ts';
import { isOwnToolResult } from '../../context/index.ts';
import type { Request } from '../../guard/index.ts';
import { maskAll } from '../../ledger/index.ts';
import { forgettingApi } from '../../lineage/index.ts';
import { memoryApi } from '../../memory/index.ts';
import { recallTurns, sessionsApi, turnRangeSchema } from '../../sessions/index.ts';
import { editProposing } from '../learning/proposal.ts';
import type { Run } from '../run.ts';
import type { WorkflowServices } from '../services.ts';
import { PROJECT_TOOLS } from './built-in.ts';
import { memoryTools } from './memory-tools.ts';
import { CommandOutcome } from './process.ts';
import { defineTool, type Instrument, instrumentOf } from './tool.ts';

export const toolResultSchema = z.object({
  ok: z.boolean(),
  output: z.string().describe('Redacted'),
  truncated: z.boolean(),
  timedOut: z.boolean(),
  exitCode: z.int().nullable().describe('Of a command'),
  trust: z.enum(['agent', 'external']).describe("Only a result of Docket's own memory tools can be trusted"),
});
export type ToolResult = z.infer<typeof toolResultSchema>;

const LONGEST_OUTPUT = 64 * 1024;
const GRACE = SECOND;

export const memoryInstruments = ({ config, ledger, runAs }: WorkflowServices): Instrument[] =>
  config.features.memory
    ? memoryTools(
        ({ caller }) => ({
          memory: { ...memoryApi(runAs(caller)), ...forgettingApi(runAs(caller)) },
          // A tool does not know where its model runs, so it gets no session that must stay on this machine.
          sessions: sessionsApi(runAs({ ...caller, remote: true })),
        }),
        (caller, proposed) => editProposing({ ledger, runAs }, caller, proposed),
      ).map((tool) => ({
        ...instrumentOf(tool),
        tracesInput: tool.name === 'forget_memory' || config.memory.review === 'by_source',
      }))
    : [];

/** Gives back what compaction has taken out of a conversation. */
export const recallInstrument = ({ ledger }: WorkflowServices): Instrument =>
  instrumentOf(
    defineTool({
      name: 'recall_turns',
      risk: 0,
      description: 'Gives earlier turns of this conversation back whole, with their tool results.',
      input: turnRangeSchema,
      // A tool does not know where its model runs, so it gets no session that must stay on this machine.
      run: ({ turn, until = turn }, { caller }) =>
        ledger.read(caller.profile, (view) => recallTurns(view, { ...caller, remote: true }, turn, until)),
    }),
  );

export const instrumentsOf = (services: WorkflowServices): Instrument[] => [
  ...PROJECT_TOOLS,
  // A user's own tool may be older than Docket's of the same name, and keeps that name.
  ...[...memoryInstruments(services), recallInstrument(services)].filter(
    ({ name }) => !services.tools.some((tool) => tool.name === name),
  ),
  ...services.tools.map(instrumentOf),
];

export function instrumentNamed(name: string, among: readonly Instrument[]): Instrument {
  const instrument = among.find((other) => other.name === name);
  if (instrument) return instrument;
  throw new DocketError('not_found', `There is no tool "${name}"`, {
    hint: `Use one of ${among.map((other) => other.name).join(', ')}.`,
  });
}

export const prepareCall = (run: Run, instrument: Instrument, input: unknown) =>
  instrument.prepare(validate(instrument.input, input, { what: `arguments to ${instrument.name}` }), run);

/** The one way by which a tool runs: through the guard, within its time, and with its output redacted and capped. */
export function callTool(
  run: Run,
  instrument: Instrument,
  input: unknown,
  behind: Pick<Request, 'trust' | 'confidence'>,
): Promise<ToolResult> {
  const { name } = instrument;
  return inSpan(
    genAiSpan('execute_tool', name, {
      'gen_ai.tool.name': name,
      'gen_ai.tool.type': 'function',
      [PACKET_ID]: run.record.packets.at(-1),
    }),
    async (span) => {
      const result = await guardAndPerform(run, instrument, input, behind);
      if (!result.ok) span.fail(result.timedOut ? 'timeout' : 'tool_error');
      return result;
    },
  );
}

async function guardAndPerform(
  run: Run,
  instrument: Instrument,
  input: unknown,
  behind: Pick<Request, 'trust' | 'confidence'>,
): Promise<ToolResult> {
  const { perform, ...request } = await prepareCall(run, instrument, input);
  await run.authorize({
    ...behind,
    ...(instrument.tracesInput && { trust: undefined }),
    ...request,
    tool: instrument.name,
  });

  const seconds = instrument.timeoutSeconds ?? run.services.config.guard.toolSeconds;
  const limit = new AbortController();
  const signal = run.live.signal ? AbortSignal.any([run.live.signal, limit.signal]) : limit.signal;
  const timer = setTimeout(() => limit.abort(), seconds * SECOND);
  // A function that ignores its signal cannot be stopped, only left behind.
  const abandoned = once(signal, 'abort').then(() => new Promise((resolve) => setTimeout(resolve, GRACE, '')));
  let threw = false;
  const value = await Promise.race([(async () => perform(signal))(), abandoned])
    .catch((error) => {
      if (error instanceof DocketError) throw error;
      threw = true;
      return messageOf(error);
    })
    .finally(() => clearTimeout(timer));
  run.assertGoing();

  const redact = await run.redactor();
  const command = value instanceof CommandOutcome ? value : undefined;
  const plain = command?.output ?? value ?? '';
  const text = typeof plain === 'string' ? redact(plain).text : JSON.stringify(maskAll(plain, redact));
  const timedOut = limit.signal.aborted;
  return {
    ok: !threw && !timedOut && (!command || command.exitCode === 0),
    output: capped(text) + (timedOut ? `\n[stopped after ${seconds} s]` : ''),
    truncated: text.length > LONGEST_OUTPUT,
    timedOut,
    exitCode: command?.exitCode ?? null,
    trust: isOwnToolResult(instrument.name, text) ? 'agent' : 'external',
  };
}

/** The start and the end, since a command's verdict comes last. */
export function capped(text: string, longest = LONGEST_OUTPUT): string {
  return text.length <= longest
    ? text
    : `${text.slice(0, longest / 2)}\n[…]\n${text.slice(-longest / 2)}`.toWellFormed();
}
