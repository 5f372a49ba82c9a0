import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { compareText, isRecord } from '../../base/index.ts';
import { SUBAGENT } from '../../context/index.ts';
import type { MessageInput } from '../model.ts';

export const AGENTS = ['claude-code', 'codex', 'gemini', 'cursor', 'opencode'] as const;
export type AgentName = (typeof AGENTS)[number];

export type Fields = Record<string, unknown>;

/** A message of a transcript, with what tells it from the others when the transcript is read again. */
export interface Entry {
  key: string;
  /** The format has no ids, so the key is a position. A position means nothing once the file has been rewritten. */
  isPositional?: boolean;
  message: MessageInput;
}

/** What another program calls a conversation. One origin always leads to the same session. */
export interface Origin {
  format: string;
  id: string;
  /** Tells the files of one conversation apart, such as those of its subagents. */
  part?: string | undefined;
}

export interface Conversation {
  /** A plain list of messages has no origin, and becomes a new session each time. */
  origin?: Origin | undefined;
  title?: string | undefined;
  /** The folder that the agent worked in. */
  folder?: string | undefined;
  entries: Entry[];
}

export interface LogLine {
  line: number;
  value: Fields;
}

/** A transcript in JSON Lines that its agent only appends to, so that it can be read from an offset. */
export interface LogFormat {
  name: AgentName;
  /** Names the conversation from the first lines of a file. Gives undefined if the lines do not show this format. */
  identify(
    head: readonly Fields[],
    path: string,
  ): (Omit<Origin, 'format'> & { folder?: string | undefined }) | undefined;
  /** Reads any run of consecutive lines. */
  read(lines: readonly LogLine[], origin: Origin): Pick<Conversation, 'title' | 'entries'>;
  /** Lists the files that hold other parts of the same conversation. */
  subagentFiles?(path: string, id: string): string[];
  /** Lists the files that may hold sessions from these folders. The caller checks each one's own folder. */
  find(folders: readonly string[], env: Environment): string[];
}

/** The variables that say where agents keep their files. */
export type Environment = Readonly<Record<string, string | undefined>> & { HOME: string };

export const asList = (value: unknown): unknown[] =>
  Array.isArray(value) ? value : value === null || value === undefined ? [] : [value];
export const recordsIn = (value: unknown): Fields[] => asList(value).filter(isRecord);
export const asFields = (value: unknown): Fields => (isRecord(value) ? value : {});
export const asText = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;
export const asJson = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value ?? {}));

/** Unix times come in seconds or in milliseconds. Any other spelling is checked with the rest of its message. */
export const timeOf = (time: unknown): MessageInput['createdAt'] =>
  typeof time === 'number' ? new Date(time < 1e11 ? time * 1000 : time) : ((time ?? undefined) as string | undefined);

/** Makes entries of the messages that one record of a transcript holds. */
export const entriesOf = (key: string, messages: readonly MessageInput[], isPositional = false): Entry[] =>
  messages.map((message, at) => ({ key: `${key} ${at}`, isPositional, message }));

/** A subagent's prompt was written by a model, so it is kept like a system prompt and never recalled. */
export function bySubagent({ message, ...entry }: Entry): Entry {
  if (message.role === 'tool') return { ...entry, message };
  return { ...entry, message: { ...message, role: message.role === 'user' ? 'system' : message.role, name: SUBAGENT } };
}

/** A command that the user ran inside the agent becomes a tool call, so that the rules for results apply to its output. */
export const shellCall = (id: string, command: string, createdAt: MessageInput['createdAt']): MessageInput => ({
  role: 'assistant',
  content: '',
  createdAt,
  toolCalls: [{ id, name: 'shell', arguments: JSON.stringify({ command }) }],
});

/** Lists the paths in a folder whose names match, in a fixed order. A folder that is not there has none. */
export function pathsIn(folder: string, name: RegExp, { recursive = false } = {}): string[] {
  try {
    const names = readdirSync(folder, { recursive, encoding: 'utf8' });
    return names
      .filter((one) => name.test(one))
      .sort(compareText)
      .map((one) => join(folder, one));
  } catch {
    return [];
  }
}

/** Lists an agent's folders that are named after one of these paths, or after a path below one. */
export function foldersNamedAfter(parent: string, paths: readonly string[], { exactly = false } = {}): string[] {
  const slugOf = (path: string) => `${path.replace(/[^a-z\d]+/gi, '-').replace(/^-|-$/g, '')}-`.toLowerCase();
  // Claude Code cuts a long name and adds a hash to it.
  const starts = paths.map((path) => slugOf(path).slice(0, exactly ? undefined : 150));
  return pathsIn(parent, /./).filter((folder) =>
    starts.some((start) => slugOf(basename(folder)).slice(0, exactly ? undefined : start.length) === start),
  );
}
