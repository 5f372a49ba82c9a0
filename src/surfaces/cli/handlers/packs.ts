import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { allPages, DocketError, firstLine, formatNumber, messageOf, plural, shortId } from '../../../base/index.ts';
import { type ExportedPack, formatPack, type Pack, type PackComparison } from '../../../index.ts';
import { indentedJsonOf, packJsonSchema, withoutDocument } from '../../../packs/index.ts';
import { speakerOf } from '../../../sessions/index.ts';
import { withClient } from '../client.ts';
import {
  type GlobalOptions,
  type PageOptions,
  type PeriodOptions,
  print,
  printPage,
  printStatus,
  table,
  toJson,
  toSeconds,
} from '../output.ts';

interface FormatOptions extends GlobalOptions {
  format: 'json' | 'yaml' | 'markdown';
}

interface ExportOptions extends FormatOptions, PeriodOptions {
  all?: boolean;
  last?: number;
  out?: string;
}

export async function exportSessions(options: ExportOptions, named: string[]): Promise<void> {
  const { all = false, out, since, until, last, format } = options;
  if (all === named.length > 0) throw new DocketError('invalid_input', 'Name sessions, or give --all');
  if (out === undefined && named.length !== 1)
    throw new DocketError('invalid_input', 'Several packs need a folder', { hint: 'Name one with --out.' });
  const written: (Omit<ExportedPack, 'document'> & { path: string })[] = [];
  await withClient(options, async ({ sessions }) => {
    const ids = all ? (await allPages((cursor) => sessions.list({ limit: 1000, cursor }))).map(({ id }) => id) : named;
    for (const id of ids) {
      // With --all, a session that has no message in the period is skipped.
      const exported = await sessions
        .export(id, { since, until, last })
        .catch((error) => (all && error.code === 'not_found' ? undefined : Promise.reject(error)));
      if (!exported) continue;
      const pack = withoutDocument(exported);
      const text = chunksOf(exported, format);
      if (out === undefined) await printChunks(text);
      else
        written.push({
          ...pack,
          path: await save(
            out,
            `${shortId(pack.sessionId)}-${shortId(pack.hash)}.${format === 'markdown' ? 'md' : format}`,
            text,
          ),
        });
      printStatus(
        `${pack.created ? 'New' : 'Existing'} ${pack.partial ? 'partial ' : ''}pack ${shortId(pack.id)} · ${plural(pack.messages, 'message')} · hash ${pack.hash}`,
      );
    }
  });
  if (out !== undefined) print(options, written, () => written.map(({ path }) => path));
}

/**
 * Yields a pack's text in chunks. JSON is streamed from the stored bytes, so that a long session is never fully in
 * memory.
 */
async function* chunksOf(pack: Pack, format: FormatOptions['format']): AsyncGenerator<Buffer | string> {
  if (format === 'json') yield* indentedJsonOf(pack);
  else yield await formatPack(pack.document, format);
}

async function printChunks(pieces: AsyncIterable<Buffer | string>): Promise<void> {
  for await (const piece of pieces) if (!process.stdout.write(piece)) await once(process.stdout, 'drain');
}

async function save(folder: string, name: string, text: AsyncIterable<Buffer | string>): Promise<string> {
  const path = join(folder, name);
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(path, text);
    return path;
  } catch (cause) {
    throw new DocketError('storage_error', `Cannot write ${path}: ${messageOf(cause)}`, { cause });
  }
}

export async function list(options: PageOptions & PeriodOptions & { session?: string; hash?: string }): Promise<void> {
  const { session: sessionId, hash, since, until, limit, cursor } = options;
  const page = await withClient(options, ({ packs }) => packs.list({ sessionId, hash, since, until, limit, cursor }));
  printPage(options, page, ['PACK', 'HASH', 'MADE', 'SESSION', 'MESSAGES', 'BYTES'], (pack) => [
    ...[shortId(pack.id), pack.hash.slice(0, 12), toSeconds(pack.createdAt), shortId(pack.sessionId)],
    ...[`${formatNumber(pack.messages)}${pack.partial ? ' (partial)' : ''}`, formatNumber(pack.bytes)],
  ]);
}

export async function show(options: FormatOptions, id: string): Promise<void> {
  await printChunks(chunksOf(await withClient(options, ({ packs }) => packs.get(id)), options.format));
}

export async function diff(options: GlobalOptions, from: string, to: string): Promise<void> {
  print(options, await withClient(options, ({ packs }) => packs.diff(from, to)), describeComparison);
}

export async function schema(): Promise<void> {
  process.stdout.write(toJson(packJsonSchema()));
}

function describeComparison({ same, session, added, removed, changed, sources, packets }: PackComparison): string[] {
  if (same) return ['They are the same pack.'];
  const marked = (mark: string, messages: PackComparison['added']) =>
    messages.map((message) => [mark, String(message.seq), speakerOf(message), firstLine(message.content, 100)]);
  return [
    ...table(session.map(({ field, from, to }) => [`${field}: ${from} → ${to}`])),
    ...table([...marked('-', removed), ...marked('+', added), ...marked('~', changed)]),
    `sources +${sources.added.length} -${sources.removed.length} · packets +${packets.added.length} -${packets.removed.length}`,
  ];
}
