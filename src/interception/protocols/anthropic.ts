import { isRecord } from '../../base/index.ts';
import { messagesIn } from '../../sessions/index.ts';
import {
  ERROR_TYPES,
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
  totalOf,
} from './protocol.ts';

/**
 * Matches the path of a Claude model on Vertex, which names the model in the path and takes the same body as Anthropic.
 */
const ON_VERTEX = /\/publishers\/anthropic\/models\/([^/:]+)(?::|%3A)(?:streamR|r)awPredict$/;
/**
 * Matches results such as `web_fetch_tool_result`, which the provider produced itself and does not allow to be
 * replaced.
 */
const RAN_AT_PROVIDER = /(?<!^mcp)_tool_result$/;

function roleOf({ field, at, text }: RequestObject): ObjectRole | undefined {
  const type = text('type') ?? '';
  if (type === 'thinking' || type === 'redacted_thinking') return { kind: 'signed' };
  // A compaction summary counts as signed only if it has a signature, because the provider checks no other summary.
  if (type === 'compaction' && text('signature')) return { kind: 'signed' };
  if (type.endsWith('tool_use'))
    return { kind: 'call', id: text('id'), name: text('name') ?? type, arguments: at('input') };
  if (type.endsWith('tool_result')) {
    const replacement = (content: string) => (RAN_AT_PROVIDER.test(type) ? {} : { content });
    return { kind: 'result', id: text('tool_use_id'), replacement };
  }
  if (type === 'base64') return { kind: 'files', data: [at('data')], mediaType: text('media_type') ?? '' };
  return text('file_id') !== undefined || (field === 'source' && type === 'url') ? { kind: 'binary' } : undefined;
}

function usageElement(usage: unknown): ReplyElement {
  const { input_tokens, output_tokens: output, output_tokens_details: details } = fieldsOf(usage);
  const { cache_read_input_tokens: cached, cache_creation_input_tokens: cacheWrite } = fieldsOf(usage);
  const input = totalOf(input_tokens, cached, cacheWrite);
  return { kind: 'metadata', input, cached, cacheWrite, output, reasoning: fieldsOf(details).thinking_tokens };
}

function blockElements({ type, id, name }: JsonFields, base: FieldPath, lane: string): ReplyElement[] {
  if (type === 'text') return [{ kind: 'whole-text', path: [...base, 'text'] }];
  return type === 'tool_use'
    ? [{ kind: 'whole-call', lane, id: stringOf(id), name: stringOf(name), path: [...base, 'input'] }]
    : [];
}

const messageElements = ({ id, content, usage, stop_reason }: JsonFields, base: FieldPath): ReplyElement[] => [
  ...listOf(content).flatMap((block, at) => blockElements(block, [...base, 'content', at], `block ${at}`)),
  { kind: 'metadata', id: stringOf(id), isTruncated: stop_reason === 'max_tokens' },
  usageElement(usage),
];

/**
 * Lists the elements of a reply or stream event. A call made by the provider's own code execution arrives complete, at
 * the start of a message or block.
 */
function elementsIn(data: JsonFields): ReplyElement[] {
  const lane = `block ${data.index}`;
  const [block, delta] = [fieldsOf(data.content_block), fieldsOf(data.delta)];
  switch (data.type) {
    case 'message':
      return messageElements(data, []);
    case 'message_start':
      return messageElements(fieldsOf(data.message), ['message']);
    case 'content_block_start':
      if (block.type === 'text') return [{ kind: 'text', lane, path: ['content_block', 'text'] }];
      if (block.type !== 'tool_use') return [];
      return Object.keys(fieldsOf(block.input)).length > 0
        ? blockElements(block, ['content_block'], lane)
        : [{ kind: 'call', lane, id: String(block.id), name: String(block.name) }];
    case 'content_block_delta':
      if (delta.type === 'text_delta') return [{ kind: 'text', lane, path: ['delta', 'text'] }];
      return delta.type === 'input_json_delta' ? [{ kind: 'arguments', lane, path: ['delta', 'partial_json'] }] : [];
    case 'content_block_stop':
      return [{ kind: 'close', lane }];
    case 'message_delta':
      return [
        usageElement(data.usage),
        { kind: 'metadata', isFinished: Boolean(delta.stop_reason), isTruncated: delta.stop_reason === 'max_tokens' },
      ];
    case 'message_stop':
      return [{ kind: 'metadata', isFinished: true, isLast: true }];
    default:
      return errorElementsIn(data);
  }
}

function withoutStoppedCalls(data: JsonFields, stops: StoppedCalls): JsonFields[] {
  const { type, index } = data;
  for (const message of [data, data.message, data.delta].filter(isRecord)) {
    if (stops.allCallsStopped && message.stop_reason === 'tool_use') message.stop_reason = 'end_turn';
    if (!Array.isArray(message.content)) continue;
    message.content = message.content.map((block, at) => {
      const text = stops.noticeFor(`block ${at}`);
      return text === undefined ? block : { type: 'text', text };
    });
  }
  const text = stops.noticeFor(`block ${index}`);
  if (text === undefined || type === 'content_block_stop') return [data];
  if (type !== 'content_block_start') return [];
  return [
    { type, index, content_block: { type: 'text', text: '' } },
    { type: 'content_block_delta', index, delta: { type: 'text_delta', text } },
  ];
}

/** Anthropic's Messages API, at Anthropic and on Vertex. */
export const anthropic: ProviderProtocol = {
  name: 'anthropic',
  routeOf(path) {
    const [, model] = ON_VERTEX.exec(path) ?? [];
    if (model === 'count-tokens' || path.endsWith('/messages/count_tokens')) return { kind: 'plain' };
    return model || /(^|\/v1)\/messages$/.test(path) ? { kind: 'turn', model } : undefined;
  },
  history: 'messages',
  system: ['system'],
  roleOf,
  signedFields: setOf('signature encrypted_content encrypted_index encrypted_stdout resumption fallback_credit_token'),
  userDataFields: setOf('metadata input_schema input_examples output_schema schema'),
  messagesIn: (value, isSystem) =>
    messagesIn(isSystem || !isRecord(value) ? { role: isSystem ? 'system' : 'user', content: value } : value),
  withSystemText: (system, text) =>
    Array.isArray(system) ? [...system, { type: 'text', text }] : [stringOf(system), text].filter(Boolean).join('\n\n'),
  withCacheMark({ content, ...message }) {
    const blocks: JsonFields[] = typeof content === 'string' ? [{ type: 'text', text: content }] : listOf(content);
    // The mark goes on the last block that can carry one. Thinking blocks and empty texts cannot.
    const last = blocks.findLastIndex(({ type, text }) => !String(type).endsWith('thinking') && text !== '');
    return {
      ...message,
      content: blocks.map((block, at) => (at === last ? { ...block, cache_control: { type: 'ephemeral' } } : block)),
    };
  },
  storedHistory: {
    threadOf(field) {
      const thread = field('thread');
      return isRecord(thread) ? { previousResponse: stringOf(thread.previous_message_id) } : undefined;
    },
    resultItem: ({ id }, content) => ({
      role: 'user',
      content: [{ type: 'tool_result', tool_use_id: id, content, is_error: true }],
    }),
  },
  elementsIn,
  withoutStoppedCalls,
  errorOf: ({ status, message, tooLong }) => ({
    body: {
      type: 'error',
      error: {
        type: ERROR_TYPES[status] ?? 'api_error',
        message: tooLong
          ? `prompt is too long: ${tooLong.needed} tokens > ${tooLong.maxTokens} maximum (Docket's budget)`
          : message,
      },
    },
  }),
};
