import { isRecord } from '../../base/index.ts';
import type { MessageInput } from '../../sessions/index.ts';
import { anthropic } from './anthropic.ts';
import {
  errorElementsIn,
  fieldsOf,
  type JsonFields,
  jsonOf,
  listOf,
  type MessagePart,
  messagesOfParts,
  type ObjectRole,
  type ProviderProtocol,
  type ReplyElement,
  type RequestObject,
  type StoppedCalls,
  setOf,
  stringOf,
  totalOf,
} from './protocol.ts';

const OPERATION = /\/model\/(.+)\/(converse|converse-stream|invoke|invoke-with-response-stream|count-tokens)$/;
const TEXT_FORMATS = setOf('txt md csv html');
const EXCEPTIONS: Record<number, string> = {
  400: 'ValidationException',
  401: 'AccessDeniedException',
  403: 'AccessDeniedException',
  404: 'ResourceNotFoundException',
  429: 'ThrottlingException',
  503: 'ServiceUnavailableException',
};

function operationOf(path: string): { model: string; operation: string } {
  const [, model = '', operation = ''] = OPERATION.exec(path) ?? [];
  return { model: model.replaceAll('%3A', ':').replaceAll('%2F', '/'), operation };
}

function roleOf({ field, at, text }: RequestObject): ObjectRole | undefined {
  const id = text('toolUseId');
  if (field === 'toolUse') return { kind: 'call', id, name: text('name') ?? '', arguments: at('input') };
  if (field === 'toolResult') return { kind: 'result', id, replacement: (line) => ({ content: [{ text: line }] }) };
  if (field === 'invokeModel') return { kind: 'request', data: at('body'), protocol: anthropic };
  if (field === 's3Location') return { kind: 'binary' };
  if (!at('source', 'bytes')) return undefined;
  const format = text('format');
  const isText = field === 'document' && (format === undefined || TEXT_FORMATS.has(format));
  return { kind: 'files', data: [at('source', 'bytes')], mediaType: isText ? '' : `${field}/${format}` };
}

function partOf(block: JsonFields): MessagePart[] {
  const { text, json, toolUse: call, toolResult: result, reasoningContent, cachePoint } = block;
  if (isRecord(call))
    return [{ call: { id: String(call.toolUseId), name: String(call.name), arguments: jsonOf(call.input) } }];
  if (isRecord(result))
    return [{ id: String(result.toolUseId), result: listOf(result.content).flatMap(partOf).map(jsonOf).join('\n\n') }];
  if (reasoningContent || cachePoint) return [];
  return [(text ?? json) === undefined ? `[${Object.keys(block)[0]}]` : jsonOf(text ?? json)];
}

const messagesIn = (value: unknown, isSystem: boolean): MessageInput[] =>
  messagesOfParts(
    isSystem ? 'system' : fieldsOf(value).role === 'assistant' ? 'assistant' : 'user',
    listOf(isSystem ? value : fieldsOf(value).content).flatMap(partOf),
  );

const truncationElement = ({ stopReason }: JsonFields): ReplyElement => ({
  kind: 'metadata',
  isTruncated: stopReason === 'max_tokens',
});

function usageElement(usage: unknown): ReplyElement {
  const {
    inputTokens,
    cacheReadInputTokens: cached,
    cacheWriteInputTokens: cacheWrite,
    outputTokens: output,
  } = fieldsOf(usage);
  return { kind: 'metadata', input: totalOf(inputTokens, cached, cacheWrite), cached, cacheWrite, output };
}

const laneOf = (event: unknown): string => `block ${fieldsOf(event).contentBlockIndex}`;
const contentOf = ({ output }: JsonFields): JsonFields[] => listOf(fieldsOf(fieldsOf(output).message).content);

