import type { MessageInput } from '../model.ts';
import { messagesIn } from './provider-messages.ts';
import { asJson, asText, type TranscriptFields, timeOf } from './transcript.ts';

/**
 * Converts an item of OpenAI's Responses API. Returns undefined for an item that is not a message, a tool call or a
 * tool result, such as `mcp_list_tools`, because OpenAI keeps adding types that only its own servers read.
 */
export function messagesOfItem(item: TranscriptFields): MessageInput[] | undefined {
  const type = asText(item.type);
  if (item.role !== undefined || type === undefined || type === 'message') return messagesIn(item);
  if (!/_call(_output)?$/.test(type)) return undefined;
  const messages = messagesIn(item);
  // A tool that ran on OpenAI's side has its result in the same item as its call.
  const outcome = type.endsWith('_call') ? (item.output ?? item.error) : undefined;
  const toolCallId = messages[0]?.toolCalls?.[0]?.id;
  return outcome && toolCallId
    ? [...messages, { role: 'tool', toolCallId, content: asJson(outcome), createdAt: timeOf(item.createdAt) }]
    : messages;
}
