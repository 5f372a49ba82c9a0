import { isRecord } from '../../base/index.ts';
import type { MessageInput } from '../../sessions/index.ts';
import {
  errorElementsIn,
  type FieldPath,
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

const METHOD = /\/(?:models|tunedModels|endpoints)\/([^/:]+)(?::|%3A)(\w+)$/;
const PLAIN_METHODS = setOf('countTokens computeTokens embedContent batchEmbedContents');
const STATUSES: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
};

/**
 * Converts a field name to snake case. Google's servers accept every field of a request in both camel case and snake
 * case.
 */
const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const memberIn = (fields: JsonFields, name: string): unknown => fields[name] ?? fields[snakeCase(name)];

function roleOf({ field, at, text }: RequestObject): ObjectRole | undefined {
  const blob = ['inlineData', 'inline_data'].find((name) => at(name, 'data'));
  if (blob) {
    const mediaType = text(blob, 'mimeType') ?? text(blob, 'mime_type') ?? '';
    return { kind: 'files', data: [at(blob, 'data')], mediaType, replacement: (line) => ({ text: line }) };
  }
  const [id, name] = [text('id'), text('name')];
  switch (snakeCase(field)) {
    case 'function_call':
      return { kind: 'call', id, name: name ?? '', arguments: at('args') };
    case 'function_response':
      return { kind: 'result', id, name, replacement: (output) => ({ response: { output }, parts: [] }) };
    case 'file_data':
      return { kind: 'binary' };
    default:
      return undefined;
  }
}

/**
 * Converts one part of a message. A call is recorded with its name as its id, because the id is optional and some
 * clients add one that the reply did not have.
 */
function partOf(part: JsonFields): MessagePart[] {
  const [call, result] = [memberIn(part, 'functionCall'), memberIn(part, 'functionResponse')];
  if (isRecord(call))
    return [{ call: { id: String(call.name), name: String(call.name), arguments: jsonOf(call.args) } }];
  if (isRecord(result)) {
    const values = Object.values(fieldsOf(result.response));
    return [{ id: String(result.name), result: jsonOf(values.length === 1 ? values[0] : result.response) }];
  }
  if (typeof part.text === 'string') return part.thought ? [] : [part.text];
  const file = memberIn(part, 'inlineData') ?? memberIn(part, 'fileData');
  return isRecord(file) ? [`[${memberIn(file, 'mimeType') ?? 'file'}]`] : [];
}

const partsIn = (content: unknown): JsonFields[] =>
  typeof content === 'string' ? [{ text: content }] : listOf([fieldsOf(content).parts ?? []].flat());

const messagesIn = (content: unknown, isSystem: boolean): MessageInput[] =>
  messagesOfParts(
    isSystem ? 'system' : fieldsOf(content).role === 'model' ? 'assistant' : 'user',
    partsIn(content).flatMap(partOf),
  );

function candidateElements({ content, finishReason }: JsonFields, at: number): ReplyElement[] {
  const lane = `candidate ${at}`;
  const elements = partsIn(content).flatMap(({ functionCall: call, thought }, position): ReplyElement[] => {
    const base: FieldPath = ['candidates', at, 'content', 'parts', position];
    if (!isRecord(call)) return thought ? [] : [{ kind: 'text', lane, path: [...base, 'text'] }];
    const [name, path] = [stringOf(call.name), [...base, 'functionCall', 'args']];
    return [{ kind: 'whole-call', lane: `${lane} part ${position}`, id: name, name, path, isNew: true }];
  });
  return finishReason
    ? [
        ...elements,
        { kind: 'close', lane },
        { kind: 'metadata', isFinished: true, isTruncated: finishReason === 'MAX_TOKENS' },
      ]
    : elements;
}

function elementsIn(data: JsonFields): ReplyElement[] {
  const { promptTokenCount: input, cachedContentTokenCount: cached } = fieldsOf(data.usageMetadata);
  const { candidatesTokenCount: written, thoughtsTokenCount: reasoning } = fieldsOf(data.usageMetadata);
  const isFinished = Boolean(fieldsOf(data.promptFeedback).blockReason);
  return [
    ...listOf(data.candidates).flatMap(candidateElements),
    { kind: 'metadata', input, cached, output: totalOf(written, reasoning) ?? reasoning, reasoning, isFinished },
    ...errorElementsIn(data),
  ];
}

/**
 * Replaces stopped calls with their notices. Only the first call of a reply carries the thought signature, and Gemini
 * expects it back, so it moves to the first remaining call.
 */
function withoutStoppedCalls(data: JsonFields, stops: StoppedCalls): JsonFields[] {
  for (const [at, { content }] of listOf(data.candidates).entries()) {
    const parts = partsIn(content);
    const stopped = parts.filter((part, position) => {
      const text = part.functionCall && stops.noticeFor(`candidate ${at} part ${position}`);
      return text && Object.assign(part, { functionCall: undefined, text });
    });
    const [signed, next] = [stopped.find((part) => part.thoughtSignature), parts.find((part) => part.functionCall)];
    if (signed && next && !next.thoughtSignature)
      [next.thoughtSignature, signed.thoughtSignature] = [signed.thoughtSignature, undefined];
  }
  return [data];
}

/** Gemini's `generateContent`, at Google AI and on Vertex. */
export const gemini: ProviderProtocol = {
  name: 'gemini',
  routeOf(path) {
    const [, model, method = ''] = METHOD.exec(path) ?? [];
    if (/^(streamG|g)enerateContent$/.test(method)) return { kind: 'turn', model };
    return PLAIN_METHODS.has(method) || path.endsWith('/cachedContents') ? { kind: 'plain', model } : undefined;
  },
  history: 'contents',
  parts: { field: 'parts', of: (text) => ({ text }) },
  system: ['systemInstruction', 'system_instruction'],
  roleOf,
  signedFields: setOf('thoughtSignature thought_signature'),
  userDataFields: setOf(`
    response labels partMetadata parameters parametersJsonSchema parameters_json_schema
    responseSchema response_schema responseJsonSchema response_json_schema`),
  messagesIn,
  withSystemText: (system, text) => ({ ...fieldsOf(system), parts: [...partsIn(system), { text }] }),
  unreviewableSetting: (field) =>
    /"stream_?function_?call_?arguments":true/i.test(jsonOf(field('toolConfig') ?? field('tool_config')))
      ? 'streamFunctionCallArguments'
      : undefined,
  elementsIn,
  withoutStoppedCalls,
  errorOf: ({ status, message, tooLong }) => ({
    body: {
      error: {
        code: status,
        message: tooLong
          ? `The input token count (${tooLong.needed}) exceeds the maximum number of tokens allowed (${tooLong.maxTokens}). (Docket's budget)`
          : message,
        status: STATUSES[status] ?? 'INTERNAL',
      },
    },
  }),
};
