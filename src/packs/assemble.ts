import { sql } from 'kysely';
import { DocketError, groupBy, shortId } from '../base/index.ts';
import { type Packet, readPacket } from '../context/index.ts';
import { DAMAGE_HINT, readEntries, type View } from '../ledger/index.ts';
import {
  describeSession,
  digestOf,
  hashOfFields,
  type MessageRow,
  messagesOf,
  payloadsOf,
  readMessages,
  type SessionRow,
} from '../sessions/index.ts';
import { type CompressedContent, CompressedList } from './compressed-pack.ts';
import { type PackContent, packMessageSchema, packPacketSchema, packSessionSchema } from './document.ts';

/** The part of a session to export. */
export interface ExportRange {
  since?: number | undefined;
  until?: number | undefined;
  /** Limits the pack to this many of the latest messages. */
  last?: number | undefined;
}

const MESSAGES_PER_PAGE = 500;

const withHash = <Fields extends Record<string, unknown>>(fields: Fields) => ({
  ...fields,
  hash: hashOfFields(fields),
});

/** Reads the messages of a session whose numbers are from `first` to `last`, a page at a time. */
async function* pagesOf(
  view: View,
  { id }: SessionRow,
  first = Number.MIN_SAFE_INTEGER,
  last = Number.MAX_SAFE_INTEGER,
) {
  const own = messagesOf(view).where('session_id', '=', id).where('number', '<=', sql.lit(last)).orderBy('number');
  for (let next: number | undefined = first; next !== undefined; ) {
    const rows: MessageRow[] = await own.where('number', '>=', sql.lit(next)).limit(MESSAGES_PER_PAGE).execute();
    if (rows.length > 0) yield rows;
    next = rows.length === MESSAGES_PER_PAGE ? (rows.at(-1)?.number ?? 0) + 1 : undefined;
  }
}

/** Collects the content of a pack: the session's messages in the range, and the packets that they cite. */
export async function assemblePack(
  view: View,
  session: SessionRow,
  extent: ExportRange,
): Promise<{ content: CompressedContent; first: number; last: number; packetIds: string[]; isLocal: boolean }> {
  const { first, last } = messageRange(await recordedTimes(view, session), extent);
  if (last < first && session.messages > 0)
    throw new DocketError('not_found', `Session ${shortId(session.id)} has no messages in that period`);

  const messages = new CompressedList<PackContent['messages'][number]>();
  const [sources, cited] = [new Set<string>(), new Set<string>()];
  let isLocal = false;
  for await (const rows of pagesOf(view, session, first, last)) {
    const page = (await readMessages(view, rows)).map((message) => withHash(packMessageSchema.parse(message)));
    messages.add(page);
    for (const source of page.flatMap(({ usedSources }) => usedSources)) {
      sources.add(source.hash);
      if (source.type === 'packet') cited.add(source.id);
    }
    isLocal ||= rows.some(({ stays }) => stays);
  }
  const packets = new CompressedList<PackContent['packets'][number]>();
  const packetIds: string[] = [];
  let previous: Packet | undefined;
  for (const id of cited) {
    const packet = await readUnlessErased(view, id, previous);
    if (!packet) continue;
    packetIds.push(packet.id);
    packets.add([
      withHash(
        packPacketSchema.parse({ ...packet, ...withoutInheritedParts(previous, packet), packetHash: packet.hash }),
      ),
    ]);
    isLocal ||= packet.receipt.localOnly;
    previous = packet;
  }
  const content: CompressedContent = {
    type: 'docket.context-pack',
    version: 1,
    profile: view.profile,
    session: withHash(packSessionSchema.parse(await describeSession(view, session))),
    partial: messages.length < session.messages,
    messages,
    packets,
    counts: { messages: messages.length, sources: sources.size, packets: packets.length },
  };
  return { content, first, last, packetIds, isLocal };
}

/**
 * Omits the parts that a packet repeats from its parent. Each request through the gateway repeats the whole
 * conversation, so a pack would otherwise grow quadratically.
 */
function withoutInheritedParts(parent: Packet | undefined, { parentId, parts }: Packet) {
  const continues =
    parent?.id === parentId && parent.parts.length > 0 && parent.parts.every((part, at) => part === parts[at]);
  return continues ? { inherited: parent.parts.length, parts: parts.slice(parent.parts.length) } : {};
}

const readUnlessErased = (view: View, id: string, known: Packet | undefined): Promise<Packet | undefined> =>
  readPacket(view, id, known).catch((error) =>
    error instanceof DocketError && error.code === 'erased' ? undefined : Promise.reject(error),
  );

/**
 * Returns the numbers of the first and last message to export. The range is always contiguous, so that no message can
 * be left out from between two others.
 */
function messageRange(
  times: readonly number[],
  { since = Number.NEGATIVE_INFINITY, until = Number.POSITIVE_INFINITY, last }: ExportRange,
): { first: number; last: number } {
  const isInside = (time: number) => since <= time && time < until;
  const end = times.findLastIndex(isInside) + 1;
  return { first: Math.max(0, times.findIndex(isInside), end - (last ?? end)) + 1, last: end };
}

/**
 * Verifies a session's rows against the ledger, and returns each message's time. Without this check, a signed pack
 * could make tampered rows look genuine.
 */
async function recordedTimes(view: View, session: SessionRow): Promise<number[]> {
  const refuse = () =>
    new DocketError('storage_error', `Session ${shortId(session.id)} is not what the ledger recorded`, {
      hint: DAMAGE_HINT,
    });
  const [titled] = await readEntries(view, [session.title_seq]);
  if (titled?.subject !== session.id || (titled.payload?.id ?? null) !== session.title_id) throw refuse();
  const assertAsRecorded = async (rows: MessageRow[]) => {
    const appends = [...groupBy(rows, ({ seq }) => seq)];
    const entries = await readEntries(
      view,
      appends.map(([seq]) => seq),
    );
    const commitments = await view.payloads.commitments(rows.flatMap(payloadsOf));
    if (appends.some(([, own], at) => entries[at]?.details.digest !== digestOf(own, commitments))) throw refuse();
  };
  const times: number[] = [];
  const unchecked: MessageRow[] = [];
  for await (const rows of pagesOf(view, session)) {
    for (const { number, created_at } of rows) if (times.push(created_at) !== number) throw refuse();
    unchecked.push(...rows);
    // An entry's digest covers all the rows of one append, and the last append may continue on the next page.
    const whole = unchecked.findIndex(({ seq }) => seq === rows.at(-1)?.seq);
    if (whole > 0) await assertAsRecorded(unchecked.splice(0, whole));
  }
  if (unchecked.length > 0) await assertAsRecorded(unchecked);
  if (times.length !== session.messages) throw refuse();
  return times;
}
