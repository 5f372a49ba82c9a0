import { type Caller, firstLine, isoTime, type Page, toPage } from '../base/index.ts';
import { DAMAGED, ERASED, marksDamage, type View, type WithDamagedEntries } from '../ledger/index.ts';
import { matchesIdPrefix, newestFirst, selectIn, type Tables } from '../store/index.ts';
import { callsOf } from './calls.ts';
import type { PacketSummary } from './packet.ts';
import { readManifestUnlessDamaged } from './packet-store.ts';

type PacketRow = Tables['packets'];

interface PacketFilter {
  taskId?: string | undefined;
  taskType?: string | undefined;
  sessionId?: string | undefined;
  query?: string | undefined;
  contents?: boolean | undefined;
  limit: number;
  cursor?: number | null | undefined;
}

const SUMMARY_LENGTH = 200;
const READ_AT_ONCE = 500;
/**
 * The most packets that one page of a search reads, since tasks have no index. The page's cursor continues the search.
 */
const MAX_SEARCHED = 10_000;
/** A search of contents reads whole packets, so it reads this many times fewer packets at a time. */
const CONTENTS_COST = 10;

export async function listPackets(
  view: View,
  caller: Caller,
  filter: PacketFilter,
): Promise<WithDamagedEntries<Page<PacketSummary>>> {
  const { taskId, taskType, sessionId, query, contents = false, limit } = filter;
  let packets = view.db.selectFrom('packets').selectAll().where('profile', '=', view.profile);
  if (taskId) packets = packets.where('task_id', '=', view.profileServices.redact(taskId).text);
  if (taskType) packets = packets.where('task_type', '=', taskType);
  if (sessionId) packets = packets.where(matchesIdPrefix('session_id', sessionId));
  const read = async (page: Pick<PacketFilter, 'limit' | 'cursor'>) =>
    toPage(await newestFirst(packets, page).execute(), page.limit);

  let page: Page<PacketRow> = query ? { items: [], nextCursor: null } : await read(filter);
  const damagedEntries: number[] = [];
  for (let searched = 0, { cursor } = filter; query && searched < MAX_SEARCHED; searched += READ_AT_ONCE) {
    const { items, nextCursor } = await read({ limit: READ_AT_ONCE / (contents ? CONTENTS_COST : 1), cursor });
    const { matched, damaged } = await matching(view, caller, items, query, contents);
    damagedEntries.push(...damaged);
    const found = [...page.items, ...matched];
    page = found.length > limit ? toPage(found, limit) : { items: found, nextCursor };
    if (found.length > limit || nextCursor === null) break;
    cursor = Number(nextCursor);
  }
  return {
    items: await summariesOf(view, page.items),
    nextCursor: page.nextCursor,
    ...(damagedEntries.length > 0 && { damagedEntries }),
  };
}

const folded = (text: string): string => text.normalize('NFKC').toLowerCase();

async function matching(view: View, { role, remote }: Caller, rows: PacketRow[], query: string, contents: boolean) {
  const words = folded(view.profileServices.redact(query).text).trim().split(/\s+/);
  const idStart = /^[0-9a-f]{8,24}$/.exec(words.join(' '))?.[0];
  const textOf = await view.payloads.get(rows.flatMap((row) => row.summary_id ?? []));
  const hasWords = (text: string) => {
    const searched = folded(text);
    return words.every((word) => searched.includes(word));
  };
  const matched: PacketRow[] = [];
  const damaged: number[] = [];
  for (const row of rows) {
    // For an agent or a remote caller, only the part of a localOnly packet that the list shows is searched, so that a
    // match reveals nothing more.
    const isClosed = row.stays === 1 && (role === 'agent' || remote);
    const task = row.summary_id === null ? '' : textOf(row.summary_id);
    const parts = contents && !isClosed && row.hash !== null ? await contentsOf(view, row.id) : [];
    const texts = [isClosed ? firstLine(task, SUMMARY_LENGTH) : task, ...parts];
    if ((idStart && row.id.startsWith(idStart)) || texts.some(hasWords)) matched.push(row);
    else if (marksDamage(view) && texts.includes(DAMAGED)) damaged.push(row.seq);
  }
  return { matched, damaged };
}

/** Reads the texts of a packet's own parts and the paths of its files, without the parts that it repeats from its parent. */
async function contentsOf(view: View, id: string): Promise<string[]> {
  const manifest = await readManifestUnlessDamaged(view, id);
  if (!manifest) return [DAMAGED];
  const bodyIds = manifest.parts.map(({ body }) => body);
  return [...manifest.items.flatMap(({ path }) => path ?? []), ...bodyIds.map(await view.payloads.get(bodyIds))];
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
