import * as z from 'zod';
import {
  DocketError,
  firstLine,
  isRecord,
  resolveModel,
  type Trust,
  toDocketError,
  tryParseJson,
} from '../base/index.ts';
import { holdsExternal } from '../context/index.ts';
import type { Reply } from '../models/index.ts';
import { withoutThoughts } from '../models/index.ts';
import { appendMessages, type NewMessage, renameSession, sessionRow, sessionsApi } from '../sessions/index.ts';
import { type AskInput, answerOf, answerSchema, GROUND_RULES, questionSchema } from './ask.ts';
import type { WorkflowRun } from './run.ts';
import { callTool, guardedMemoryTools, recallTurnsTool, toolNamed } from './tools/calling.ts';
import type { GuardedTool } from './tools/guarded-tool.ts';
import { offerOf } from './tools/tool.ts';
import { isFatal, workflow } from './workflow.ts';

export const turnSchema = answerSchema.extend({
  sessionId: z.string(),
  commits: z
    .array(z.object({ id: z.string(), status: z.string() }))
    .describe('The memory commits that the model proposed'),
});
export type Turn = z.infer<typeof turnSchema>;

const MAX_ROUNDS = 8;
const TITLE_LENGTH = 80;

const INSTRUCTIONS = `You are an assistant with a memory, in a conversation with its owner. The task is their latest message.\n${GROUND_RULES}`;
const ABOUT_TOOLS =
  'When they state a lasting fact or preference, propose it for memory. Search memory for what you are not shown.';

export const chat = workflow({
  name: 'runner.chat',
  kind: 'chat',
  summary: 'Takes one turn of a conversation, in which the model can search memory and propose commits.',
  streams: true,
  input: questionSchema,
  output: turnSchema,
  describe: ({ prompt, taskType = 'general' }) => ({ prompt, taskType }),
  perform: takeTurn,
});

/** Takes one turn of a chat. After each round of tool calls, a new packet is built as a child of the previous one. */
async function takeTurn(run: WorkflowRun, { prompt, sessionId, model = 'default', ...scope }: AskInput): Promise<Turn> {
  const { config, ledger } = run.services;
  const hasTools = config.features.memory && scope.memory !== false && resolveModel(model, config).tools !== false;
  const tools = hasTools ? [...guardedMemoryTools(run.services), recallTurnsTool(run.services)] : [];
  const id = await run.joinSession(sessionId ?? run.requester.sessionId ?? (await startSession(run, scope.project)));
  if (sessionId) await titleIfNew(run, id);

  const task = {
    ...scope,
    summary: prompt,
    instructions: hasTools ? `${INSTRUCTIONS}\n${ABOUT_TOOLS}` : INSTRUCTIONS,
    tools: tools.map(offerOf),
  };
  const commits: Turn['commits'] = [];
  let parent: string | undefined;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const before: NewMessage[] = round === 0 ? [{ role: 'user', content: prompt }] : [];
    const exchange = await run.callModel(model, { ...task, parent }, { onText: run.live.onText, append: true, before });
    const { packet, reply } = exchange;
    if (reply.toolCalls.length === 0) return { ...answerOf(run, exchange), sessionId: id, commits };
    if (withoutThoughts(reply.text)) run.live.onText?.('\n');

    const results: NewMessage[] = [];
    for (const call of reply.toolCalls) {
      const content = await resultOf(run, tools, call, packet.trust);
      const result = tryParseJson(content);
      if (isRecord(result) && result.commitId && result.status !== 'unchanged')
        commits.push({ id: String(result.commitId), status: String(result.status) });
      results.push({
        role: 'tool',
        toolCallId: call.id,
        content,
        isTrusted: !holdsExternal(result),
      });
    }
    await ledger.write(run.agent, async (journal) =>
      appendMessages(journal, config, await sessionRow(journal, id), results),
    );
    parent = packet.id;
  }
  throw new DocketError('model_error', `The model called tools ${MAX_ROUNDS} times in a row and gave no answer`);
}

async function startSession(
  { services, requester, record }: WorkflowRun,
  project: string | undefined,
): Promise<string> {
  return (
    await sessionsApi(services.runAs(requester)).create({ title: firstLine(record.prompt, TITLE_LENGTH), project })
  ).id;
}

/** Titles an empty, untitled session after its first question, as is done for a session that a chat starts. */
function titleIfNew({ services, requester, record }: WorkflowRun, id: string): Promise<void> {
  return services.ledger.write(requester, async (journal) => {
    const session = await sessionRow(journal, id);
    if (session.title_id === null && session.messages === 0)
      await renameSession(journal, session, firstLine(record.prompt, TITLE_LENGTH));
  });
}

/**
 * Runs a tool call, and returns the result for the model. Invalid calls and the guard's refusals are returned as errors
 * that the model can read.
 */
async function resultOf(
  run: WorkflowRun,
  tools: readonly GuardedTool[],
  call: Reply['toolCalls'][number],
  trust: Trust,
): Promise<string> {
  try {
    return (await callTool(run, toolNamed(call.name, tools), tryParseJson(call.arguments), { trust })).output;
  } catch (thrown) {
    const error = toDocketError(thrown);
    if (isFatal(error)) throw error;
    return JSON.stringify({ error: error.message });
  }
}
