import * as z from 'zod';
import { DocketError, isoTime, newId, type Page, type Role, shortId, type TimeRange, toPage } from '../base/index.ts';
import { type Journal, packContext, type View } from '../ledger/index.ts';
import type { SessionRow } from '../sessions/index.ts';
import { createdIn, DAY_COLUMN, findByPrefix, newestFirst, ROW_COUNT, sumOf, type Tables } from '../store/index.ts';
import type { Outbox } from '../webhooks/index.ts';
import { assemblePack, type ExportRange } from './assemble.ts';
import { compressDocument, hashOfCompressed, withDocument } from './compressed-pack.ts';
import { PACK_ENTRY, packDocumentSchema } from './document.ts';

export const packSummarySchema = z.object({
  id: z.string(),
  hash: z.string(),
  version: z.int(),
  sessionId: z.string(),
  messages: z.int(),
  partial: z.boolean(),
  bytes: z.int(),
  createdAt: z.string(),
});
export type PackSummary = z.infer<typeof packSummarySchema>;

export const packSchema = packSummarySchema.extend({ document: packDocumentSchema });
export type Pack = z.infer<typeof packSchema>;

export const exportedPackSchema = packSchema.extend({
  created: z.boolean().describe('False if the pack existed already'),
});
export type ExportedPack = z.infer<typeof exportedPackSchema>;

type Row = Tables['packs'];

const SUMMARY_COLUMNS = ['id', 'seq', 'hash', 'session_id', 'first', 'last', 'partial', 'bytes', 'created_at'] as const;

export const packsOf = ({ db, profile }: View) => db.selectFrom('packs').where('profile', '=', profile);

const summaryOf = ({
  id,
  hash,
  session_id,
  first,
  last,
  partial,
  bytes,
  created_at,
}: Pick<Row, (typeof SUMMARY_COLUMNS)[number]>): PackSummary => ({
  id,
  hash,
  version: 1,
  sessionId: session_id,
  messages: last - first + 1,
  partial: partial === 1,
  bytes,
  createdAt: isoTime(created_at),
});

function assertMayRead(role: Role, isLocal: boolean): void {
  if (role === 'agent' && isLocal)
    throw new DocketError('forbidden', 'The pack may hold localOnly content, so an agent cannot have it');
}

/**
 * Exports a session as a pack, or returns the identical pack that exists. It holds the profile's write lock, so if two
 * exports race, the second finds the pack of the first.
 */
export async function exportSession(
  journal: Journal,
  outbox: Outbox,
  session: SessionRow,
  extent: ExportRange,
  reader: Role,
): Promise<ExportedPack> {
  const { profile, now, nextSeq: seq } = journal;
  const { content, first, last, packetIds, isLocal } = await assemblePack(journal, session, extent);
  assertMayRead(reader, isLocal);
  const hash = hashOfCompressed(content);
  const existing = await packsOf(journal).selectAll().where('hash', '=', hash).executeTakeFirst();
  if (existing) return Object.assign(await packOf(journal, existing), { created: false });

  const id = newId();
  const proof = await journal.appendWithProof(
    { type: PACK_ENTRY, subject: id, details: { sessionId: session.id, ...content.counts } },
    hash,
  );
  const { gzipped, bytes } = compressDocument({ ...content, hash, generatedAt: isoTime(now), proof });
  const row: Row = {
    profile,
    id,
    seq,
    hash,
    session_id: session.id,
    partial: Number(content.partial),
    local: Number(isLocal),
    first,
    last,
    bytes,
    created_at: now,
    packet_ids: packetIds.join(' '),
    document: journal.cipher.encrypt(gzipped, packContext(id)),
  };
  await journal.rows.insert('packs', [row]);
  await outbox.add(journal, 'pack.created', summaryOf(row));
  return Object.assign(withDocument(summaryOf(row), gzipped), { created: true });
}

/** Exports a whole session as it closes. Nobody receives the pack then, so it may hold content that agents must not read. */
export const exportClosedSession = (journal: Journal, outbox: Outbox, session: SessionRow): Promise<ExportedPack> =>
  exportSession(journal, outbox, session, {}, 'system');

async function packOf({ cipher }: View, row: Row): Promise<Pack> {
  return withDocument(summaryOf(row), await cipher.decrypt(row.document, packContext(row.id)));
}

async function lastPackId(view: View): Promise<string> {
  const row = await packsOf(view).select('id').orderBy('seq', 'desc').limit(1).executeTakeFirst();
  if (row) return row.id;
  throw new DocketError('not_found', `The profile "${view.profile}" has no packs yet`);
}

/** Reads a pack. `reference` is the start of its id or its hash, or "last". */
export async function readPack(view: View, reader: Role, reference: string): Promise<Pack> {
  const prefix = reference === 'last' ? await lastPackId(view) : reference;
  const withdrawn = view.db.selectFrom('withdrawn_packs').select('id').where('profile', '=', view.profile);
  const { id } = await findByPrefix(prefix, 'pack', async (lowest, highest) => [
    ...(await packsOf(view)
      .select('id')
      .where((row) => row.or([row.between('id', lowest, highest), row.between('hash', lowest, highest)]))
      .limit(2)
      .execute()),
    ...(await withdrawn
      .where((row) => row.between('id', lowest, highest))
      .limit(2)
      .execute()),
  ]).catch(async (error) => {
    // Other profiles are searched only after a miss, because that query goes to every shard of a distributed store.
    if (error.code !== 'not_found') throw error;
    const foreign = await view.db.selectFrom('packs').select('profile').where('id', '=', prefix).executeTakeFirst();
    throw foreign ? new DocketError('forbidden', `Pack ${shortId(prefix)} is another profile's`) : error;
  });
  const row = await packsOf(view).selectAll().where('id', '=', id).executeTakeFirst();
  if (!row)
    throw new DocketError('erased', `Pack ${shortId(id)} was withdrawn, because something in it was erased`, {
      hint: 'Export the session again.',
    });
  assertMayRead(reader, row.local === 1);
  return packOf(view, row);
}

export interface PackFilter {
  sessionId?: string | undefined;
  hash?: string | undefined;
  since?: number | undefined;
  until?: number | undefined;
  limit: number;
  cursor?: number | null | undefined;
}

export async function listPacks(
  view: View,
  { sessionId, hash, since, until, limit, cursor }: PackFilter,
): Promise<Page<PackSummary>> {
  let query = packsOf(view).select(SUMMARY_COLUMNS);
  if (sessionId) query = query.where('session_id', '=', sessionId);
  if (hash) query = query.where('hash', '>=', hash).where('hash', '<=', hash.padEnd(64, 'f'));
  if (since !== undefined) query = query.where('created_at', '>=', since);
  if (until !== undefined) query = query.where('created_at', '<', until);
  const { items, nextCursor } = toPage(await newestFirst(query, { limit, cursor }).execute(), limit);
  return { items: items.map(summaryOf), nextCursor };
}

/** Counts the packs of a period and their bytes, by day. */
export const packFiguresByDay = (
  { db, profile }: View,
  period: TimeRange,
): Promise<Record<'day' | 'packs' | 'packBytes', number>[]> =>
  db
    .selectFrom('packs')
    .where(createdIn(profile, period))
    .select([DAY_COLUMN, ROW_COUNT.as('packs'), sumOf('bytes').as('packBytes')])
    .groupBy('day')
    .execute();
