import { hash } from 'node:crypto';
import { type Config, canonicalJson, normalisePath, o200k, sum, type Trust } from '../../base/index.ts';
import { frame, isOwnToolResult, type Part, textOf } from '../../context/index.ts';
import { ERASED, type ProfileServices } from '../../ledger/index.ts';
import { type Finding, findPlaceholders, looksRandom } from '../../redact/index.ts';
import type { Message } from '../../sessions/index.ts';

/** A redacted message from a client's request. */
export type RecordedMessage = Pick<Message, 'role' | 'content'> &
  Partial<Pick<Message, 'name' | 'toolCalls' | 'toolCallId'>>;

/** Everything that is computed from one message. It is cached, because clients resend the history with each request. */
export interface RequestTurn extends MessageIdentity {
  /**
   * The message as it is stored. It is undefined for tool definitions and parameters, which are in the packet but are
   * not messages.
   */
  message: RecordedMessage | undefined;
  trust: Trust;
  parts: Part[];
  /** The parts as canonical JSON (RFC 8785). `digest` is a hash of these bytes. */
  serialized: Buffer;
  digest: string;
  tokens: number;
  redactions: Finding[];
  /** The files whose content the message contains. */
  files: string[];
  /** Set if the message was erased earlier and this turn is recorded in its place. */
  isTombstone?: true;
}

/** The keys that recognise a message when a client sends it back with different formatting. */
export interface MessageIdentity {
  matchKey: string;
  /** The key without a tool result's content, which clients clear to save tokens. */
  looseMatchKey: string;
  /**
   * How unlikely it is that another conversation has the same message: the length of its text, or infinity if it has a
   * random call id.
   */
  rarity: number;
}

export interface RecordingOptions {
  config: Config;
  profileServices: ProfileServices;
  metadataOnly: boolean;
}

/** Returns what is stored for a text: the text itself or, with `metadataOnly`, its length and a hash. */
export const storedText = ({ profileServices, metadataOnly }: RecordingOptions, text: string): string =>
  metadataOnly && text !== ''
    ? `[not kept: ${text.length} characters, hash ${profileServices.hashTerm(`\0text ${text}`).toString(16)}]`
    : text.toWellFormed();

/** Returns a 16-character hash. It is short because hundreds of them are joined and hashed again for each request. */
const shortHash = (data: string | Buffer): string => hash('sha256', data, 'base64').slice(0, 16);

const MIN_RANDOM_ID_LENGTH = 16;
const NO_IDENTITY: MessageIdentity = { matchKey: '', looseMatchKey: '', rarity: 0 };

export function identityOf({ role, content, toolCalls = [], toolCallId }: RecordedMessage): MessageIdentity {
  if (role === 'system') return NO_IDENTITY;
  const text = content.replace(/\s+/g, '');
  const ids = [toolCallId, ...toolCalls.map(({ id }) => id)].join('');
  const matchKey = (text && shortHash(`${role} ${text}`)) + ids;
  const hasRandomId = toolCalls.some(({ id, name }) => !id.includes(name) && looksRandom(id, MIN_RANDOM_ID_LENGTH));
  return {
    matchKey,
    looseMatchKey: role === 'tool' ? ids : matchKey,
    rarity: hasRandomId ? Number.POSITIVE_INFINITY : text.length,
  };
}

/** A packet part before its prefix and suffix are added. */
interface UnframedPart extends Pick<Part, 'body' | 'tool'> {
  heading: string;
}

export function turnOf(
  recording: RecordingOptions,
  message: RecordedMessage,
  files: readonly string[] = [],
): RequestTurn {
  const { role, content, name, toolCalls = [], toolCallId } = message;
  const isTrusted =
    role !== 'tool' || recording.config.memory.trustedTools.includes(name ?? '') || isOwnToolResult(name, content);
  const trust = isTrusted ? 'agent' : 'external';
  const section = role === 'system' ? 'instructions' : 'recent';
  const pieces = toolCalls.map(
    ({ id, name, arguments: body }): UnframedPart => ({ heading: `assistant calls ${name}`, body, tool: { id, name } }),
  );
  if (content !== '' || toolCalls.length === 0) {
    const heading = role === 'tool' ? `result of ${name ?? 'a tool'}` : role;
    pieces.unshift({ heading, body: content, tool: toolCallId ? { id: toolCallId, name: name ?? 'tool' } : undefined });
  }
  return {
    message: {
      role,
      name,
      toolCallId,
      content: storedText(recording, content),
      toolCalls: toolCalls.map((call) => ({ ...call, arguments: storedText(recording, call.arguments) })),
    },
    trust,
    ...identityOf(message),
    files: recording.metadataOnly ? [] : files.map(normalisePath),
    ...buildParts(recording, { role, kind: 'message', trust, section }, pieces),
  };
}

/** Builds a turn from a part of the request that is not a message, such as its tool definitions. */
export function settingTurnOf(
  recording: RecordingOptions,
  section: string,
  body: string,
  trust: Trust = 'agent',
): RequestTurn {
  return {
    message: undefined,
    trust,
    ...NO_IDENTITY,
    files: [],
    ...buildParts(recording, { role: 'system', kind: section, trust, section }, [{ heading: section, body }]),
  };
}

/** Erases a turn's content. The result keeps the keys that identify its conversation, and its token count. */
export function tombstoneOf(turn: RequestTurn): RequestTurn {
  const parts = turn.parts.map((part) => ({ ...part, body: ERASED }));
  const message = turn.message && { role: turn.message.role, content: ERASED };
  return { ...turn, ...serialize(parts), message, files: [], isTombstone: true };
}

function serialize(parts: Part[]) {
  const serialized = Buffer.from(canonicalJson(parts).slice(1, -1));
  return { parts, serialized, digest: shortHash(serialized) };
}

function buildParts(
  recording: RecordingOptions,
  { role, kind, trust, section }: Pick<Part, 'role' | 'kind' | 'trust' | 'section'>,
  pieces: readonly UnframedPart[],
) {
  const partOf = ({ heading, tool }: UnframedPart, body: string): Part => {
    const { prefix, suffix } = frame(heading, undefined, body);
    return tool
      ? { role, kind, trust, section, tool, prefix, suffix, body }
      : { role, kind, trust, section, prefix, suffix, body };
  };
  const parts = pieces.map((piece) => partOf(piece, storedText(recording, piece.body)));
  const sent = recording.metadataOnly ? pieces.map((piece) => partOf(piece, piece.body)) : parts;
  return {
    ...serialize(parts),
    tokens: sum(sent, (part) => o200k.count(textOf([part]))),
    redactions: pieces.flatMap(({ body }) => findPlaceholders(body)),
  };
}
