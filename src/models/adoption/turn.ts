import { hash } from 'node:crypto';
import { type Config, canonicalJson, normalisePath, o200k, sum, type Trust } from '../../base/index.ts';
import { frame, type Part, textOf } from '../../context/index.ts';
import type { ProfileKit } from '../../ledger/index.ts';
import { type Finding, findPlaceholders } from '../../redact/index.ts';
import type { Message } from '../../sessions/index.ts';

/** A message of a ready request, redacted. */
export type Said = Pick<Message, 'role' | 'content'> & Partial<Pick<Message, 'name' | 'toolCalls' | 'toolCallId'>>;

/** All that is worked out from one message, so that it can be kept for when the history is resent. */
export interface Turn {
  /** As it is stored. Tool definitions and parameters are parts of the packet, but no messages. */
  said: Said | undefined;
  trust: Trust;
  parts: Part[];
  /** The parts in RFC 8785 form, and a hash of that. */
  spelt: Buffer;
  digest: string;
  /** What stays the same when a client sends a reply back in a spelling of its own. */
  link: string;
  tokens: number;
  redactions: Finding[];
  /** The files that it is the content of. */
  files: string[];
}

export interface Recording {
  config: Config;
  kit: ProfileKit;
  metadataOnly: boolean;
}

/** What is stored in place of a text. */
export const kept = ({ kit, metadataOnly }: Recording, text: string): string =>
  metadataOnly && text !== ''
    ? `[not kept: ${text.length} characters, hash ${kit.hashTerm(`\0text ${text}`).toString(16)}]`
    : text.toWellFormed();

/** Hundreds are joined and hashed again for each request. */
const shortHash = (data: string | Buffer): string => hash('sha256', data, 'base64').slice(0, 16);

export const linkOf = ({ role, content, toolCalls = [], toolCallId }: Said): string =>
  role === 'system'
    ? ''
    : [
        content.trim() && shortHash(`${role} ${content.replace(/\s+/g, '')}`),
        toolCallId,
        ...toolCalls.map(({ id }) => id),
      ].join('');

/** A part before it is framed. */
interface Unframed extends Pick<Part, 'body' | 'tool'> {
  heading: string;
}

export function turnOf(recording: Recording, said: Said, files: readonly string[] = []): Turn {
  const { role, content, name, toolCalls = [], toolCallId } = said;
  const trust = role === 'tool' && !recording.config.memory.trustedTools.includes(name ?? '') ? 'external' : 'agent';
  const section = role === 'system' ? 'instructions' : 'recent';
  const pieces = toolCalls.map(
    ({ id, name, arguments: body }): Unframed => ({ heading: `assistant calls ${name}`, body, tool: { id, name } }),
  );
  if (content !== '' || toolCalls.length === 0) {
    const heading = role === 'tool' ? `result of ${name ?? 'a tool'}` : role;
    pieces.unshift({ heading, body: content, tool: toolCallId ? { id: toolCallId, name: name ?? 'tool' } : undefined });
  }
  return {
    said: {
      role,
      name,
      toolCallId,
      content: kept(recording, content),
      toolCalls: toolCalls.map((call) => ({ ...call, arguments: kept(recording, call.arguments) })),
    },
    trust,
    link: linkOf(said),
    files: recording.metadataOnly ? [] : files.map(normalisePath),
    ...described(recording, { role, kind: 'message', trust, section }, pieces),
  };
}

/** For what a request has besides its messages. */
export function settingOf(recording: Recording, section: string, body: string, trust: Trust = 'agent'): Turn {
  return {
    said: undefined,
    trust,
    link: '',
    files: [],
    ...described(recording, { role: 'system', kind: section, trust, section }, [{ heading: section, body }]),
  };
}

function described(
  recording: Recording,
  { role, kind, trust, section }: Pick<Part, 'role' | 'kind' | 'trust' | 'section'>,
  pieces: readonly Unframed[],
) {
  const partOf = ({ heading, tool }: Unframed, body: string): Part => {
    const { prefix, suffix } = frame(heading, undefined, body);
    return tool
      ? { role, kind, trust, section, tool, prefix, suffix, body }
      : { role, kind, trust, section, prefix, suffix, body };
  };
  const parts = pieces.map((piece) => partOf(piece, kept(recording, piece.body)));
  const sent = recording.metadataOnly ? pieces.map((piece) => partOf(piece, piece.body)) : parts;
  const spelt = Buffer.from(canonicalJson(parts).slice(1, -1));
  return {
    parts,
    spelt,
    digest: shortHash(spelt),
    tokens: sum(sent, (part) => o200k.count(textOf([part]))),
    redactions: pieces.flatMap(({ body }) => findPlaceholders(body)),
  };
}
