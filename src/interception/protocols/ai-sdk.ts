import { reportedBySdk } from '../../context/index.ts';
import type { MessageInput } from '../../sessions/index.ts';
import { openaiChat } from './openai-chat.ts';
import {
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
} from './protocol.ts';

function roleOf({ field, at, text }: RequestObject): ObjectRole | undefined {
  if (field === 'providerOptions') return { kind: 'settings' };
  if (field === 'output' && text('type') !== 'content') return { kind: 'user-data' };
  const [id, name] = [text('toolCallId'), text('toolName')];
  switch (text('type')) {
    case 'reasoning':
    case 'reasoning-file':
      return { kind: 'signed' };
    case 'tool-call':
      return { kind: 'call', id, name: name ?? '', arguments: at('input') };
    case 'tool-result':
      return { kind: 'result', id, name, replacement: (value) => ({ output: { type: 'text', value } }) };
    case 'attachment':
      if (at('base64')) return { kind: 'files', data: [at('base64')], mediaType: text('mediaType') ?? '' };
      return at('text') ? undefined : { kind: 'binary' };
    default:
      return undefined;
  }
}

function outputText({ type, value, reason }: JsonFields): string {
  if (type === 'content') return listOf(value).flatMap(partOf).map(jsonOf).join('\n\n');
  return type === 'execution-denied' ? (stringOf(reason) ?? 'The call was denied.') : jsonOf(value);
}

function partOf({ type, text, mediaType, toolCallId, toolName, input, output }: JsonFields): MessagePart[] {
  const [id, name] = [String(toolCallId), String(toolName)];
  if (type === 'tool-call') return [{ call: { id, name, arguments: jsonOf(input) } }];
  if (type === 'tool-result') return [{ id, name, result: outputText(fieldsOf(output)) }];
  if (type === 'attachment') return [`[${mediaType ?? 'file'}]`];
  return type === 'text' ? [String(text)] : [];
}

function messagesIn(message: unknown): MessageInput[] {
  const { role, content } = fieldsOf(message);
  const parts = typeof content === 'string' ? [content] : listOf(content).flatMap(partOf);
  return role === 'tool' && parts.length === 0 ? [] : messagesOfParts(role as MessageInput['role'], parts);
}

const laneOf = ({ toolCallId, id }: JsonFields): string => `call ${toolCallId ?? id}`;

function callElements(part: JsonFields, path: (string | number)[]): ReplyElement[] {
  const [id, name] = [stringOf(part.toolCallId), stringOf(part.toolName)];
  // The provider has already run a `providerExecuted` call, so there is nothing to stop or restore.
  return part.providerExecuted ? [] : [{ kind: 'whole-call', lane: laneOf(part), id, name, path: [...path, 'input'] }];
}

function usageElement({ usage, finishReason }: JsonFields): ReplyElement {
  const isTruncated = Object(finishReason).unified === 'length';
  return { kind: 'metadata', ...reportedBySdk(usage), isTruncated, isFinished: true, isLast: true };
}

function elementsIn(data: JsonFields): ReplyElement[] {
  switch (data.type) {
    case undefined:
      return listOf(data.content)
        .flatMap((part, at): ReplyElement[] => {
          if (part.type === 'tool-call') return callElements(part, ['content', at]);
          return part.type === 'text' ? [{ kind: 'whole-text', path: ['content', at, 'text'] }] : [];
        })
        .concat(usageElement(data));
    case 'text-delta':
      return [{ kind: 'text', lane: `text ${data.id}`, path: ['delta'] }];
    case 'text-end':
      return [{ kind: 'close', lane: `text ${data.id}` }];
    case 'tool-input-start':
      return data.providerExecuted
        ? []
        : [{ kind: 'call', lane: laneOf(data), id: String(data.id), name: String(data.toolName) }];
    case 'tool-input-delta':
      return [{ kind: 'arguments', lane: laneOf(data), path: ['delta'] }];
    case 'tool-call':
      return callElements(data, []);
    case 'error':
      return [{ kind: 'metadata', problem: String(data.error) }];
    case 'finish':
      return [usageElement(data)];
    default:
      return [];
  }
}

function withoutStoppedCalls(data: JsonFields, stops: StoppedCalls): JsonFields[] {
  const reason = fieldsOf(data.finishReason);
  if (stops.allCallsStopped && reason.unified === 'tool-calls') reason.unified = 'stop';
  const noticeFor = (part: JsonFields) =>
    /^tool-(call|input-)/.test(String(part.type)) ? stops.noticeFor(laneOf(part)) : undefined;
  if (data.content) {
    data.content = listOf(data.content).map((part) => {
      const text = noticeFor(part);
      return text === undefined ? part : { type: 'text', text };
    });
  }
  const delta = noticeFor(data);
  if (delta === undefined) return [data];
  const id = `stopped-${data.toolCallId}`;
  return data.type === 'tool-call'
    ? [
        { type: 'text-start', id },
        { type: 'text-delta', id, delta },
        { type: 'text-end', id },
      ]
    : [];
}

/**
 * The AI SDK's call options and results as JSON, in versions 3 and 4 of its provider specification. Files are not JSON
 * and differ between the versions, so the middleware converts each to `{ type: 'attachment', mediaType, base64 | text
 * }`.
 */
export const aiSdk: ProviderProtocol = {
  name: 'ai-sdk',
  routeOf: () => undefined,
  history: 'prompt',
  parts: { field: 'content', of: (text) => ({ type: 'text', text }) },
  withCacheMark({ providerOptions, ...message }) {
    const anthropic = { ...fieldsOf(fieldsOf(providerOptions).anthropic), cacheControl: { type: 'ephemeral' } };
    return { ...message, providerOptions: { ...fieldsOf(providerOptions), anthropic } };
  },
  system: [],
  roleOf,
  signedFields: new Set(),
  userDataFields: setOf('tools responseFormat options'),
  messagesIn,
  elementsIn,
  withoutStoppedCalls,
  errorOf: openaiChat.errorOf,
};
