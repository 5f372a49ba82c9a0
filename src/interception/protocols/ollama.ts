import { isRecord } from '../../base/index.ts';
import type { MessageInput } from '../../sessions/index.ts';
import {
  errorElementsIn,
  fieldsOf,
  type JsonFields,
  jsonOf,
  listOf,
  type ObjectRole,
  type ProviderProtocol,
  type ReplyElement,
  type RequestObject,
  type StoppedCalls,
  setOf,
  stringOf,
} from './protocol.ts';

function roleOf({ field, at, text }: RequestObject): ObjectRole | undefined {
  if (field === 'tool_calls')
    return {
      kind: 'call',
      id: text('id'),
      name: text('function', 'name') ?? '',
      arguments: at('function', 'arguments'),
    };
  if (text('role')?.toLowerCase() !== 'tool') return undefined;
  const name = text('tool_name') ?? text('name');
  return { kind: 'result', id: text('tool_call_id'), name, replacement: (content) => ({ content, images: [] }) };
}

/**
 * Converts one history item. A call is recorded with its name as its id, because only newer servers assign ids and not
 * every client sends them back.
 */
function messagesIn(value: unknown, isSystem: boolean): MessageInput[] {
  if (!isRecord(value)) return [{ role: isSystem ? 'system' : 'user', content: jsonOf(value) }];
  const role = String(value.role).toLowerCase() as MessageInput['role'];
  const content = [stringOf(value.content), ...listOf(value.images).map(() => '[image]')].filter(Boolean).join('\n\n');
  const toolCalls = listOf(value.tool_calls)
    .map((call) => fieldsOf(call.function))
    .map(({ name, arguments: args }) => ({ id: String(name), name: String(name), arguments: jsonOf(args) }));
  return [
    { role, content, toolCalls, toolCallId: role === 'tool' ? (stringOf(value.tool_name) ?? 'tool') : undefined },
  ];
}

/** Lists the elements of a reply or stream event. A non-streamed reply has the same shape as a stream's last line. */
function elementsIn(data: JsonFields): ReplyElement[] {
  const calls = listOf(fieldsOf(data.message).tool_calls).map((call, at): ReplyElement => {
    const name = stringOf(fieldsOf(call.function).name);
    const path = ['message', 'tool_calls', at, 'function', 'arguments'];
    return { kind: 'whole-call', lane: `call ${at}`, id: name, name, path, isNew: true };
  });
  const { prompt_eval_count: input, eval_count: output } = data;
  const ending: ReplyElement[] = [
    { kind: 'close' },
    { kind: 'metadata', input, output, isTruncated: data.done_reason === 'length', isFinished: true, isLast: true },
  ];
  return [
    { kind: 'text', lane: 'text', path: data.message ? ['message', 'content'] : ['response'] },
    ...calls,
    ...(data.done === true ? ending : []),
    ...errorElementsIn(data),
  ];
}

function withoutStoppedCalls(data: JsonFields, stops: StoppedCalls): JsonFields[] {
  const message = fieldsOf(data.message);
  const calls = listOf(message.tool_calls).filter((_, at) => {
    const notice = stops.noticeFor(`call ${at}`);
    if (notice !== undefined) message.content = (stringOf(message.content) ?? '') + notice;
    return notice === undefined;
  });
  message.tool_calls = calls.length > 0 ? calls : undefined;
  return [data];
}

/** Ollama's own `/api/chat`. Its OpenAI-compatible routes are `openaiChat`. */
export const ollama: ProviderProtocol = {
  name: 'ollama',
  routeOf(path) {
    if (path.endsWith('/api/chat')) return { kind: 'turn' };
    return /\/api\/(embed|embeddings|show|pull|delete|copy)$/.test(path) ? { kind: 'plain' } : undefined;
  },
  history: 'messages',
  system: [],
  roleOf,
  signedFields: setOf('context'),
  userDataFields: setOf('format parameters'),
  imageFields: setOf('images'),
  messagesIn,
  elementsIn,
  withoutStoppedCalls,
  errorOf: ({ message }) => ({ body: { error: message } }),
};

/** Ollama's `/api/generate`, which takes one prompt and has no tools. */
export const ollamaGenerate: ProviderProtocol = {
  ...ollama,
  name: 'ollama-generate',
  routeOf: (path) => (path.endsWith('/api/generate') ? { kind: 'turn' } : undefined),
  history: 'prompt',
  system: ['system'],
  withSystemText: (system, text) => [stringOf(system), text].filter(Boolean).join('\n\n'),
};
