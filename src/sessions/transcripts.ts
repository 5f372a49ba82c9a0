import { assertNotTooDeep, DocketError, isRecord, parseJsonLines, parseWholeJson, validate } from '../base/index.ts';
import { type MessageInput, messageInputSchema, type NewMessage, type ToolCall } from './model.ts';

type Fields = Record<string, unknown>;

const asList = (value: unknown): unknown[] =>
  Array.isArray(value) ? value : value === null || value === undefined ? [] : [value];
const asJson = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value ?? {}));
const listIn = (value: unknown): unknown => (isRecord(value) ? (value.messages ?? value.input) : value);

const PRIVATE_PARTS = new Set(['thinking', 'redacted_thinking', 'reasoning']);

/** The conversations in a file: one list, one message a line, or one `{ messages }` a line. */
export function parseTranscripts(given: string, name: string): NewMessage[][] {
  const text = given.replace(/^\ufeff/, '');
  const whole = parseWholeJson(text, name);
  const lines =
    whole === undefined
      ? parseJsonLines(text, name).map(({ line, value }) => ({ where: `${name}, line ${line}`, value }))
      : [{ where: name, value: whole }];
  for (const { where, value } of lines) assertNotTooDeep(value, where);
  const check = (where: string, value: unknown) =>
    messagesIn(value).map((message) => validate(messageInputSchema, message, { what: where }));
  const conversations = lines.every(({ value }) => Array.isArray(listIn(value)))
    ? lines.map(({ where, value }) => [
        ...openingOf(value).flatMap((opening) => check(where, opening)),
        ...asList(listIn(value)).flatMap((message, at) => check(`${where}, message ${at + 1}`, message)),
      ])
    : [lines.flatMap(({ where, value }) => check(where, value))];
  if (conversations.flat().length === 0) throw new DocketError('invalid_input', `${name} holds no messages`);
  return conversations.filter((messages) => messages.length > 0);
}

/** Anthropic's `system` and the `instructions` of OpenAI's Responses stand beside the list. */
export function openingOf(request: unknown): Fields[] {
  const content = isRecord(request) ? (request.system ?? request.instructions) : undefined;
  return content ? [{ role: 'system', content }] : [];
}

/** One message or item of either provider. It may be several here, since Anthropic puts tool results into a user's message. */
export function messagesIn(value: unknown): MessageInput[] {
  const fields = isRecord(value) ? value : {};
  if (PRIVATE_PARTS.has(String(fields.type))) return [];
  const isItem = /_call(_output)?$/.test(String(fields.type)) && fields.role === undefined;
  const parts = isItem ? [fields] : asList(fields.content);
  const { role = isItem ? 'assistant' : undefined, name, createdAt = fields.created_at ?? fields.timestamp } = fields;
  // Unix times come in seconds or in milliseconds.
  const time =
    typeof createdAt === 'number'
      ? new Date(createdAt < 1e11 ? createdAt * 1000 : createdAt)
      : (createdAt ?? undefined);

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
  // The caller validates them, and names the place.
  return (
    role === 'assistant' && !isEmpty ? [own, ...results] : [...results, ...(isEmpty ? [] : [own])]
  ) as MessageInput[];
}

const isCall = ({ type }: Fields): boolean => /tool_use$|_call$/.test(String(type));
const isResult = ({ type }: Fields): boolean => /tool_result$|_call_output$/.test(String(type));

function callOf(part: Fields): ToolCall {
  const inner = [part.function, part.custom, part].find(isRecord) ?? part;
  const name = String(inner.name ?? part.type);
  return {
    id: String(part.call_id ?? part.id ?? name),
    name,
    arguments: asJson(inner.arguments ?? inner.input ?? inner.actions ?? inner.action ?? inner.operation),
  };
}

/** What is not text leaves a mark, such as `[image]`. */
function textOf(parts: readonly unknown[]): string {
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
