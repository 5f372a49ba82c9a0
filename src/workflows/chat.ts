import * as z from 'zod';
import {
  DocketError,
  firstLine,
  isRecord,
  parseJsonOrNothing,
  resolveModel,
  toDocketError,
  validate,
} from '../base/index.ts';
import { holdsExternal } from '../context/index.ts';
import { memoryApi } from '../memory/index.ts';
import type { Reply } from '../models/index.ts';
import { appendMessages, type NewMessage, sessionRow, sessionsApi } from '../sessions/index.ts';
import { answerOf, answerSchema, GROUND_RULES, type Question } from './ask.ts';
import type { Run } from './run.ts';
import { memoryTools } from './tools/memory-tools.ts';
import { offerOf, type Tool } from './tools/tool.ts';

export const turnSchema = answerSchema.extend({
  sessionId: z.string(),
  commits: z.array(z.object({ id: z.string(), status: z.string() })).describe('What the model proposed to remember'),
});
export type Turn = z.infer<typeof turnSchema>;

const MOST_ROUNDS = 8;
const TITLE_LENGTH = 80;

const INSTRUCTIONS = `You are an assistant with a memory, in a conversation with its owner. The task is their latest message.\n${GROUND_RULES}`;
const ABOUT_TOOLS =
  'When they state a lasting fact or preference, propose it for memory. Search memory for what you are not shown.';

/** One turn. Each round of tool calls is followed by a packet of its own, a child of the last. */
export async function chat(run: Run, { prompt, sessionId, model = 'default', ...scope }: Question): Promise<Turn> {
  const { config, ledger, runAs } = run.services;
  const hasTools = config.features.memory && scope.memory !== false && resolveModel(model, config).tools !== false;
  const tools = hasTools ? memoryTools(({ caller }) => memoryApi(runAs(caller))) : [];
  const { id } = await run.joinSession(
    sessionId ?? run.asker.sessionId ?? (await startSession(run, prompt, scope.project)),
  );

  const task = {
    ...scope,
    summary: prompt,
    instructions: hasTools ? `${INSTRUCTIONS}\n${ABOUT_TOOLS}` : INSTRUCTIONS,
    tools: tools.map(offerOf),
  };
  const commits: Turn['commits'] = [];
  let parent: string | undefined;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const before: NewMessage[] = round === 0 ? [{ role: 'user', content: prompt }] : [];
    const consultation = await run.consult(
      model,
      { ...task, parent },
      { onText: run.live.onText, append: true, before },
    );
    const { packet, reply } = consultation;
    if (reply.toolCalls.length === 0) return { ...answerOf(consultation), sessionId: id, commits };
    if (reply.text) run.live.onText?.('\n');

    const results: NewMessage[] = [];
    for (const call of reply.toolCalls) {
      const result = await resultOf(run, tools, call);
      if (isRecord(result) && result.commitId && result.status !== 'unchanged')
        commits.push({ id: String(result.commitId), status: String(result.status) });
      results.push({
        role: 'tool',
        toolCallId: call.id,
        content: JSON.stringify(result),
        isTrusted: !holdsExternal(result),
      });
    }
    await ledger.write(run.agent, async (journal) =>
      appendMessages(journal, config, await sessionRow(journal, id), results),
    );
    parent = packet.id;
  }
  throw new DocketError('model_error', `The model called tools ${MOST_ROUNDS} times in a row and gave no answer`);
}

async function startSession({ services, asker }: Run, prompt: string, project: string | undefined): Promise<string> {
  // Masked before it is cut, or half a secret would go unnoticed.
  const { text } = (await services.ledger.kitOf(asker.profile)).redact(prompt.trim());
  return (await sessionsApi(services.runAs(asker)).create({ title: firstLine(text, TITLE_LENGTH), project })).id;
}

/** The model hears of its own mistakes, and can mend them. */
async function resultOf(
  run: Run,
  tools: readonly Tool[],
  { name, arguments: json }: Reply['toolCalls'][number],
): Promise<unknown> {
  try {
    const tool = tools.find((other) => other.name === name);
    if (!tool) throw new DocketError('not_found', `There is no tool "${name}"`);
    const input = validate(tool.input, parseJsonOrNothing(json), { what: 'arguments' });
    return await tool.run(input, {
      caller: run.agent,
      project: undefined,
      signal: run.live.signal ?? new AbortController().signal,
    });
  } catch (thrown) {
    const error = toDocketError(thrown);
    if (['storage_error', 'internal_error', 'cancelled'].includes(error.code)) throw error;
    return { error: error.message };
  }
}
