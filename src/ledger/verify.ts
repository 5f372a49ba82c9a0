import * as z from 'zod';
import { DocketError, plural } from '../base/index.ts';
import { bytesIn, type Tables } from '../store/index.ts';
import { type Checkpoint, isSigned, publicKeyHex } from './checkpoint.ts';
import { type LedgerEntry, sealOf } from './entry.ts';
import { type WithLeaf, withLeaves } from './entry-rows.ts';
import { erasedBy, lastWipe } from './erasures.ts';
import { type Head, readHead } from './head.ts';
import type { Stretch } from './index-rows.ts';
import type { Ledger } from './ledger.ts';
import { Frontier, leafHash } from './merkle.ts';
import type { View } from './view.ts';

const faultSchema = z.object({
  seq: z.int().describe('The first entry at fault'),
  kind: z.enum(['changed', 'removed', 'reordered', 'truncated', 'diverged']),
  message: z.string(),
});
type Fault = z.infer<typeof faultSchema>;

export const verdictSchema = z.object({
  ok: z.boolean(),
  size: z.int().describe('The number of entries that were signed for'),
  root: z.string(),
  fault: faultSchema.nullable(),
});
export type LedgerVerdict = z.infer<typeof verdictSchema>;

type EntryRow = WithLeaf<Tables['ledger_entries']>;

// Each page is a transaction of its own, so that a long check holds up nobody and its memory stays flat.
const ENTRIES_PER_PAGE = 1000;
const PAYLOADS_PER_PAGE = 100;

export async function verifyLedger(ledger: Ledger, profile: string, saved?: Checkpoint): Promise<LedgerVerdict> {
  if (saved) assertOwnCheckpoint(ledger, profile, saved);
  const { head, lastSeq, lastPayload, stray } = await ledger.read(profile, async (view) => ({
    head: await readHead(view, ledger.keys),
    lastSeq: await lastSeqOf(view),
    stray: await firstBadRow(ledger, view, {
      entries: [],
      after: await lastSeqOf(view),
      last: Number.MAX_SAFE_INTEGER,
    }),
    lastPayload: await view.payloads.lastId(),
  }));
  const faults = [
    await firstEntryFault(ledger, profile, { head, lastSeq, saved }),
    await firstPayloadFault(ledger, profile, lastPayload),
    stray === undefined ? undefined : fault(stray, 'removed', 'was removed: the store has a row that it made'),
  ];
  const [first = null] = faults.filter((found) => found !== undefined).sort((a, b) => a.seq - b.seq);
  return { ok: !first, size: head.frontier.size, root: head.frontier.root().toString('hex'), fault: first };
}

const entriesOf = ({ db, profile }: View) => db.selectFrom('ledger_entries').where('profile', '=', profile);

async function pageAfter(view: View, seq: number): Promise<EntryRow[]> {
  const rows = await entriesOf(view)
    .selectAll()
    .where('seq', '>', seq)
    .orderBy('seq')
    .limit(ENTRIES_PER_PAGE)
    .execute();
  return withLeaves(view, rows);
}

const lastSeqOf = async (view: View): Promise<number> =>
  (await entriesOf(view).select('seq').orderBy('seq', 'desc').limit(1).executeTakeFirst())?.seq ?? 0;

const fault = (seq: number, kind: Fault['kind'], what: string): Fault => ({
  seq,
  kind,
  message: `Entry ${seq} ${what}`,
});

async function firstBadRow({ rowChecks }: Ledger, view: View, stretch: Stretch): Promise<number | undefined> {
  const wipe = await lastWipe(view);
  const entries = stretch.entries.filter(({ seq }) => seq > wipe);
  const bad = await Promise.all(rowChecks.map((check) => check(view, { ...stretch, entries })));
  return bad.flat().sort((a, b) => a - b)[0];
}

function assertOwnCheckpoint({ keys }: Ledger, profile: string, saved: Checkpoint): void {
  const refuse = (why: string) => new DocketError('invalid_input', `The checkpoint ${why}`);
  if (!isSigned(saved)) throw refuse('was altered: its signature does not hold');
  if (saved.publicKey !== publicKeyHex(keys.publicKey)) throw refuse("was not signed by this store's key");
  if (saved.profile !== profile) throw refuse(`is of the profile "${saved.profile}", not "${profile}"`);
}

async function firstEntryFault(
  ledger: Ledger,
  profile: string,
  { head, lastSeq, saved }: { head: Head; lastSeq: number; saved: Checkpoint | undefined },
): Promise<Fault | undefined> {
  const tree = new Frontier();
  const checkPage = async (view: View): Promise<Fault | undefined> => {
    const rows = (await pageAfter(view, tree.size)).filter(({ seq }) => seq <= lastSeq);
    if (rows.length === 0) return fault(tree.size + 1, 'removed', 'was removed');
    const after = tree.size;
    const commitments = await commitmentsOf(view, rows);
    for (const row of rows) {
      const found = await checkEntry(view, row, tree, commitments);
      if (found) return found;
      if (tree.size === saved?.size && tree.root().toString('hex') !== saved.root) {
        return fault(tree.size, 'diverged', 'or an earlier one is not what the saved checkpoint signed for');
      }
    }
    const bad = await firstBadRow(ledger, view, {
      entries: rows.map(({ leaf }) => JSON.parse(leaf)),
      after,
      last: tree.size,
    });
    return bad === undefined ? undefined : fault(bad, 'changed', 'does not agree with its row in the store');
  };
  while (tree.size < lastSeq) {
    const found = await ledger.read(profile, checkPage);
    if (found) return found;
  }
  return endFault(tree, head, saved);
}

