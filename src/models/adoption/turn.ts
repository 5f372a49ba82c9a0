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

export function turnOf(recording: Recording, said: Said, files: readonly string[] = []): Turn {
  const { role, content, name, toolCalls = [], toolCallId } = said;
  const trust = role === 'tool' && !recording.config.memory.trustedTools.includes(name ?? '') ? 'external' : 'agent';
  const section = role === 'system' ? 'instructions' : 'recent';
  const common = { role, kind: 'message', trust, section } as const;
  const answers = toolCallId ? { tool: { id: toolCallId, name: name ?? 'tool' } } : {};
  const pieces = [
    ...(content !== '' || toolCalls.length === 0
      ? [{ ...common, ...answers, heading: role === 'tool' ? `result of ${name ?? 'a tool'}` : role, body: content }]
      : []),
    ...toolCalls.map(({ arguments: body, ...tool }) => ({
      ...common,
      tool,
      heading: `assistant calls ${tool.name}`,
      body,
    })),
  ];
  const stored = {
    ...said,
    content: kept(recording, content),
    toolCalls: toolCalls.map((call) => ({ ...call, arguments: kept(recording, call.arguments) })),
  };
  return {
    ...described(recording, pieces),
    said: stored,
    trust,
    link: linkOf(said),
    files: recording.metadataOnly ? [] : files.map(normalisePath),
  };
}

/** For what a request has besides its messages. */
export function settingOf(recording: Recording, section: string, body: string, trust: Trust = 'agent'): Turn {
  return {
    ...described(recording, [{ role: 'system', kind: section, trust, section, heading: section, body }]),
    said: undefined,
    trust,
    link: '',
    files: [],
  };
}

function described(recording: Recording, pieces: readonly (Omit<Part, 'prefix' | 'suffix'> & { heading: string })[]) {
  const partsWith = (bodyOf: (text: string) => string): Part[] =>
    pieces.map(({ heading, body, ...rest }) => ({
      ...rest,
      ...frame(heading, undefined, bodyOf(body)),
      body: bodyOf(body),
    }));
  const parts = partsWith((body) => kept(recording, body));
  const spelt = Buffer.from(canonicalJson(parts).slice(1, -1));
  return {
    parts,
    spelt,
    digest: shortHash(spelt),
    tokens: sum(recording.metadataOnly ? partsWith(String) : parts, (part) => o200k.count(textOf([part]))),
    redactions: pieces.flatMap(({ body }) => findPlaceholders(body)),
  };
}
