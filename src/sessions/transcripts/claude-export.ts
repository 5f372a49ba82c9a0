import type { MessageInput } from '../model.ts';
import { messagesIn } from './provider-messages.ts';
import { asText, type Conversation, entriesOf, recordsIn, type TranscriptFields, timeOf } from './transcript.ts';

/** Reads the conversations.json of Claude's data export, or one conversation of it. */
export function readClaudeExport(value: unknown): Conversation[] | undefined {
  const conversations = recordsIn(value).filter(({ chat_messages }) => Array.isArray(chat_messages));
  if (conversations.length === 0) return undefined;
  return conversations.map(({ uuid, name, created_at, chat_messages }) => ({
    origin: { format: 'claude', id: asText(uuid) ?? `${created_at} ${name}` },
    title: asText(name),
    entries: recordsIn(chat_messages).flatMap((message, at) => {
      const key = asText(message.uuid) ?? String(at);
      return entriesOf(key, messagesOf(key, message));
    }),
  }));
}

function messagesOf(
  key: string,
  { sender, text, content, created_at, attachments, files }: TranscriptFields,
): MessageInput[] {
  const [role, createdAt] = [sender === 'human' ? 'user' : 'assistant', timeOf(created_at)];
  const blocks = recordsIn(content).filter(({ type }) => type !== 'token_budget');
  const placeholders = recordsIn([attachments, files].flat()).map(() => ({ type: 'file' }));
  // One reply holds all its steps, so it is split after each tool result. Older exports have no ids for calls and
  // results, so ids are generated.
  const steps: TranscriptFields[][] = [[]];
  let callId = '';
  for (const [at, block] of [
    ...(blocks.length > 0 ? blocks : [{ text: asText(text) ?? '' }]),
    ...placeholders,
  ].entries()) {
    const { type, id, tool_use_id }: TranscriptFields = block;
    if (type === 'tool_use') callId = asText(id) ?? `${key}-${at}`;
    steps.at(-1)?.push({ ...block, id: callId, tool_use_id: asText(tool_use_id) ?? callId });
    if (type === 'tool_result') steps.push([]);
  }
  return steps.flatMap((step) => messagesIn({ role, content: step, createdAt }));
}
