import { isRecord } from '../../base/index.ts';
import type { MessageInput } from '../model.ts';
import { messagesIn } from './provider-messages.ts';
import { asFields, asJson, asList, asText, recordsIn, type TranscriptFields } from './transcript.ts';

const isToolPart = ({ type }: TranscriptFields): boolean => /^tool-|^dynamic-tool$/.test(String(type));

/**
 * Checks whether a message is in an AI SDK format. A `UIMessage` has `parts`. A `ModelMessage` differs from a
 * provider's message only in its tool calls and results.
 */
export const isAiSdkMessage = ({ parts, content }: TranscriptFields): boolean =>
  Array.isArray(parts) || recordsIn(content).some(isToolPart);

/**
 * Converts an AI SDK message, which holds every step of a reply. Each step with tool calls becomes one message,
 * followed by the messages for its results.
 */
export function messagesOfAiSdk({ role, parts, content, createdAt, metadata }: TranscriptFields): MessageInput[] {
  const steps: unknown[][] = [[]];
  let hasCalls = false;
  for (const part of asList(parts ?? content)) {
    const fields = asFields(part);
    if (/^(step-start|source|data-|tool-approval-)/.test(String(fields.type))) continue;
    if (hasCalls && !isToolPart(fields)) steps.push([]);
    hasCalls = isToolPart(fields);
    steps.at(-1)?.push(...(hasCalls ? toolBlocks(fields) : [part]));
  }
  const time = createdAt ?? asFields(metadata).createdAt;
  return steps.flatMap((step) =>
    messagesIn({ role: role === 'model' ? 'assistant' : role, content: step, createdAt: time }),
  );
}

/** Converts a tool part to Anthropic's content blocks. Version 4 of the SDK nests its fields under `toolInvocation`. */
function toolBlocks(part: TranscriptFields): TranscriptFields[] {
  const { toolCallId: id, toolName, input, args, output, result, errorText } = asFields(part.toolInvocation ?? part);
  const name = asText(toolName) ?? String(part.type).replace(/^tool-/, '');
  const outcome = output ?? result ?? errorText;
  const value = part.type === 'tool-result' && isRecord(outcome) && 'value' in outcome ? outcome.value : outcome;
  return [
    ...(part.type === 'tool-result' ? [] : [{ type: 'tool_use', id, name, input: input ?? args }]),
    ...(outcome === undefined ? [] : [{ type: 'tool_result', tool_use_id: id, content: asJson(value) }]),
  ];
}
