import { DocketError, isoTime, type Page, toPage } from '../base/index.ts';
import { selectIn } from '../store/index.ts';
import { DAMAGE_HINT, DAMAGED } from './damage.ts';
import { type LedgerEntry, sealOf } from './entry.ts';
import { withLeaves } from './entry-rows.ts';
import { leafHash } from './merkle.ts';
import type { View } from './view.ts';

/**
 * Reads entries in the given order. An entry that is missing or was changed causes an error, unless `markDamaged` is
 * set.
 */
export async function readEntries(view: View, seqs: readonly number[], markDamaged = false): Promise<LedgerEntry[]> {
  const { db, profile, profileServices } = view;
  const rows = await selectIn(seqs, (batch) =>
    db
      .selectFrom('ledger_entries')
      .select(['leaf', 'template_id', 'seal'])
      .where('profile', '=', profile)
      .where('seq', 'in', batch)
      .execute(),
  );
  const sealed = (await withLeaves(view, rows)).filter(({ leaf, seal }) =>
    sealOf(profileServices.sealKey, leafHash(leaf)).equals(seal),
  );
  const entries = new Map(sealed.map(({ leaf }): LedgerEntry => JSON.parse(leaf)).map((entry) => [entry.seq, entry]));
  return seqs.map((seq) => {
    const entry = entries.get(seq);
    if (entry) return entry;
    if (markDamaged) return damagedEntry(profile, seq);
    throw new DocketError('storage_error', `Ledger entry ${seq} was changed or removed`, { hint: DAMAGE_HINT });
  });
}

/**
 * Builds the placeholder for a damaged entry. Nothing in a changed row can be trusted, so it has only the entry's
 * number.
 */
const damagedEntry = (profile: string, seq: number): LedgerEntry => ({
  version: 1,
  profile,
  seq,
  at: isoTime(0),
  type: DAMAGED,
  subject: '',
  caller: { actor: '', role: 'system', surface: '', sessionId: null, requestId: '', metadata: {} },
  details: {},
  policy: '',
  payload: null,
});

export interface EntryFilter {
  markDamaged?: boolean | undefined;
  type?: string | undefined;
  since?: number | undefined;
  limit: number;
  cursor?: number | null | undefined;
}

/** Lists a page of entries, newest first. */
export async function listEntries(
  view: View,
  { type, since, limit, cursor, markDamaged }: EntryFilter,
): Promise<Page<LedgerEntry>> {
  let query = view.db.selectFrom('ledger_entries').select('seq').where('profile', '=', view.profile);
  if (type) query = query.where('type', '=', type);
  if (since !== undefined) query = query.where('at', '>=', since);
  if (cursor) query = query.where('seq', '<', cursor);
  const { items, nextCursor } = toPage(
    await query
      .orderBy('seq', 'desc')
      .limit(limit + 1)
      .execute(),
    limit,
  );
  return {
    items: await readEntries(
      view,
      items.map(({ seq }) => seq),
      markDamaged,
    ),
    nextCursor,
  };
}

const SCANNED_AT_ONCE = 500;

/**
 * Works like `listEntries`, but filters by a function. It reads every entry, so use it only where no column can be
 * tested.
 */
export async function findEntries(
  view: View,
  filter: EntryFilter,
  isWanted: (entry: LedgerEntry) => boolean,
): Promise<Page<LedgerEntry>> {
  const found: LedgerEntry[] = [];
  let { cursor } = filter;
  for (;;) {
    const { items, nextCursor } = await listEntries(view, { ...filter, cursor, limit: SCANNED_AT_ONCE });
    found.push(...items.filter(isWanted));
    if (nextCursor === null || found.length > filter.limit) return toPage(found, filter.limit);
    cursor = items.at(-1)?.seq;
  }
}

/** Finds the last entry that has, or does not have, a type. It reads only the row's columns, and does not check its seal. */
export const lastEntry = (
  { db, profile }: View,
  operator: '=' | '!=',
  type: string,
): Promise<{ seq: number; at: number } | undefined> =>
  db
    .selectFrom('ledger_entries')
    .select(['seq', 'at'])
    .where('profile', '=', profile)
    .where('type', operator, type)
    .orderBy('seq', 'desc')
    .limit(1)
    .executeTakeFirst();

/** Lists, in order, the numbers of the entries after `after` that have one of the types. */
export async function seqsOfTypes({ db, profile }: View, types: readonly string[], after = 0): Promise<number[]> {
  const own = db.selectFrom('ledger_entries').select('seq').where('profile', '=', profile).where('seq', '>', after);
  return (await own.where('type', 'in', types).orderBy('seq').execute()).map(({ seq }) => seq);
}
