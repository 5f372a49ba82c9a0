import { isRecord } from '../../base/index.ts';
import { anthropic } from './anthropic.ts';
import { fileRoleOf, openaiChat } from './openai-chat.ts';
import {
  errorElementsIn,
  type FieldPath,
  fieldsOf,
  type JsonFields,
  listOf,
  type ObjectRole,
  type ProviderProtocol,
  type ReplyElement,
  type RequestObject,
  type StoppedCalls,
  setOf,
  stringOf,
} from './protocol.ts';

/** The calls that the client runs, each with the field that holds its arguments. */
const ARGUMENT_FIELDS = new Map([
  ['function_call', 'arguments'],
  ['custom_tool_call', 'input'],
  ['local_shell_call', 'action'],
  ['shell_call', 'action'],
  ['apply_patch_call', 'operation'],
  ['computer_call', 'action'],
]);

const toolNameOf = (name: unknown, type: unknown): string => stringOf(name) ?? String(type).replace(/_call$/, '');

const outputWithText = (line: string, type: string): unknown =>
  type === 'shell_call_output' ? [{ stdout: line, stderr: '', outcome: { type: 'exit', exit_code: 0 } }] : line;

function roleOf(object: RequestObject): ObjectRole | undefined {
  const { at, text } = object;
  const type = text('type') ?? '';
  if (type === 'reasoning') return { kind: 'signed' };
  if (type === 'image_generation_call') return { kind: 'files', data: [at('result')], mediaType: 'image/png' };
  const id = text('call_id') ?? text('id');
  if (type.endsWith('_call_output'))
    return { kind: 'result', id, replacement: (line) => ({ output: outputWithText(line, type) }) };
  if (type.endsWith('_call')) {
    const args = at('actions') ?? at(ARGUMENT_FIELDS.get(type) ?? 'arguments');
    return { kind: 'call', id, name: toolNameOf(text('name'), type), arguments: args };
  }
  return fileRoleOf(object);
}

const partElement = ({ type }: JsonFields, base: FieldPath): ReplyElement => ({
  kind: 'whole-text',
  path: [...base, type === 'refusal' ? 'refusal' : 'text'],
});

function itemElements(item: JsonFields, base: FieldPath, lane: string): ReplyElement[] {
  const { type, name, call_id: id, content } = item;
  const field = type === 'computer_call' && item.actions ? 'actions' : ARGUMENT_FIELDS.get(String(type));
  if (field)
    return [{ kind: 'whole-call', lane, id: stringOf(id), name: toolNameOf(name, type), path: [...base, field] }];
  return type === 'message' ? listOf(content).map((part, at) => partElement(part, [...base, 'content', at])) : [];
}

function responseElements(response: JsonFields, base: FieldPath, hasEnded = false): ReplyElement[] {
  const usage = fieldsOf(response.usage);
  const { cached_tokens: cached, cache_write_tokens: cacheWrite } = fieldsOf(usage.input_tokens_details);
  const { reasoning_tokens: reasoning } = fieldsOf(usage.output_tokens_details);
  const isFinished = hasEnded || response.status === 'completed' || response.status === 'incomplete';
  return [
    ...listOf(response.output).flatMap((item, at) => itemElements(item, [...base, 'output', at], `item ${at}`)),
    { kind: 'metadata', input: usage.input_tokens, cached, cacheWrite, output: usage.output_tokens, reasoning },
    { kind: 'metadata', id: stringOf(response.id), isFinished, isLast: hasEnded },
    { kind: 'metadata', isTruncated: fieldsOf(response.incomplete_details).reason === 'max_output_tokens' },
    ...errorElementsIn(response),
  ];
}

/** Lists the elements of a reply or stream event. A stream's closing events repeat in full what came in deltas. */
function elementsIn(data: JsonFields): ReplyElement[] {
  const lane = `item ${data.output_index}`;
  const item = fieldsOf(data.item);
  const type = stringOf(data.type)?.replace('response.', '');
  switch (type) {
    case undefined:
      return responseElements(data, []);
    case 'output_item.added':
      return ARGUMENT_FIELDS.has(String(item.type))
        ? [{ kind: 'call', lane, id: String(item.call_id), name: toolNameOf(item.name, item.type) }]
        : [];
    case 'output_text.delta':
    case 'refusal.delta':
      return [{ kind: 'text', lane, path: ['delta'] }];
    case 'function_call_arguments.delta':
    case 'custom_tool_call_input.delta':
      return [{ kind: 'arguments', lane, path: ['delta'] }];
    case 'output_text.done':
    case 'refusal.done':
      return [
        { kind: 'close', lane },
        { kind: 'whole-text', path: ['refusal' in data ? 'refusal' : 'text'] },
      ];
    case 'content_part.done':
      return [partElement(fieldsOf(data.part), ['part'])];
    case 'function_call_arguments.done':
      return [{ kind: 'whole-call', lane, path: ['arguments'] }];
    case 'custom_tool_call_input.done':
      return [{ kind: 'whole-call', lane, path: ['input'] }];
    case 'output_item.done':
      return itemElements(item, ['item'], lane);
    case 'error':
      return errorElementsIn({ error: data });
    default:
      return data.response
        ? responseElements(fieldsOf(data.response), ['response'], type === 'completed' || type === 'incomplete')
        : [];
  }
}

