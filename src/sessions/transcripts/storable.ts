import { nameSchema } from '../../base/index.ts';
import { MAX_MESSAGE_BYTES, MAX_TOOL_CALLS, type MessageInput, messageInputSchema, type NewMessage } from '../model.ts';

const CUT_MARK = '\n[Docket cut the rest of this text.]';
/**
 * Truncation backs up by at most this many characters to reach whitespace, because a secret that is cut in two might no
 * longer be recognised.
 */
const MAX_WORD_LENGTH = 10_000;

export const isEmpty = ({ role, content, toolCalls }: MessageInput): boolean =>
  role !== 'tool' && content.trim() === '' && !toolCalls?.length;

/**
 * Fits a message to a session's limits, or returns undefined if its role is unknown. Users cannot correct what an agent
 * wrote, so a huge result or an invalid time must not block the rest of a transcript.
 */
export function toStorableMessage(message: MessageInput): NewMessage | undefined {
  const asGiven = messageInputSchema.safeParse(message);
  if (asGiven.success) return asGiven.data;
  const calls = message.role === 'assistant' ? (message.toolCalls ?? []).slice(0, MAX_TOOL_CALLS) : [];
  const room = Math.floor(MAX_MESSAGE_BYTES / (calls.length + 1));
  const fitted = {
    role: message.role,
    content: truncateTo(message.content, room),
    name: nameSchema.safeParse(message.name).data,
    toolCalls: calls.map(({ id, name, arguments: json }) => ({
      id: toValidName(id),
      name: toValidName(name),
      arguments: truncateTo(json, room),
    })),
    toolCallId: message.role === 'tool' && message.toolCallId ? toValidName(message.toolCallId) : undefined,
  };
  return (
    messageInputSchema.safeParse({ ...fitted, createdAt: message.createdAt }).data ??
    messageInputSchema.safeParse(fitted).data
  );
}

const toValidName = (text: unknown): string =>
  String(text)
    .slice(0, 200)
    .replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/gu, ' ') || 'unnamed';

function truncateTo(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const start = Buffer.from(text).toString('utf8', 0, bytes - CUT_MARK.length - 4);
  const lastSpace = Math.max(start.lastIndexOf('\n'), start.lastIndexOf(' '));
  return start.slice(0, Math.max(lastSpace, start.length - MAX_WORD_LENGTH, 0)) + CUT_MARK;
}