/** Lists the elements of a reply or stream event. A stream event is an object whose only key is the event's type. */
function elementsIn(data: JsonFields): ReplyElement[] {
  const { contentBlockStart: start, contentBlockDelta: delta, contentBlockStop: stop, messageStop, metadata } = data;
  if (isRecord(start)) {
    const { toolUseId: id, name } = fieldsOf(fieldsOf(start.start).toolUse);
    return name ? [{ kind: 'call', lane: laneOf(start), id: String(id), name: String(name) }] : [];
  }
  if (isRecord(delta)) {
    const [lane, base] = [laneOf(delta), ['contentBlockDelta', 'delta']];
    return [
      { kind: 'text', lane, path: [...base, 'text'] },
      { kind: 'arguments', lane, path: [...base, 'toolUse', 'input'] },
    ];
  }
  if (stop) return [{ kind: 'close', lane: laneOf(stop) }];
  if (messageStop)
    return [{ kind: 'close' }, { kind: 'metadata', isFinished: true }, truncationElement(fieldsOf(messageStop))];
  if (metadata) return [usageElement(fieldsOf(metadata).usage)];
  const blocks = contentOf(data).map(({ toolUse: call }, at): ReplyElement => {
    const base = ['output', 'message', 'content', at];
    if (!isRecord(call)) return { kind: 'whole-text', path: [...base, 'text'] };
    const [id, name] = [stringOf(call.toolUseId), stringOf(call.name)];
    return { kind: 'whole-call', lane: `block ${at}`, id, name, path: [...base, 'toolUse', 'input'] };
  });
  return [
    ...blocks,
    usageElement(data.usage),
    truncationElement(data),
    ...errorElementsIn({ error: data.error ?? data.message }),
  ];
}

function withoutStoppedCalls(data: JsonFields, stops: StoppedCalls): JsonFields[] {
  const ending = isRecord(data.messageStop) ? data.messageStop : data;
  if (stops.allCallsStopped && ending.stopReason === 'tool_use') ending.stopReason = 'end_turn';
  for (const [at, block] of contentOf(data).entries()) {
    const text = stops.noticeFor(`block ${at}`);
    if (text !== undefined) Object.assign(block, { toolUse: undefined, text });
  }
  const { contentBlockStart: start, contentBlockDelta: delta } = data;
  const text = stops.noticeFor(laneOf(start ?? delta));
  if (text === undefined) return [data];
  return isRecord(start)
    ? [{ contentBlockDelta: { contentBlockIndex: start.contentBlockIndex, delta: { text } } }]
    : [];
}

const errorOf: ProviderProtocol['errorOf'] = ({ status, message, tooLong }) => ({
  body: { message: tooLong ? `Input is too long for requested model. ${message}` : message },
  headers: { 'x-amzn-errortype': EXCEPTIONS[status] ?? 'InternalServerException' },
});

/** Bedrock's Converse API. Amazon's Nova models take the same body through `invoke`. */
export const bedrockConverse: ProviderProtocol = {
  name: 'bedrock-converse',
  routeOf(path, body) {
    const { model, operation } = operationOf(path);
    const isInvoked = operation.startsWith('invoke');
    if (operation === 'count-tokens' || (isInvoked && model.includes('embed'))) return { kind: 'plain', model };
    const isNova = isInvoked && model.includes('amazon.nova') && body.includes('"messages"');
    return isNova || operation.startsWith('converse') ? { kind: 'turn', model } : undefined;
  },
  history: 'messages',
  parts: { field: 'content', of: (text) => ({ text }) },
  system: ['system'],
  roleOf,
  signedFields: setOf('reasoningContent'),
  userDataFields: setOf('json inputSchema requestMetadata promptVariables'),
  messagesIn,
  withSystemText: (system, text) => [...listOf(system), { text }],
  elementsIn,
  withoutStoppedCalls,
  errorOf,
};

/**
 * Claude models through Bedrock's `invoke`, which uses the model's own format. The format is also detected from the
 * body, because the ARN of an inference profile does not name the model.
 */
export const bedrockAnthropic: ProviderProtocol = {
  ...anthropic,
  name: 'bedrock-anthropic',
  routeOf(path, body) {
    const { model, operation } = operationOf(path);
    const isClaude = model.includes('anthropic.') || body.includes('"anthropic_version"');
    return operation.startsWith('invoke') && isClaude ? { kind: 'turn', model } : undefined;
  },
  errorOf,
};