const textPart = (text: string): JsonFields => ({ type: 'output_text', text, annotations: [] });

const messageFor = ({ call_id }: JsonFields, text: string): JsonFields => ({
  type: 'message',
  id: `msg_stopped_${call_id}`,
  role: 'assistant',
  status: 'completed',
  content: [textPart(text)],
});

function withoutStoppedCalls(data: JsonFields, stops: StoppedCalls): JsonFields[] {
  const response = isRecord(data.response) ? data.response : data;
  if (Array.isArray(response.output)) {
    response.output = listOf(response.output).map((item, at) => {
      const text = ARGUMENT_FIELDS.has(String(item.type)) ? stops.noticeFor(`item ${at}`) : undefined;
      return text === undefined ? item : messageFor(item, text);
    });
  }
  const { type, output_index, sequence_number } = data;
  const lane = `item ${output_index}`;
  const item = fieldsOf(data.item);
  const isOfCall = data.item ? ARGUMENT_FIELDS.has(String(item.type)) : /_call_/.test(String(type));
  const text = isOfCall ? stops.noticeFor(lane) : undefined;
  if (text === undefined) return [data];

  const message = messageFor(item, text);
  const event = (name: string, fields: JsonFields) => ({
    type: `response.${name}`,
    sequence_number,
    output_index,
    ...fields,
  });
  const inPart = { item_id: message.id, content_index: 0 };
  const opening = [event('output_item.added', { item: { ...message, status: 'in_progress', content: [] } })];
  const rest = [
    event('content_part.added', { ...inPart, part: textPart('') }),
    event('output_text.delta', { ...inPart, delta: text }),
    event('output_text.done', { ...inPart, text }),
    event('content_part.done', { ...inPart, part: textPart(text) }),
    event('output_item.done', { item: message }),
  ];
  return [...(stops.opens(lane) ? opening : []), ...(type === 'response.output_item.done' ? rest : [])];
}

/** OpenAI's Responses API, and the Conversations API that stores its history. */
export const openaiResponses: ProviderProtocol = {
  name: 'openai-responses',
  routeOf(path) {
    if (path.endsWith('/responses')) return { kind: 'turn' };
    if (/\/responses\/(compact|input_tokens)$/.test(path)) return { kind: 'plain' };
    const [, conversation] = /\/conversations\/([^/]+)\/items$/.exec(path) ?? [];
    if (conversation) return { kind: 'turn', history: 'items', conversation };
    return /\/conversations(\/[^/]+)?$/.test(path) ? { kind: 'plain', history: 'items' } : undefined;
  },
  history: 'input',
  parts: { field: 'content', of: (text) => ({ type: 'input_text', text }) },
  system: ['instructions'],
  roleOf,
  signedFields: setOf('encrypted_content fingerprint'),
  userDataFields: setOf('metadata output_schema parameters schema variables'),
  messagesIn: anthropic.messagesIn,
  withSystemText: (system, text) => [stringOf(system), text].filter(Boolean).join('\n\n'),
  storedHistory: {
    // This never returns undefined, because any request may be stored and may point to stored items by their ids.
    threadOf: (field) => ({
      previousResponse: stringOf(field('previous_response_id')),
      conversation: stringOf(field('conversation')) ?? stringOf(fieldsOf(field('conversation')).id),
    }),
    resultItem({ id, name, arguments: args }, text) {
      // Only a call's name and arguments are recorded, but they are enough to infer its type.
      const isBuiltIn = /^(local_shell|apply_patch)$/.test(name)
        ? /^\{\s*"type"/.test(args)
        : name === 'shell' && args.includes('"commands"');
      const type = `${isBuiltIn ? name : /^\s*\{/.test(args) ? 'function' : 'custom_tool'}_call_output`;
      const status = type === 'apply_patch_call_output' ? 'failed' : undefined;
      return { type, call_id: id, status, output: outputWithText(text, type) };
    },
  },
  unreviewableSetting: (field) => (field('background') === true ? 'background' : undefined),
  elementsIn,
  withoutStoppedCalls,
  errorOf: openaiChat.errorOf,
};
