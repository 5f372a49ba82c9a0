import { closeSync, mkdirSync, openSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { canonicalJson, DocketError, formatNumber, messageOf } from '../base/index.ts';
import type { MemoryBlock, MemoryItem } from '../memory/index.ts';
import { type Message, speakerOf } from '../sessions/index.ts';
import { type ExportSummary, PARTS, type PartName, type ProfileExportLine } from './parts.ts';

/** Writes an export into an empty folder. README.md is written last, so a folder without it is incomplete. */
export async function writeExport(
  start: () => Promise<AsyncIterable<string>>,
  given: string,
): Promise<ExportSummary & { folder: string }> {
  const folder = resolve(given);
  assertEmpty(folder);
  const lines = await start();
  const files = new Map<string, number>();
  const append = (name: string, text: string): void => {
    try {
      if (files.size === 0) mkdirSync(folder, { recursive: true, mode: 0o700 });
      const file = files.get(name) ?? openSync(join(folder, name), 'wx', 0o600);
      files.set(name, file);
      writeFileSync(file, text);
    } catch (cause) {
      throw new DocketError('storage_error', `Cannot write ${join(folder, name)}: ${messageOf(cause)}`, { cause });
    }
  };
  try {
    for await (const line of lines) {
      const { part, record }: ProfileExportLine = JSON.parse(line);
      if (part === 'end') {
        append('README.md', readmeOf(record));
        return { folder, ...record };
      }
      // Ledger lines are written as canonical JSON, because `docket verify` hashes their exact text.
      append(`${part}.jsonl`, `${part === 'ledger' ? canonicalJson(record) : JSON.stringify(record)}\n`);
      if (part === 'messages') append('conversations.txt', describeMessage(record as Message));
      if (part === 'blocks') append('memory.txt', describeBlock(record as MemoryBlock));
      if (part === 'items') append('memory.txt', describeItem(record as MemoryItem));
    }
    throw new Error('An export always has a last line');
  } finally {
    for (const file of files.values()) closeSync(file);
  }
}

function assertEmpty(folder: string): void {
  try {
    if (readdirSync(folder).length === 0) return;
  } catch (cause) {
    if (Object(cause).code === 'ENOENT') return;
    throw new DocketError('invalid_input', `Cannot export to ${folder}: ${messageOf(cause)}`, { cause });
  }
  throw new DocketError('conflict', `${folder} is not empty`, { hint: 'Name a new folder.' });
}

function describeMessage(message: Message): string {
  const { seq, sessionId, createdAt, content, toolCalls } = message;
  const heading = seq === 1 ? `===== Conversation ${sessionId} =====\n\n` : '';
  const body = [content, ...toolCalls.map((call) => `(calls ${call.name} with ${call.arguments})`)].filter(Boolean);
  return `${heading}${speakerOf(message)}, ${createdAt}\n${body.join('\n')}\n\n`;
}

const describeBlock = ({ name, content }: MemoryBlock): string => `Block ${name}\n${content}\n\n`;

const describeItem = ({ title, updatedAt, content }: MemoryItem): string =>
  `${title ?? 'Item'}, ${updatedAt}\n${content}\n\n`;

const readmeOf = ({ profile, exportedAt, counts, fault }: ExportSummary): string =>
  [
    `# Everything held about the profile "${profile}"`,
    '',
    ...(fault ? [`**This export may not be what Docket recorded.** ${fault.message}`, ''] : []),
    `Docket exported this at ${exportedAt}. Start with conversations.txt and memory.txt, which are plain text.`,
    'The other files have one JSON object on each line. A file that would be empty is not written. Times are in UTC.',
    'Secrets were masked before they were stored, and read [REDACTED…].',
    '',
    '| File | Lines | Holds |',
    '| --- | --- | --- |',
    ...Object.entries(PARTS).map(
      ([part, holds]) => `| ${part}.jsonl | ${formatNumber(counts[part as PartName])} | ${holds} |`,
    ),
    '',
    'Search indexes, vectors and keyed hashes are left out. They are computed from these texts and cannot be read.',
    '',
  ].join('\n');
