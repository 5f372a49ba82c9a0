import type * as z from 'zod';
import { backingOf, clientOver, type DocketClient } from '../../docket.ts';
import { agentFor, guardedMemoryTools, recallTurnsTool } from '../../workflows/index.ts';

interface MemoryTool<Input> {
  description: string;
  inputSchema: z.ZodType<Input>;
  execute(input: Input, options?: { abortSignal?: AbortSignal }): Promise<string>;
}

/**
 * Returns the tools `search_memory`, `propose_memory`, `forget_memory` and `recall_turns`, for the AI SDK's `tools`
 * option. They act with the agent role whatever the client's role, and the guard checks each call. In the example,
 * `model` is any language model of the AI SDK.
 *
 * @example
 * import { generateText, stepCountIs } from 'ai';
 * import { docketTools } from 'docket-context/ai-sdk';
 *
 * const tools = docketTools(client);
 * const { text } = await generateText({ model, tools, stopWhen: stepCountIs(5), prompt: 'Where do I live?' });
 */
export function docketTools(client: DocketClient) {
  const { core, nextCaller } = backingOf(client);
  const { tools } = clientOver(core, () => agentFor(nextCaller(), 'ai-sdk'));
  const entries = [...guardedMemoryTools(core), recallTurnsTool(core)].map(({ name, description, input }) => {
    const execute: MemoryTool<unknown>['execute'] = async (given, options) =>
      (await tools.call(name, given, { signal: options?.abortSignal })).output;
    return [name, { description, inputSchema: input, execute }];
  });
  return Object.fromEntries(entries) as {
    search_memory: MemoryTool<{ query: string }>;
    propose_memory: MemoryTool<{ content: string; key?: string }>;
    forget_memory: MemoryTool<{ about: string }>;
    recall_turns: MemoryTool<{ turn: number; until?: number }>;
  };
}
