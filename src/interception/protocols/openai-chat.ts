import { isRecord } from '../../base/index.ts';
import { anthropic } from './anthropic.ts';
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
} from './protocol.ts';

const CHUNK = 'chat.completion.chunk';

/**
 * Recognises files and images, which use the same fields in both of OpenAI's APIs. A `data:` URL is not handled here,
 * because it is scanned wherever it appears.
 */
export function fileRoleOf({ field, at, text }: RequestObject): ObjectRole | undefined {
  if (field === 'input_audio') return { kind: 'files', data: [at('data')], mediaType: `audio/${text('format')}` };
  if (text('file_data')?.startsWith('data:') === false)
    return { kind: 'files', data: [at('file_data')], mediaType: '' };
  const url = field === 'image_url' ? text('url') : text('image_url');
  return (text('file_id') ?? text('file_url')) || /^https?:/.test(url ?? '') ? { kind: 'binary' } : undefined;
}

function roleOf(object: RequestObject): ObjectRole | undefined {
  const { field, at, text } = object;
  if (field === 'tool_calls') {
    const [holder, input] = at('custom', 'name') ? ['custom', 'input'] : ['function', 'arguments'];
    return { kind: 'call', id: text('id'), name: text(holder, 'name') ?? '', arguments: at(holder, input) };
  }
  // The older `function_call` form has no id, so its result is matched by name.
  if (field === 'function_call')
    return { kind: 'call', id: undefined, name: text('name') ?? '', arguments: at('arguments') };
  if (text('role') === 'tool' || text('role') === 'function')
    return { kind: 'result', id: text('tool_call_id'), name: text('name'), replacement: (content) => ({ content }) };
  // Anthropic's blocks are recognised too, because routers such as LiteLLM accept them on this route.
  return fileRoleOf(object) ?? anthropic.roleOf(object);
}

const choiceLane = (choice: JsonFields, at: number): string => `choice ${choice.index ?? at}`;
const callLane = (lane: string, call: JsonFields, position: number): string => `${lane} call ${call.index ?? position}`;

/** Picks the field to read, because some servers send both `message` and `delta`, whether or not they stream. */
const messageFieldOf = (choice: JsonFields, data: JsonFields): 'message' | 'delta' =>
  isRecord(choice.message) && !(data.object === CHUNK && isRecord(choice.delta)) ? 'message' : 'delta';

function choiceElements(choice: JsonFields, at: number, data: JsonFields): ReplyElement[] {
  const messageField = messageFieldOf(choice, data);
  const [base, message] = [['choices', at, messageField], fieldsOf(choice[messageField])];
  const lane = choiceLane(choice, at);
  const callElements = (
    callKey: string,
    id: string | undefined,
    name: string | undefined,
    inner: FieldPath,
  ): ReplyElement[] => {
    // A call with no id, name or arguments is ignored, because some servers send every field empty even when there is
    // no call.
    if (!id && !name && !inner.reduce((value: unknown, key) => Object(value)[key], message)) return [];
    const path = [...base, ...inner];
    if (messageField === 'message') return [{ kind: 'whole-call', lane: callKey, id, name, path }];
    return [
      { kind: 'call', lane: callKey, id: id ?? '', name: name ?? '' },
      { kind: 'arguments', lane: callKey, path },
    ];
  };
  const elements = ['content', 'refusal'].map((field): ReplyElement => {
    const path = [...base, field];
    return messageField === 'message' ? { kind: 'whole-text', path } : { kind: 'text', lane: `${lane} ${field}`, path };
  });
  for (const [position, call] of listOf(message.tool_calls).entries()) {
    const [holder, field] = call.custom ? ['custom', 'input'] : ['function', 'arguments'];
    const [id, name] = [stringOf(call.id), stringOf(fieldsOf(call[holder]).name)];
    elements.push(...callElements(callLane(lane, call, position), id, name, ['tool_calls', position, holder, field]));
  }
  if (isRecord(message.function_call)) {
    const name = stringOf(message.function_call.name);
    elements.push(...callElements(`${lane} function`, name, name, ['function_call', 'arguments']));
  }
  if (choice.finish_reason)
    elements.push(
      { kind: 'close', lane },
      { kind: 'metadata', isFinished: true, isTruncated: choice.finish_reason === 'length' },
    );
  return elements;
}

function withoutStoppedCalls(data: JsonFields, stops: StoppedCalls): JsonFields[] {
  for (const [at, choice] of listOf(data.choices).entries()) {
    const message = fieldsOf(choice[messageFieldOf(choice, data)]);
    const lane = choiceLane(choice, at);
    const isStopped = (callKey: string): boolean => {
      const notice = stops.noticeFor(callKey);
      if (notice !== undefined && stops.opens(callKey)) message.content = (stringOf(message.content) ?? '') + notice;
      return notice !== undefined;
    };
    const calls = listOf(message.tool_calls).flatMap((call, position) => {
      const callKey = callLane(lane, call, position);
      if (isStopped(callKey)) return [];
      // The remaining calls are renumbered, because clients collect the deltas in an array by this index and fail if it
      // has a gap.
      return typeof call.index === 'number'
        ? { ...call, index: Math.max(0, call.index - stops.countBefore(callKey)) }
        : call;
    });
    if (message.tool_calls) message.tool_calls = calls.length > 0 ? calls : undefined;
    if (message.function_call && isStopped(`${lane} function`)) message.function_call = undefined;
    if (stops.allCallsStopped && /^(tool_calls|function_call)$/.test(String(choice.finish_reason)))
      choice.finish_reason = 'stop';
  }
  return [data];
}

function usageElement(usage: JsonFields): ReplyElement {
  const { cached_tokens: cached, cache_write_tokens: cacheWrite } = fieldsOf(usage.prompt_tokens_details);
  const { reasoning_tokens: reasoning } = fieldsOf(usage.completion_tokens_details);
  return {
    kind: 'metadata',
    input: usage.prompt_tokens,
    cached,
    cacheWrite,
    output: usage.completion_tokens,
    reasoning,
  };
}

/** OpenAI's Chat Completions API, which most other servers implement too. */
export const openaiChat: ProviderProtocol = {
  name: 'openai-chat',
  routeOf(path) {
    if (path.endsWith('/chat/completions')) return { kind: 'turn' };
    return /\/(completions|embeddings|moderations)$/.test(path) ? { kind: 'plain' } : undefined;
  },
  history: 'messages',
  system: [],
  roleOf,
  signedFields: setOf('signature thought_signature encrypted_content reasoning_details thinking_blocks'),
  userDataFields: setOf('metadata input_schema parameters schema'),
  messagesIn: anthropic.messagesIn,
  elementsIn(data) {
    const choices = listOf(data.choices).flatMap((choice, at) => choiceElements(choice, at, data));
    return [...choices, usageElement(fieldsOf(data.usage)), ...errorElementsIn(data)];
  },
  withoutStoppedCalls,
  errorOf: ({ status, code, message, tooLong }) => ({
    body: {
      error: {
        message: tooLong
          ? `This model's maximum context length is ${tooLong.maxTokens} tokens. However, your messages resulted in ${tooLong.needed} tokens. (Docket's budget)`
          : message,
        type: ERROR_TYPES[status] ?? 'api_error',
        param: tooLong ? 'messages' : null,
        code: tooLong ? 'context_length_exceeded' : code,
      },
    },
  }),
};
