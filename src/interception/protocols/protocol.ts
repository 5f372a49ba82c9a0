import { isRecord, type JsonNode } from '../../base/index.ts';
import type { ReportedUsage } from '../../context/index.ts';
import type { MessageInput } from '../../sessions/index.ts';

/**
 * One provider's wire format, translated to and from the neutral form that policy works on. A protocol only describes
 * what the parts of a request or reply are and where to find them. It makes no decisions, so every rule applies equally
 * to all providers.
 */
export interface ProviderProtocol {
  name: string;
  /** Recognises the paths that belong to this protocol. `body` distinguishes formats that share a path. */
  routeOf(path: string, body: Buffer): Omit<ProviderRoute, 'protocol'> | undefined;

  /** The name of the request field that holds the messages. */
  history: string;
  /** The names of the request field that holds the system prompt. The list is empty if that prompt is a message. */
  system: readonly string[];
  /** Classifies an object in a request. An object without a role has all its strings scanned. */
  roleOf(object: RequestObject): ObjectRole | undefined;
  /** Fields that the provider has signed or encrypted, and rejects if a single byte changes. */
  signedFields: ReadonlySet<string>;
  /** Fields that hold the application's own data. Nothing inside them is protocol structure, whatever its name. */
  userDataFields: ReadonlySet<string>;
  /** Fields that list images as bare strings in base64. */
  imageFields?: ReadonlySet<string>;
  /** Converts one history item, or the value of the system field, to messages. */
  messagesIn(value: unknown, isSystem: boolean): MessageInput[];
  /** Returns the system field with `text` appended. If this method is absent, the text becomes a system message. */
  withSystemText?(system: unknown, text: string): unknown;
  /**
   * The message field that lists its parts, and a function that builds a text part. If this is absent, text is written
   * to `content`.
   */
  parts?: { field: string; of(text: string): unknown };
  /** Returns the history item with a prompt-cache breakpoint. Only providers that need explicit ones define this. */
  withCacheMark?(item: JsonFields): JsonFields;
  /** Support for providers that can store the history, so that a request need not repeat it. */
  storedHistory?: {
    /** Finds the stored history that a request refers to. Returns undefined if the provider stores none for it. */
    threadOf(field: (name: string) => unknown): ProviderThread | undefined;
    /** Builds the history item that answers a call with a text. */
    resultItem(call: ProviderToolCall, text: string): unknown;
  };
  /** Returns the name of a request setting that prevents Docket from reviewing the reply's tool calls, if any. */
  unreviewableSetting?(field: (name: string) => unknown): string | undefined;

  /** Lists the elements of a whole reply, or of one stream event. */
  elementsIn(data: JsonFields): ReplyElement[];
  /** Returns the events that replace this one, with a notice in place of each stopped call. It may modify `data`. */
  withoutStoppedCalls(data: JsonFields, stops: StoppedCalls): JsonFields[];
  /** Builds an error in the shape that the provider's clients expect. */
  errorOf(refusal: GatewayRefusal): { body: object; headers?: Record<string, string> };
}

export interface ProviderRoute {
  protocol: ProviderProtocol;
  /**
   * A `turn` adds to a conversation. A `plain` request, such as a token count or an embedding, gets no tool calls back.
   * In an `unknown` request, Docket can only mask the secrets that it finds.
   */
  kind: 'turn' | 'plain' | 'unknown';
  /** The field that holds the messages, if it is not the protocol's usual one. */
  history?: string;
  /** The model and the provider's conversation id, if the path contains them. */
  model?: string | undefined;
  conversation?: string | undefined;
}

/** A request's reference to a history that the provider stores. */
export interface ProviderThread {
  previousResponse?: string | undefined;
  conversation?: string | undefined;
}

export interface ProviderToolCall {
  id: string;
  name: string;
  /** The arguments as JSON, or as plain text for a tool that takes text. */
  arguments: string;
}

/** An object somewhere in a request. */
export interface RequestObject {
  /** The name of the field that holds the object, or the list that contains it. */
  field: string;
  at(...path: FieldPath): JsonNode | undefined;
  text(...path: FieldPath): string | undefined;
}

