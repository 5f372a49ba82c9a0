import { type Caller, firstLine, isoTime, type Page, toPage } from '../base/index.ts';
import { ERASED, type View } from '../ledger/index.ts';
import { namedByStart, newestFirst, selectIn, type Tables } from '../store/index.ts';
import { callsOf } from './calls.ts';
import type { PacketSummary } from './packet.ts';

type PacketRow = Tables['packets'];

interface PacketFilter {
  taskId?: string | undefined;
  taskType?: string | undefined;
  sessionId?: string | undefined;
  query?: string | undefined;
  limit: number;
  cursor?: number | null | undefined;
}

const SUMMARY_LENGTH = 200;
const READ_AT_ONCE = 500;
/** Tasks have no index, so a search reads them. After this many it ends its page, whose cursor leads on. */
const MOST_SEARCHED = 10_000;

export async function listPackets(view: View, caller: Caller, filter: PacketFilter): Promise<Page<PacketSummary>> {
  const { taskId, taskType, sessionId, query, limit } = filter;
  let packets = view.db.selectFrom('packets').selectAll().where('profile', '=', view.profile);
  if (taskId) packets = packets.where('task_id', '=', view.kit.redact(taskId).text);
  if (taskType) packets = packets.where('task_type', '=', taskType);
  if (sessionId) packets = packets.where(namedByStart('session_id', sessionId));
  const read = async (page: Pick<PacketFilter, 'limit' | 'cursor'>) =>
    toPage(await newestFirst(packets, page).execute(), page.limit);

  let page: Page<PacketRow> = query ? { items: [], nextCursor: null } : await read(filter);
  for (let searched = 0, { cursor } = filter; query && searched < MOST_SEARCHED; searched += READ_AT_ONCE) {
    const { items, nextCursor } = await read({ limit: READ_AT_ONCE, cursor });
    const found = [...page.items, ...(await matching(view, caller, items, query))];
    page = found.length > limit ? toPage(found, limit) : { items: found, nextCursor };
    if (found.length > limit || nextCursor === null) break;
    cursor = Number(nextCursor);
  }
  return { items: await summariesOf(view, page.items), nextCursor: page.nextCursor };
}

const folded = (text: string): string => text.normalize('NFKC').toLowerCase();

async function matching(view: View, { role, remote }: Caller, rows: PacketRow[], query: string): Promise<PacketRow[]> {
  const words = folded(view.kit.redact(query).text).trim().split(/\s+/);
  const idStart = /^[0-9a-f]{8,24}$/.exec(words.join(' '))?.[0];
  const textOf = await view.payloads.get(rows.flatMap((row) => row.summary_id ?? []));
  return rows.filter(({ id, summary_id, stays }) => {
    if (idStart && id.startsWith(idStart)) return true;
    if (summary_id === null) return false;
    // A search must not tell an agent more of a localOnly packet than the list does.
    const isClosed = stays === 1 && (role === 'agent' || remote);
    const text = folded(isClosed ? firstLine(textOf(summary_id), SUMMARY_LENGTH) : textOf(summary_id));
    return words.every((word) => text.includes(word));
  });
}

export async function summariesOf(view: View, rows: readonly PacketRow[]): Promise<PacketSummary[]> {
  const summaryOf = await view.payloads.get(rows.flatMap((row) => row.summary_id ?? []));
  const observed = await selectIn(
    rows.map(({ id }) => id),
    (ids) => callsOf(view).where('packet_id', 'in', ids).where('would_mask', '>', 0).execute(),
  );
  const inClear = new Map(observed.map((call) => [call.packet_id, call.would_mask]));
  return rows.map((row) => ({
    id: row.id,
    hash: row.hash ?? '',
    createdAt: isoTime(row.created_at),
    taskId: row.task_id,
    taskType: row.task_type,
    privacy: row.privacy,
    summary: row.summary_id === null ? ERASED : firstLine(summaryOf(row.summary_id), SUMMARY_LENGTH),
    tokens: row.tokens,
    maxTokens: row.max_tokens,
    redactions: row.redactions,
    ...(inClear.has(row.id) && { sentInClear: inClear.get(row.id) }),
    actor: row.actor,
  }));
}
