import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { compareText, isRecord } from '../../base/index.ts';
import { SUBAGENT } from '../../context/index.ts';
import type { MessageInput } from '../model.ts';

export const AGENTS = ['claude-code', 'codex', 'gemini', 'cursor', 'opencode'] as const;
export type AgentName = (typeof AGENTS)[number];

export type TranscriptFields = Record<string, unknown>;

/** A message of a transcript, with a key that identifies it when the transcript is read again. */
export interface TranscriptEntry {
  key: string;
  /** True if the format has no ids, so the key is a position. A position becomes invalid when the file is rewritten. */
  isPositional?: boolean;
  message: MessageInput;
}

/** Identifies a conversation in the program that it came from. The same origin always maps to the same session. */
export interface ConversationOrigin {
  format: string;
  id: string;
  /** Distinguishes the files of one conversation, such as those of its subagents. */
  part?: string | undefined;
}

export interface Conversation {
  /** A plain list of messages has no origin, so each import of it creates a new session. */
  origin?: ConversationOrigin | undefined;
  title?: string | undefined;
  /** The folder that the agent worked in. */
  folder?: string | undefined;
  entries: TranscriptEntry[];
}

export interface LogLine {
  line: number;
  value: TranscriptFields;
}

/** The format of an agent's log: a JSON Lines file that is only appended to, so that it can be read from an offset. */
export interface LogFormat {
  name: AgentName;
  /**
   * Identifies the conversation from the first lines of a file. Returns undefined if the lines are not in this format.
   */
  identify(
    head: readonly TranscriptFields[],
    path: string,
  ): (Omit<ConversationOrigin, 'format'> & { folder?: string | undefined }) | undefined;
  /** Converts any range of consecutive lines to entries. */
  read(lines: readonly LogLine[], origin: ConversationOrigin): Pick<Conversation, 'title' | 'entries'>;
  /** Lists the files that hold other parts of the same conversation. */
  subagentFiles?(path: string, id: string): string[];
  /**
   * Lists the files that may contain sessions from these project folders. The caller checks each file's actual folder.
   */
  find(folders: readonly string[], env: TranscriptEnvironment): string[];
}

/** The environment variables that determine where agents store their files. */
export type TranscriptEnvironment = Readonly<Record<string, string | undefined>> & { HOME: string };

export const asList = (value: unknown): unknown[] =>
  Array.isArray(value) ? value : value === null || value === undefined ? [] : [value];
export const recordsIn = (value: unknown): TranscriptFields[] => asList(value).filter(isRecord);
export const asFields = (value: unknown): TranscriptFields => (isRecord(value) ? value : {});
export const asText = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;
export const asJson = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value ?? {}));

/** Converts a Unix time in seconds or milliseconds to a date. Any other value is validated later, with its message. */
export const timeOf = (time: unknown): MessageInput['createdAt'] =>
  typeof time === 'number' ? new Date(time < 1e11 ? time * 1000 : time) : ((time ?? undefined) as string | undefined);

/** Wraps the messages of one transcript record as entries. */
export const entriesOf = (key: string, messages: readonly MessageInput[], isPositional = false): TranscriptEntry[] =>
  messages.map((message, at) => ({ key: `${key} ${at}`, isPositional, message }));

/**
 * Marks an entry as a subagent's. A model wrote the subagent's prompt, so it is stored as a system message and never
 * recalled.
 */
export function bySubagent({ message, ...entry }: TranscriptEntry): TranscriptEntry {
  if (message.role === 'tool') return { ...entry, message };
  return { ...entry, message: { ...message, role: message.role === 'user' ? 'system' : message.role, name: SUBAGENT } };
}

/**
 * Represents a command that the user ran inside the agent as a tool call, so that the rules for tool results apply to
 * its output.
 */
export const shellCall = (id: string, command: string, createdAt: MessageInput['createdAt']): MessageInput => ({
  role: 'assistant',
  content: '',
  createdAt,
  toolCalls: [{ id, name: 'shell', arguments: JSON.stringify({ command }) }],
});

/** Lists the paths in a folder whose names match, sorted. Returns an empty list if the folder cannot be read. */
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

/**
 * Lists an agent's folders that are named after one of these paths or, unless `exactly` is set, after a path inside
 * one.
 */
export function foldersNamedAfter(parent: string, paths: readonly string[], { exactly = false } = {}): string[] {
  const slugOf = (path: string) => `${path.replace(/[^a-z\d]+/gi, '-').replace(/^-|-$/g, '')}-`.toLowerCase();
  // Only the start is compared, because Claude Code truncates a long name and appends a hash.
  const starts = paths.map((path) => slugOf(path).slice(0, exactly ? undefined : 150));
  return pathsIn(parent, /./).filter((folder) =>
    starts.some((start) => slugOf(basename(folder)).slice(0, exactly ? undefined : start.length) === start),
  );
}
