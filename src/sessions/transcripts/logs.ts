import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { DocketError, isRecord, messageOf, systemCodeOf, tryParseJson } from '../../base/index.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';
import type { ConversationOrigin, LogFormat, LogLine } from './transcript.ts';

export const LOG_FORMATS: readonly LogFormat[] = [claudeCode, codex, gemini, cursor];

/** Random access to a file or a buffer, so that only the needed range is read. */
export interface ByteSource {
  /** Returns the current size. The agent may append to a file while it is being read. */
  size(): number;
  slice(start: number, end: number): Buffer;
}

/** An agent's transcript in JSON Lines. */
export interface AgentLog {
  format: LogFormat;
  origin: ConversationOrigin;
  folder: string | undefined;
  bytes: ByteSource;
  name: string;
}

/** A position in a log: a byte offset, and the number of line breaks before it. */
export interface LogPosition {
  offset: number;
  lines: number;
}

export const LOG_START: LogPosition = { offset: 0, lines: 0 };

const NEWLINE = 0x0a;
const FIRST_HEAD_BYTES = 32 * 1024;
/**
 * The limit for finding a log's format. It is large because metadata or a pasted image may precede the first line that
 * shows the format.
 */
const MAX_HEAD_BYTES = 32 * 1024 * 1024;
const MAX_HEAD_LINES = 200;

export const bytesOfBuffer = (buffer: Buffer): ByteSource => ({
  size: () => buffer.length,
  slice: (start, end) => buffer.subarray(start, end),
});

export function bytesOfFile(path: string): ByteSource {
  const withClearErrors = <Result>(read: () => Result): Result => {
    try {
      return read();
    } catch (cause) {
      const code = systemCodeOf(cause);
      if (code === 'ENOENT') throw new DocketError('not_found', `There is no file ${path}`, { cause });
      const why = code === 'EISDIR' ? 'it is a folder' : messageOf(cause);
      throw new DocketError('invalid_input', `Cannot read ${path}: ${why}`, { cause });
    }
  };
  const size = () => withClearErrors(() => statSync(path).size);
  const slice = (start: number, end: number) => {
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(end, size()) - start));
    const file = openSync(path, 'r');
    try {
      return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, start));
    } finally {
      closeSync(file);
    }
  };
  return { size, slice: (start, end) => withClearErrors(() => slice(start, end)) };
}

/** Reads the lines after a position. A last line that is not yet valid JSON is left for the next read. */
export function readLines(bytes: ByteSource, from: LogPosition, until = bytes.size()) {
  const buffer = bytes.slice(from.offset, until);
  const lines: LogLine[] = [];
  const broken: number[] = [];
  let [start, line] = [0, from.lines];
  while (start < buffer.length) {
    const lineBreak = buffer.indexOf(NEWLINE, start);
    // Trimming also removes a byte order mark.
    const json = buffer.toString('utf8', start, lineBreak < 0 ? buffer.length : lineBreak).trim();
    const value = tryParseJson(json);
    if (isRecord(value)) lines.push({ line: line + 1, value });
    else if (lineBreak < 0) break;
    else if (json !== '') broken.push(line + 1);
    [start, line] = lineBreak < 0 ? [buffer.length, line] : [lineBreak + 1, line + 1];
  }
  return { lines, broken, end: { offset: from.offset + start, lines: line } satisfies LogPosition };
}

/** Detects from a file's first lines which agent wrote it. Returns undefined if it matches none of `formats`. */
export function identifyLog(bytes: ByteSource, name: string, formats = LOG_FORMATS): AgentLog | undefined {
  for (let length = FIRST_HEAD_BYTES; length <= MAX_HEAD_BYTES; length *= 4) {
    const { lines, end } = readLines(bytes, LOG_START, length);
    const head = lines.map(({ value }) => value);
    for (const format of formats) {
      const { folder, id, part } = format.identify(head, name) ?? {};
      if (id) return { format, origin: { format: format.name, id, part }, folder, bytes, name };
    }
    if (length >= bytes.size() || end.lines > MAX_HEAD_LINES) break;
  }
  return undefined;
}
