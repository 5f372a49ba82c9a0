import { isRecord, type JsonNode } from '../../base/index.ts';
import type { ReportedUsage } from '../../context/index.ts';
import type { MessageInput } from '../../sessions/index.ts';

/**
 * One provider's wire format, translated to and from the neutral form that policy works on. A protocol only says what
 * things are and where they stand. It decides nothing, so that every rule holds alike for all of them.
 */
export interface Protocol {
  name: string;
  /** Recognises the paths that belong to this protocol. `body` tells formats apart that share a path. */
  routeOf(path: string, body: Buffer): Omit<Route, 'protocol'> | undefined;

  /** The request's field with the messages. */
  history: string;
  /** The request's field with the system prompt, in each of its spellings. Empty where that prompt is a message. */
  system: readonly string[];
  /** Says what an object of a request is. Objects without a role have all their strings scanned. */
  roleOf(object: RequestObject): Role | undefined;
  /** Fields that the provider has signed or encrypted, and refuses once a byte differs. */
  sealedFields: ReadonlySet<string>;
  /** Fields that an application filled. Nothing inside them is the provider's, whatever it is called. */
  freeFields: ReadonlySet<string>;
  /** Fields that list images as bare strings in base64. */
  imageFields?: ReadonlySet<string>;
  /** Gives one item of the history, or the value of the system field, as messages. */
  messagesIn(value: unknown, isSystem: boolean): MessageInput[];
  /** Gives the system field with a text added at its end. Without it, the text becomes a system message. */
  withSystemText?(system: unknown, text: string): unknown;
  /** The field of a message that lists its parts, and the part that holds a text. Without it, a text can stand in `content`. */
  parts?: { field: string; of(text: string): unknown };
  /** Gives an item of the history with the mark up to which the provider should cache, where it needs one. */
  withCacheMark?(item: Fields): Fields;
  /** Only where the provider can keep the history, so that a request need not repeat it. */
  storedHistory?: {
    /** Gives undefined for a request whose history the provider does not keep. */
    threadOf(field: (name: string) => unknown): ProviderThread | undefined;
    /** The history item that answers a call with a text. */
    resultItem(call: ToolCall, text: string): unknown;
  };
  /** Names the setting of a request, if any, with which the reply's tool calls cannot be reviewed. */
  hidesReply?(field: (name: string) => unknown): string | undefined;

  /** Says what a whole reply, or one event of it, holds. */
  spotsIn(data: Fields): Spot[];
  /** Gives the events that replace this one, with a text for each stopped call. It may change `data`. */
  withoutStoppedCalls(data: Fields, stops: Stops): Fields[];
  /** An error in the shape that the provider's clients read. */
  errorOf(refusal: Refusal): { body: object; headers?: Record<string, string> };
}

export interface Route {
  protocol: Protocol;
  /**
   * A `turn` adds to a conversation. A `plain` request gets no tool calls back: it counts tokens, say, or embeds a text.
   * Of an `unknown` one, Docket can only mask what it finds.
   */
  kind: 'turn' | 'plain' | 'unknown';
  /** The field with the messages, where it is not the protocol's usual one. */
  history?: string;
  /** The model and the provider's conversation, where the path names them. */
  model?: string | undefined;
  conversation?: string | undefined;
}

/** How a request points to a history that the provider keeps. */
export interface ProviderThread {
  previousResponse?: string | undefined;
  conversation?: string | undefined;
}

export interface ToolCall {
  id: string;
  name: string;
  /** JSON, or plain text for a tool that takes that. */
  arguments: string;
}

/** An object somewhere in a request. */
export interface RequestObject {
  /** The name of the field that holds it, or holds the list that it is in. */
  field: string;
  at(...path: Path): JsonNode | undefined;
  text(...path: Path): string | undefined;
}

export type Role =
  /** The whole object is signed. */
  | { kind: 'sealed' }
  /** The object holds settings for the provider, which no model reads. */
  | { kind: 'settings' }
  /** An application filled the object, so nothing inside it has a role. */
  | { kind: 'free' }
  | { kind: 'call'; id: string | undefined; name: string; arguments: JsonNode | undefined }
  /** `standIn` gives the fields that hold the output, each with the value that says a line in its place. */
  | { kind: 'result'; id?: string | undefined; name?: string | undefined; standIn(line: string): Fields }
  /**
   * Files in base64. An empty media type means that none is stated. With `standIn`, the object is a part of its own that
   * belongs to the tool result before it.
   */
  | { kind: 'files'; data: (JsonNode | undefined)[]; mediaType: string; standIn?(line: string): Fields }
  /** The object points to a file that the provider fetches by itself, or that is known to be no text. */
  | { kind: 'binary' }
  /** A whole request in base64. */
  | { kind: 'request'; data: JsonNode | undefined; protocol: Protocol };

export type Path = (string | number)[];

/** Something that a reply holds. A lane is one text or call that may arrive in pieces over several events. */
export type Spot =
  | { kind: 'text' | 'arguments'; lane: string; path: Path }
  | { kind: 'call'; lane: string; id: string; name: string }
  | { kind: 'close'; lane?: string }
  | { kind: 'whole-text'; path: Path }
  /** `isNew` says that no earlier event has spoken of this call. */
  | { kind: 'whole-call'; path: Path; lane: string; id?: string; name?: string; isNew?: boolean }
  | ({ kind: 'facts' } & ReplyFacts);

export interface ReplyFacts extends ReportedUsage {
  /** The provider's id, by which a later request can continue the conversation. */
  id?: string;
  /** Whether a client may take the reply as complete. */
  isFinished?: boolean;
  /** Whether it ended at the output limit. */
  isTruncated?: boolean;
  /** Whether the stream has nothing more to say after this event. */
  isLast?: boolean;
  problem?: string;
}

/** The calls of a reply that were stopped, as one event sees them. */
export interface Stops {
  /** The text that stands in for this lane's call, if that was stopped. */
  noticeFor(lane: string): string | undefined;
  /** Whether this event is the first of the lane's call. */
  opens(lane: string): boolean;
  /** How many calls were stopped ahead of this lane's. */
  countBefore(lane: string): number;
  /** Whether the client is left with no call to run. */
  isEveryCall: boolean;
}

/** Why Docket does not pass a request on. */
export interface Refusal {
  status: number;
  code: string;
  message: string;
  /** Clients know a context-length error by its code or its words, and then compact their history. */
  tooLong?: { needed: unknown; maxTokens: unknown } | undefined;
}

// Requests and replies come from any program, so every field may be missing or of another type.
export type Fields = Record<string, unknown>;
export const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
export const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fieldsOf) : []);
export const stringOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const jsonOf = (value: unknown): string => stringOf(value) ?? JSON.stringify(value ?? {});
export const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

export const problemIn = ({ error }: Fields): Spot[] =>
  error ? [{ kind: 'facts', problem: stringOf(fieldsOf(error).message) ?? stringOf(error) ?? 'error' }] : [];

/** Adds up token counts, of which only the first must be there. */
export const totalOf = (count: unknown, ...more: unknown[]): number | undefined =>
  typeof count === 'number' ? more.reduce((total: number, each) => total + Number(each ?? 0), count) : undefined;

/** One part of a message, in a protocol that lists texts, calls and results side by side. */
export type MessagePart = string | { call: ToolCall } | { result: string; id: string; name?: string | undefined };

/** A message as a session holds it, where each tool result is a message of its own. */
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

/** The names that OpenAI and Anthropic both give to their errors. */
export const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  426: 'invalid_request_error',
  429: 'rate_limit_error',
};
