import { isRecord } from '../../base/index.ts';
import type { MessageInput, MessageToolCall } from '../model.ts';
import { asJson, asList, type TranscriptFields, timeOf } from './transcript.ts';

const PRIVATE_PARTS = new Set(['thinking', 'redacted_thinking', 'reasoning']);

/**
 * Converts a message or an item in OpenAI's or Anthropic's format. The result may be several messages, because
 * Anthropic puts tool results inside a user message.
 */
export function messagesIn(value: unknown): MessageInput[] {
  const fields = isRecord(value) ? value : {};
  if (PRIVATE_PARTS.has(String(fields.type))) return [];
  const isItem = /_call(_output)?$/.test(String(fields.type)) && fields.role === undefined;
  const parts = isItem ? [fields] : asList(fields.content);
  const { role = isItem ? 'assistant' : undefined, name, createdAt = fields.created_at ?? fields.timestamp } = fields;
  const time = timeOf(createdAt);

  const records = parts.filter(isRecord);
  const results = records.filter(isResult).map((part) => ({
    role: 'tool',
    toolCallId: part.tool_use_id ?? part.call_id ?? part.id,
    createdAt: time,
    content: textOf(asList(part.content ?? part.output)),
  }));
  const toolCalls = [
    ...records.filter(isCall),
    ...asList(fields.tool_calls ?? fields.toolCalls ?? fields.function_call).filter(isRecord),
  ].map(callOf);
  const content = textOf([
    ...parts.filter((part) => !isRecord(part) || !(isCall(part) || isResult(part))),
    ...asList(fields.refusal),
  ]);
  const own = {
    role: role === 'developer' ? 'system' : role === 'function' ? 'tool' : role,
    content,
    name: isItem ? undefined : name || undefined,
    createdAt: time,
    toolCalls,
    usedSources: fields.usedSources,
    toolCallId: fields.tool_call_id ?? fields.toolCallId ?? (role === 'function' ? name : undefined),
  };
  const isEmpty = results.length > 0 && content === '' && toolCalls.length === 0;
  // The caller validates the messages, because it knows their location for the error message.
  return (
    role === 'assistant' && !isEmpty ? [own, ...results] : [...results, ...(isEmpty ? [] : [own])]
  ) as MessageInput[];
}

const isCall = ({ type }: TranscriptFields): boolean => /tool_use$|_call$/.test(String(type));
const isResult = ({ type }: TranscriptFields): boolean => /tool_result$|_call_output$/.test(String(type));

function callOf(part: TranscriptFields): MessageToolCall {
  const inner = [part.function, part.custom, part].find(isRecord) ?? part;
  const name = String(inner.name ?? part.type);
  return {
    id: String(part.call_id ?? part.id ?? name),
    name,
    arguments: asJson(inner.arguments ?? inner.input ?? inner.actions ?? inner.action ?? inner.operation),
  };
}

/** Joins the text of a message's parts. A part that is not text becomes a placeholder, such as `[image]`. */
export function textOf(parts: readonly unknown[]): string {
  const texts = parts.flatMap((part) => {
    if (!isRecord(part)) return asJson(part);
    if (PRIVATE_PARTS.has(String(part.type))) return [];
    const text =
      part.text ??
      part.refusal ??
      (isRecord(part.source) && part.source.type === 'text' ? part.source.data : undefined);
    if (typeof text === 'string') return text;
    return typeof part.type === 'string' ? `[${part.type.replace(/^input_|_url$/, '')}]` : asJson(part);
  });
  return texts.join('\n\n');
}
