import { DocketError, isRecord, type JsonLine, sha256, validate } from '../../base/index.ts';
import { type MessageInput, messageInputSchema } from '../model.ts';
import { isAiSdkMessage, messagesOfAiSdk } from './ai-sdk.ts';
import { messagesOfItem } from './responses-items.ts';
import { asFields, asList, asText, type Conversation, entriesOf, type TranscriptFields } from './transcript.ts';

interface LocatedValue {
  /** The location of the value, for error messages. */
  where: string;
  value: unknown;
}

const listIn = (value: unknown): unknown => (isRecord(value) ? (value.messages ?? value.input ?? value.output) : value);

/**
 * Reads the message lists that applications store: a single list, one message per line, or one `{ messages }` per line.
 */
export function readMessageLists(lines: readonly JsonLine[], name: string): Conversation[] {
  const located = lines.map(({ line, value }) => ({ where: line > 0 ? `${name}, line ${line}` : name, value }));
  const isList = ({ value }: LocatedValue) => Array.isArray(listIn(value)) && !asText(asFields(value).call_id);
  if (!located.every(isList)) return [conversationOf(located)];
  return located.map(({ where, value }) => {
    // Anthropic's `system` and the `instructions` of OpenAI's Responses API are fields next to the list, not messages
    // in it.
    const systemPrompt = asFields(value).system ?? asFields(value).instructions;
    return conversationOf([
      ...(systemPrompt ? [{ where, value: { role: 'system', content: systemPrompt } }] : []),
      ...asList(listIn(value)).map((message, at) => ({ where: `${where}, message ${at + 1}`, value: message })),
    ]);
  });
}

function conversationOf(items: readonly LocatedValue[]): Conversation {
  const ids = items.map(({ value }) => (Array.isArray(asFields(value).parts) ? asText(asFields(value).id) : undefined));
  // The AI SDK has ids for messages but not for chats, so a chat is identified by its first message.
  const hasIds = ids.length > 0 && ids.every(Boolean) && new Set(ids).size === ids.length;
  return {
    origin: hasIds ? { format: 'ai-sdk', id: sha256(JSON.stringify(items[0]?.value)) } : undefined,
    entries: items.flatMap(({ where, value }, at) => {
      const messages = messagesOf(asFields(value), where);
      for (const message of messages) validate(messageInputSchema, message, { what: where });
      // The key includes a hash of the content. Some applications number their messages from 1, and two chats with the
      // same first message would otherwise hide each other's later messages.
      return hasIds
        ? messages.flatMap((message, part) => entriesOf(`${ids[at]} ${part} ${sha256(message.content)}`, [message]))
        : entriesOf(String(at), messages);
    }),
  };
}

const CONTENT_KEYS = ['content', 'refusal', 'tool_calls', 'toolCalls', 'function_call'];

function messagesOf(item: TranscriptFields, where: string): MessageInput[] {
  if (isAiSdkMessage(item)) return messagesOfAiSdk(item);
  const fields = isRecord(item.message) ? { ...item, ...item.message } : item;
  if (fields.role !== undefined && !CONTENT_KEYS.some((key) => key in fields)) {
    throw new DocketError('invalid_input', `Invalid ${where}: the message has neither content nor parts`, {
      hint: 'Put its text under "content".',
    });
  }
  return messagesOfItem(fields) ?? [];
}
