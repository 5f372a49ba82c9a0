import { constants } from 'node:buffer';
import { statSync } from 'node:fs';
import {
  assertNotTooDeep,
  DocketError,
  messageOf,
  parseJsonLines,
  parseWholeJson,
  readBytes,
  requireText,
} from '../../base/index.ts';
import { readChatGptExport } from './chatgpt-export.ts';
import { readClaudeExport } from './claude-export.ts';
import { readGeminiDocument } from './gemini.ts';
import { type AgentLog, bytesOfBuffer, bytesOfFile, identifyLog, LOG_FORMATS } from './logs.ts';
import { readMessageLists } from './message-lists.ts';
import { readOpenCodeDatabase, readOpenCodeExport } from './opencode.ts';
import type { AgentName, Conversation } from './transcript.ts';

/**
 * A transcript to record. An agent's log is read incrementally, from where the last read ended. A conversation has
 * already been read in full.
 */
export type Transcript = AgentLog | Conversation;

export const isLog = (transcript: Transcript): transcript is AgentLog => 'bytes' in transcript;

const DOCUMENT_READERS = [readChatGptExport, readClaudeExport, readOpenCodeExport, readGeminiDocument];

const SIGNATURES = { zip: 'PK\x03\x04', zstd: '\x28\xb5\x2f\xfd', sqlite: 'SQLite format 3\0' };
/** Matches the conversation files in a data export. A large export splits its conversations over numbered files. */
const EXPORTED_CONVERSATIONS = /(^|\/)conversations(-\d+)?\.json$/;

const hasSignature = (start: Buffer, kind: keyof typeof SIGNATURES): boolean =>
  start.toString('latin1', 0, 16).startsWith(SIGNATURES[kind]);

/** Finds the transcripts in a text of any supported format. `name` identifies the text in error messages. */
export function transcriptsInText(given: string, name: string): Transcript[] {
  // The status line that `opencode export` prints first is removed, because a shell may have saved it with the JSON.
  const text = given.replace(/^\ufeff?(Exporting session: \S+?\s*(?=\{))?/, '');
  const log = identifyLog(bytesOfBuffer(Buffer.from(text)), name);
  if (log) return [log];
  const whole = parseWholeJson(text, name);
  const lines = whole === undefined ? parseJsonLines(text, name) : [{ line: 0, value: whole }];
  for (const { line, value } of lines) assertNotTooDeep(value, line > 0 ? `${name}, line ${line}` : name);
  for (const read of DOCUMENT_READERS) {
    if (lines[0] && read(lines[0].value, name)) return lines.flatMap(({ value }) => read(value, name) ?? []);
  }
  return readMessageLists(lines, name);
}

/** Finds the transcripts in bytes that may be compressed, or in any encoding. */
export async function transcriptsInBytes(bytes: Buffer, name: string): Promise<Transcript[]> {
  if (hasSignature(bytes, 'zstd')) {
    const { decompress } = await import('fzstd');
    return transcriptsInBytes(Buffer.from(unpacked(name, () => decompress(bytes))), name.replace(/\.zst$/, ''));
  }
  if (hasSignature(bytes, 'zip')) return transcriptsInZip(bytes, name);
  assertFitsInText(bytes.length, name);
  return transcriptsInText(requireText(bytes, name), name);
}

async function transcriptsInZip(bytes: Buffer, name: string): Promise<Transcript[]> {
  const { unzipSync } = await import('fflate');
  const filter = (file: { name: string; originalSize: number }) =>
    EXPORTED_CONVERSATIONS.test(file.name) && assertFitsInText(file.originalSize, `${file.name} in ${name}`);
  const files = Object.entries(unpacked(name, () => unzipSync(bytes, { filter })));
  if (files.length === 0) {
    throw new DocketError('invalid_input', `${name} is a zip file without a conversations.json`, {
      hint: "Give ChatGPT's or Claude's data export, or unpack the file and give the transcript itself.",
    });
  }
  return files.flatMap(([inner, content]) => {
    const where = `${inner} in ${name}`;
    return transcriptsInText(requireText(Buffer.from(content), where), where);
  });
}

function unpacked<Result>(name: string, unpack: () => Result): Result {
  try {
    return unpack();
  } catch (cause) {
    if (cause instanceof DocketError) throw cause;
    throw new DocketError('invalid_input', `Cannot unpack ${name}: ${messageOf(cause)}`, {
      hint: 'The file is damaged or incomplete. Download or copy it again.',
      cause,
    });
  }
}

function assertFitsInText(size: number, name: string): true {
  if (size <= constants.MAX_STRING_LENGTH) return true;
  throw new DocketError('limit_exceeded', `${name} is larger than the 512 MiB that can be read as one document`, {
    hint: 'Split it into several files.',
  });
}

/**
 * Finds the transcripts in a file, and in the files of its subagents. Only the start of an agent's log is read here.
 */
export async function transcriptsInFile(path: string): Promise<Iterable<Transcript>> {
  const bytes = bytesOfFile(path);
  // The first bytes are inspected only if the file has a size. A pipe has none, and can be read only once.
  const start = bytes.size() > 0 ? bytes.slice(0, 16) : Buffer.alloc(0);
  if (hasSignature(start, 'sqlite')) return readOpenCodeDatabase(path, () => true);
  const log = /^(\ufeff)?\s*\{/.test(start.toString()) ? identifyLog(bytes, path) : undefined;
  return log ? withSubagents(log) : transcriptsInBytes(readBytes(path), path);
}

function withSubagents(log: AgentLog): AgentLog[] {
  const files = log.origin.part ? [] : (log.format.subagentFiles?.(log.name, log.origin.id) ?? []);
  const parts = files.flatMap((path) => identifyLog(bytesOfFile(path), path, [log.format]) ?? []);
  return [
    log,
    ...parts.map((part) => ({
      ...part,
      folder: log.folder,
      origin: { ...log.origin, part: part.origin.part ?? part.origin.id },
    })),
  ];
}

export interface AgentSession {
  agent: AgentName;
  /** The agent's own id for the session. */
  sessionId: string;
  path?: string | undefined;
  messages?: unknown;
}

/** Opens the transcript of an agent's session. If the agent has not written the file yet, the result is empty. */
export async function transcriptsOfSession({ agent, sessionId, path, messages }: AgentSession): Promise<Transcript[]> {
  const origin = { format: agent, id: sessionId };
  const withOrigin = (found: Transcript): Transcript => ({ ...found, origin: { ...origin, part: found.origin?.part } });
  if (path === undefined) {
    assertNotTooDeep(messages, 'messages');
    return (readOpenCodeExport(messages) ?? readMessageLists([{ line: 0, value: messages }], 'messages')).map(
      withOrigin,
    );
  }
  if (!statSync(path, { throwIfNoEntry: false })?.size) return [];
  const bytes = bytesOfFile(path);
  if (hasSignature(bytes.slice(0, 16), 'sqlite'))
    return [...readOpenCodeDatabase(path, ({ id, parent_id }) => id === sessionId || parent_id === sessionId)];
  const format = LOG_FORMATS.find(({ name }) => name === agent);
  if (!format || /\.(json|zst)$/.test(path)) return (await transcriptsInBytes(readBytes(path), path)).map(withOrigin);
  // Cursor can run Claude Code's hooks, so the format is detected from the file and not taken from `agent`. A file with
  // only half a line has no format yet.
  const log = identifyLog(bytes, path);
  if (!log) return [];
  const isSubagent = log.origin.part !== undefined;
  return withSubagents(isSubagent ? log : { ...log, origin: { format: log.format.name, id: sessionId } });
}