function commitmentsOf({ payloads }: View, rows: EntryRow[]): Promise<Map<number, string>> {
  // Found by pattern, because the leaves are not yet known to be JSON.
  const ids = rows.flatMap(({ leaf }) => /"payload":\{"commitment":"\w+","id":(\d{1,15})\}/.exec(leaf)?.[1] ?? []);
  return payloads.commitments(ids.map(Number));
}

async function checkEntry(
  view: View,
  row: EntryRow,
  tree: Frontier,
  commitments: Map<number, string>,
): Promise<Fault | undefined> {
  const seq = tree.size + 1;
  const hash = leafHash(row.leaf);
  const isSealed = sealOf(view.kit.sealKey, hash).equals(bytesIn(row.seal));
  const entry: LedgerEntry | undefined = isSealed ? JSON.parse(row.leaf) : undefined;
  if (row.seq !== seq || (entry && entry.seq !== seq)) return misplaced(view, seq);
  if (!entry) return (await standsElsewhere(view, seq)) ? misplaced(view, seq) : fault(seq, 'changed', 'was changed');
  if (!tree.append(hash).equals(bytesIn(row.peak)) || entry.type !== row.type || Date.parse(entry.at) !== row.at) {
    return fault(seq, 'changed', 'was changed');
  }
  if (entry.payload && commitments.get(entry.payload.id) !== entry.payload.commitment) {
    return fault(seq, 'changed', 'commits to a text that was replaced or removed');
  }
  return undefined;
}

async function misplaced(view: View, seq: number): Promise<Fault> {
  const moved = await standsElsewhere(view, seq);
  return moved ? fault(seq, 'reordered', 'was moved out of order') : fault(seq, 'removed', 'was removed');
}

async function standsElsewhere(view: View, seq: number): Promise<boolean> {
  for (let rows = await pageAfter(view, seq); rows.length > 0; rows = await pageAfter(view, rows.at(-1)?.seq ?? seq))
    if (rows.some(({ leaf }) => leaf.includes(`"seq":${seq},"subject":`))) return true;
  return false;
}

function endFault(tree: Frontier, head: Head, saved: Checkpoint | undefined): Fault | undefined {
  const signed = head.frontier;
  if (!head.isGenuine) return fault(tree.size, 'changed', 'is followed by a signature that does not hold');
  if (signed.size > tree.size) {
    return fault(
      tree.size + 1,
      'removed',
      `was removed: ${plural(signed.size, 'entry was', 'entries were')} signed for`,
    );
  }
  if (signed.size < tree.size) return fault(signed.size + 1, 'changed', 'is not covered by the latest signature');
  if (!signed.root().equals(tree.root()))
    return fault(tree.size, 'diverged', 'or an earlier one is not what was signed');
  if (saved && saved.size > tree.size) {
    return fault(
      tree.size + 1,
      'truncated',
      `is missing: the saved checkpoint has ${plural(saved.size, 'entry', 'entries')}`,
    );
  }
  return undefined;
}

/** Covers the texts that an entry holds only by way of another, such as the parts of a packet. */
async function firstPayloadFault(ledger: Ledger, profile: string, lastId: number): Promise<Fault | undefined> {
  const erasures = new Map<number, Set<number>>();
  const isErased = async (
    view: View,
    { id, seq, erased_seq: by }: Tables['payloads'],
    wipe: number,
  ): Promise<boolean> => {
    if (by === null || seq < wipe) return by !== null;
    if (!erasures.has(by)) erasures.set(by, await erasedBy(view, by));
    return erasures.get(by)?.has(id) ?? false;
  };
  for (let first = 1; first <= lastId; first += PAYLOADS_PER_PAGE) {
    const ids = Array.from({ length: Math.min(PAYLOADS_PER_PAGE, lastId - first + 1) }, (_, at) => first + at);
    const found = await ledger.read(profile, async (view) => {
      const rows = new Map((await view.payloads.rows(ids)).map((row) => [row.id, row]));
      const wipe = await lastWipe(view);
      for (const id of ids) {
        const row = rows.get(id);
        if (!row) return fault(await seqAfter(view, id), 'changed', 'holds a text that was removed');
        if (!view.payloads.isIntact(row) && !(await isErased(view, row, wipe)))
          return fault(row.seq, 'changed', 'holds a text that was changed');
      }
      return undefined;
    });
    if (found) return found;
  }
  return undefined;
}

/** An entry's own payload is stored after the texts that it refers to, so the next payload names the entry. */
async function seqAfter({ db, profile }: View, id: number): Promise<number> {
  const later = db.selectFrom('payloads').select('seq').where('profile', '=', profile).where('id', '>', id);
  return (await later.orderBy('id').limit(1).executeTakeFirstOrThrow()).seq;
}
