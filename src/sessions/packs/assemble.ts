import { batches, DocketError, groupBy, shortId } from '../../base/index.ts';
import { type Packet, readPacket } from '../../context/index.ts';
import { DAMAGE_HINT, readEntries, type View } from '../../ledger/index.ts';
import { digestOf, type MessageRow, messagesOf, payloadsOf, readMessages } from '../message-store.ts';
import { describeSession, type SessionRow } from '../session-store.ts';
import { ownHash } from '../used-sources.ts';
import { countsOf, type PackContent, packMessageSchema, packPacketSchema, packSessionSchema } from './document.ts';

export interface Extent {
  since?: number | undefined;
  until?: number | undefined;
  /** Only this many of the latest. */
  last?: number | undefined;
}

const MESSAGES_PER_PAGE = 500;

const hashed = <Fields extends Record<string, unknown>>(fields: Fields) => ({ ...fields, hash: ownHash(fields) });

export async function assemblePack(
  view: View,
  session: SessionRow,
  extent: Extent,
): Promise<{ content: PackContent; isLocal: boolean }> {
  const all = await messagesOf(view).where('session_id', '=', session.id).orderBy('number').execute();
  await assertAsRecorded(view, session, all);
  const rows = within(all, extent);
  if (rows.length === 0 && all.length > 0)
    throw new DocketError('not_found', `Session ${shortId(session.id)} has no messages in that period`);

  const messages: PackContent['messages'] = [];
  for (const page of batches(rows, MESSAGES_PER_PAGE)) {
    for (const message of await readMessages(view, page)) messages.push(hashed(packMessageSchema.parse(message)));
  }
  const cited = messages.flatMap(({ usedSources }) =>
    usedSources.flatMap((source) => (source.type === 'packet' ? source.id : [])),
  );
  const packets: PackContent['packets'] = [];
  let isLocal = rows.some(({ stays }) => stays);
  let previous: Packet | undefined;
  for (const id of new Set(cited)) {
    const packet = await readUnlessErased(view, id, previous);
    if (!packet) continue;
    packets.push(
      hashed(packPacketSchema.parse({ ...packet, ...withoutStartOf(previous, packet), packetHash: packet.hash })),
    );
    isLocal ||= packet.receipt.localOnly;
    previous = packet;
  }
  const content: PackContent = {
    type: 'docket.context-pack',
    version: 1,
    profile: view.profile,
    session: hashed(packSessionSchema.parse(await describeSession(view, session))),
    partial: rows.length < all.length,
    messages,
    packets,
    counts: countsOf({ messages, packets }),
  };
  return { content, isLocal };
}

/** Or a pack would grow with the square of an adopted conversation's length. */
function withoutStartOf(parent: Packet | undefined, { parentId, parts }: Packet) {
  const continues =
    parent?.id === parentId && parent.parts.length > 0 && parent.parts.every((part, at) => part === parts[at]);
  return continues ? { inherited: parent.parts.length, parts: parts.slice(parent.parts.length) } : {};
}

const readUnlessErased = (view: View, id: string, known: Packet | undefined): Promise<Packet | undefined> =>
  readPacket(view, id, known).catch((error) =>
    error instanceof DocketError && error.code === 'erased' ? undefined : Promise.reject(error),
  );

/** Always an unbroken run, so that nothing can be left out from between two messages. */
function within(
  rows: MessageRow[],
  { since = Number.NEGATIVE_INFINITY, until = Number.POSITIVE_INFINITY, last }: Extent,
): MessageRow[] {
  const isInside = ({ created_at }: MessageRow) => since <= created_at && created_at < until;
  return rows.slice(Math.max(0, rows.findIndex(isInside)), rows.findLastIndex(isInside) + 1).slice(-(last ?? 0));
}

/** Signing a pack of rows that were tampered with would make them genuine. */
async function assertAsRecorded(view: View, session: SessionRow, rows: MessageRow[]): Promise<void> {
  const refuse = () =>
    new DocketError('storage_error', `Session ${shortId(session.id)} is not what the ledger recorded`, {
      hint: DAMAGE_HINT,
    });
  const [titled] = await readEntries(view, [session.title_seq]);
  if (titled?.subject !== session.id || (titled.payload?.id ?? null) !== session.title_id) throw refuse();
  if (rows.length !== session.messages || (rows.at(-1)?.number ?? 0) !== rows.length) throw refuse();
  for (const page of batches([...groupBy(rows, ({ seq }) => seq)], MESSAGES_PER_PAGE)) {
    const entries = await readEntries(
      view,
      page.map(([seq]) => seq),
    );
    const commitments = await view.payloads.commitments(page.flatMap(([, own]) => own.flatMap(payloadsOf)));
    if (page.some(([, own], at) => entries[at]?.details.digest !== digestOf(own, commitments))) throw refuse();
  }
}
