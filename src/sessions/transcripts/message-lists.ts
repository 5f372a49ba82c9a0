import { DocketError, isRecord, type JsonLine, sha256, validate } from '../../base/index.ts';
import { type MessageInput, messageInputSchema } from '../model.ts';
import { isAiSdkMessage, messagesOfAiSdk } from './ai-sdk.ts';
import { messagesOfItem } from './responses-items.ts';
import { asFields, asList, asText, type Conversation, entriesOf, type Fields } from './transcript.ts';

interface Placed {
  /** The place that an error names. */
  where: string;
  value: unknown;
}

const listIn = (value: unknown): unknown => (isRecord(value) ? (value.messages ?? value.input ?? value.output) : value);

/** Reads the lists that applications keep: one list, one message a line, or one `{ messages }` a line. */
export function readMessageLists(lines: readonly JsonLine[], name: string): Conversation[] {
  const placed = lines.map(({ line, value }) => ({ where: line > 0 ? `${name}, line ${line}` : name, value }));
  const isList = ({ value }: Placed) => Array.isArray(listIn(value)) && !asText(asFields(value).call_id);
  if (!placed.every(isList)) return [conversationOf(placed)];
  return placed.map(({ where, value }) => {
    // Anthropic's `system` and the `instructions` of OpenAI's Responses stand beside the list.
    const opening = asFields(value).system ?? asFields(value).instructions;
    return conversationOf([
      ...(opening ? [{ where, value: { role: 'system', content: opening } }] : []),
      ...asList(listIn(value)).map((message, at) => ({ where: `${where}, message ${at + 1}`, value: message })),
    ]);
  });
}

function conversationOf(items: readonly Placed[]): Conversation {
  const ids = items.map(({ value }) => (Array.isArray(asFields(value).parts) ? asText(asFields(value).id) : undefined));
  // The AI SDK gives ids to messages but not to a chat, so a chat is known by its first message.
  const hasIds = ids.length > 0 && ids.every(Boolean) && new Set(ids).size === ids.length;
  return {
    origin: hasIds ? { format: 'ai-sdk', id: sha256(JSON.stringify(items[0]?.value)) } : undefined,
    entries: items.flatMap(({ where, value }, at) => {
      const messages = messagesOf(asFields(value), where);
      for (const message of messages) validate(messageInputSchema, message, { what: where });
      // Applications also count their ids from 1, so two chats with the same opening must not hide each other's messages.
      return hasIds
        ? messages.flatMap((message, part) => entriesOf(`${ids[at]} ${part} ${sha256(message.content)}`, [message]))
        : entriesOf(String(at), messages);
    }),
  };
}

const CONTENT_KEYS = ['content', 'refusal', 'tool_calls', 'toolCalls', 'function_call'];

function messagesOf(item: Fields, where: string): MessageInput[] {
  if (isAiSdkMessage(item)) return messagesOfAiSdk(item);
  const fields = isRecord(item.message) ? { ...item, ...item.message } : item;
  if (fields.role !== undefined && !CONTENT_KEYS.some((key) => key in fields)) {
    throw new DocketError('invalid_input', `Invalid ${where}: the message has neither content nor parts`, {
      hint: 'Put its text under "content".',
    });
  }
  return messagesOfItem(fields) ?? [];
}