/** What an object in a request means to policy. */
export type ObjectRole =
  /** The whole object is signed. */
  | { kind: 'signed' }
  /** The object holds settings for the provider, which no model reads. */
  | { kind: 'settings' }
  /** The object holds the application's own data, so nothing inside it has a role. */
  | { kind: 'user-data' }
  | { kind: 'call'; id: string | undefined; name: string; arguments: JsonNode | undefined }
  /** A tool result. `replacement` returns the output fields with `line` in place of the real output. */
  | { kind: 'result'; id?: string | undefined; name?: string | undefined; replacement(line: string): JsonFields }
  /**
   * Files in base64. An empty media type means that none is stated. If `replacement` is set, the object is a separate
   * part that belongs to the preceding tool result.
   */
  | { kind: 'files'; data: (JsonNode | undefined)[]; mediaType: string; replacement?(line: string): JsonFields }
  /** The object refers to a file that the provider fetches itself, or that is known not to be text. */
  | { kind: 'binary' }
  /** A whole request in base64. */
  | { kind: 'request'; data: JsonNode | undefined; protocol: ProviderProtocol };

export type FieldPath = (string | number)[];

/**
 * One element of a reply: a text, a tool call, a fragment of either, or metadata. A lane identifies one text or call
 * whose fragments may arrive over several events.
 */
export type ReplyElement =
  | { kind: 'text' | 'arguments'; lane: string; path: FieldPath }
  | { kind: 'call'; lane: string; id: string; name: string }
  | { kind: 'close'; lane?: string }
  | { kind: 'whole-text'; path: FieldPath }
  /** A complete call. `isNew` means that no earlier event has mentioned it. */
  | { kind: 'whole-call'; path: FieldPath; lane: string; id?: string; name?: string; isNew?: boolean }
  | ({ kind: 'metadata' } & ReplyMetadata);

export interface ReplyMetadata extends ReportedUsage {
  /** The provider's id, by which a later request can continue the conversation. */
  id?: string;
  /** Whether a client may take the reply as complete. */
  isFinished?: boolean;
  /** Whether the reply was cut off at the output limit. */
  isTruncated?: boolean;
  /** Whether this is the stream's last event. */
  isLast?: boolean;
  problem?: string;
}

/** The stopped calls of a reply, from the point of view of one event. */
export interface StoppedCalls {
  /** Returns the notice that replaces this lane's call, or undefined if the call was not stopped. */
  noticeFor(lane: string): string | undefined;
  /** Whether this event is the first of the lane's call. */
  opens(lane: string): boolean;
  /** Counts the calls that were stopped before this lane's call. */
  countBefore(lane: string): number;
  /** Whether the client is left with no call to run. */
  allCallsStopped: boolean;
}

/** The reason why Docket does not forward a request. */
export interface GatewayRefusal {
  status: number;
  code: string;
  message: string;
  /**
   * The token counts of a request that is over budget. Clients recognise a context-length error by its code or wording,
   * and then compact their history.
   */
  tooLong?: { needed: unknown; maxTokens: unknown } | undefined;
}

// Requests and replies come from any program, so every field may be missing or of another type.
export type JsonFields = Record<string, unknown>;
export const fieldsOf = (value: unknown): JsonFields => (isRecord(value) ? value : {});
export const listOf = (value: unknown): JsonFields[] => (Array.isArray(value) ? value.map(fieldsOf) : []);
export const stringOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const jsonOf = (value: unknown): string => stringOf(value) ?? JSON.stringify(value ?? {});
export const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

export const errorElementsIn = ({ error }: JsonFields): ReplyElement[] =>
  error ? [{ kind: 'metadata', problem: stringOf(fieldsOf(error).message) ?? stringOf(error) ?? 'error' }] : [];

/** Adds up token counts. Returns undefined if the first is missing, and treats other missing counts as zero. */
export const totalOf = (count: unknown, ...more: unknown[]): number | undefined =>
  typeof count === 'number' ? more.reduce((total: number, each) => total + Number(each ?? 0), count) : undefined;

/** One part of a message, in a protocol that lists texts, calls and results side by side. */
export type MessagePart =
  string | { call: ProviderToolCall } | { result: string; id: string; name?: string | undefined };

/** Converts a message's parts to session messages, in which each tool result is a separate message. */
export function messagesOfParts(role: MessageInput['role'], parts: readonly MessagePart[]): MessageInput[] {
  const content = parts.filter((part) => typeof part === 'string').join('\n\n');
  const others = parts.filter((part) => typeof part !== 'string');
  const toolCalls = others.flatMap((part) => ('call' in part ? part.call : []));
  const results = others.flatMap((part): MessageInput[] =>
    'result' in part ? [{ role: 'tool', name: part.name, toolCallId: part.id, content: part.result }] : [],
  );
  const own = results.length > 0 && content === '' && toolCalls.length === 0 ? [] : [{ role, content, toolCalls }];
  return role === 'assistant' ? [...own, ...results] : [...results, ...own];
}

/** The error type for each HTTP status. OpenAI and Anthropic use the same names. */
export const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  426: 'invalid_request_error',
  429: 'rate_limit_error',
};
