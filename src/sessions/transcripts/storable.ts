import { nameSchema } from '../../base/index.ts';
import { LARGEST_MESSAGE, type MessageInput, MOST_TOOL_CALLS, messageInputSchema, type NewMessage } from '../model.ts';

const CUT_MARK = '\n[Docket cut the rest of this text.]';
/** The longest word that a cut steps back over. A secret that was cut in two might no longer be recognised. */
const LONGEST_WORD = 10_000;

export const isEmpty = ({ role, content, toolCalls }: MessageInput): boolean =>
  role !== 'tool' && content.trim() === '' && !toolCalls?.length;

/**
 * Fits a message to a session's limits, or gives undefined for one with an unknown role. Nobody can mend what an agent
 * wrote, so a huge result or an odd time must not keep the rest of a transcript out.
 */
export function storable(message: MessageInput): NewMessage | undefined {
  const asGiven = messageInputSchema.safeParse(message);
  if (asGiven.success) return asGiven.data;
  const calls = message.role === 'assistant' ? (message.toolCalls ?? []).slice(0, MOST_TOOL_CALLS) : [];
  const room = Math.floor(LARGEST_MESSAGE / (calls.length + 1));
  const fitted = {
    role: message.role,
    content: cutTo(message.content, room),
    name: nameSchema.safeParse(message.name).data,
    toolCalls: calls.map(({ id, name, arguments: json }) => ({
      id: label(id),
      name: label(name),
      arguments: cutTo(json, room),
    })),
    toolCallId: message.role === 'tool' && message.toolCallId ? label(message.toolCallId) : undefined,
  };
  return (
    messageInputSchema.safeParse({ ...fitted, createdAt: message.createdAt }).data ??
    messageInputSchema.safeParse(fitted).data
  );
}

const label = (text: unknown): string =>
  String(text)
    .slice(0, 200)
    .replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/gu, ' ') || 'unnamed';

function cutTo(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const start = Buffer.from(text).toString('utf8', 0, bytes - CUT_MARK.length - 4);
  const lastSpace = Math.max(start.lastIndexOf('\n'), start.lastIndexOf(' '));
  return start.slice(0, Math.max(lastSpace, start.length - LONGEST_WORD, 0)) + CUT_MARK;
}
