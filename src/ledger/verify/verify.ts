import * as z from 'zod';
import { DocketError, plural } from '../../base/index.ts';
import { type Checkpoint, hasValidSignature, publicKeyHex } from '../checkpoint.ts';
import { type Head, readHead } from '../head.ts';
import type { Ledger } from '../ledger.ts';
import { SEALED_TABLES, type SealedTable } from '../tables.ts';
import type { View } from '../view.ts';
import { runCheck, runChecks, type VerificationCheck } from './checks.ts';
import { checkOutside, ENTRIES_PER_CHECK, lastSeqOf, storedTree } from './entries.ts';
import { type Fault, fault, faultSchema } from './fault.ts';
import { checkTemplates } from './rows.ts';
import { entriesOfEveryNthText, lastTextUpTo } from './texts.ts';
import { withThreads } from './threads.ts';

export const verdictSchema = z.object({
  ok: z.boolean(),
  size: z.int().describe('The number of entries that were signed for'),
  root: z.string(),
  fault: faultSchema.nullable(),
  checkedAfter: z.int().optional().describe('With incremental, the last entry that was skipped'),
});
export type LedgerVerdict = z.infer<typeof verdictSchema>;

export interface VerifyOptions {
  checkpoint?: Checkpoint | undefined;
  incremental?: boolean | undefined;
  /** Verifies without other threads, which is slower but needs a fraction of the memory. */
  onThisThread?: boolean;
}

const TEXTS_PER_CHECK = 1000;

/** Below this many entries and texts, starting threads takes longer than it saves. */
const WORTH_THREADS = 20_000;

/**
 * The tables that an incremental verification skips. They grow with every call, so reading them would cancel most of
 * the time saved.
 */
const LONG_TABLES: readonly SealedTable[] = [
  'payloads',
  'packets',
  'packet_references',
  'packet_reference_lists',
  'model_calls',
  'messages',
  'append_keys',
  'attachments',
  'packs',
];

export async function verifyLedger(
  ledger: Ledger,
  profile: string,
  { checkpoint: saved, incremental = false, onThisThread = false }: VerifyOptions = {},
): Promise<LedgerVerdict> {
  if (saved) assertOwnCheckpoint(ledger, profile, saved);
  else if (incremental)
    throw new DocketError('invalid_input', 'An incremental verification needs a checkpoint to start from');

  const { head, entries, texts, cuts, ends, templates, exists } = await ledger.read(profile, async (view) => {
    const [head, lastSeq] = [await readHead(view), await lastSeqOf(view)];
    const after = incremental ? Math.min(saved?.size ?? 0, lastSeq) : 0;
    return {
      head,
      entries: { after, last: lastSeq },
      texts: { after: after && (await lastTextUpTo(view, after)), last: await view.payloads.lastId() },
      // One entry may have made thousands of rows, so the entries are also split after each `TEXTS_PER_CHECK` texts.
      cuts: incremental ? [] : await entriesOfEveryNthText(view, TEXTS_PER_CHECK),
      ends: [await checkOutside(ledger, view, lastSeq), ...(await endFaults(view, head, lastSeq, saved))],
      templates: await checkTemplates(view, lastSeq),
      exists: lastSeq > 0 || head.sealed !== undefined,
    };
  });

  function* checks(): Generator<VerificationCheck> {
    for (const table of SEALED_TABLES) if (!incremental || !LONG_TABLES.includes(table)) yield { kind: 'table', table };
    yield* ranges('entries', entries, ENTRIES_PER_CHECK, cuts);
    yield* ranges('texts', texts, TEXTS_PER_CHECK);
  }
  const isLong = entries.last - entries.after + texts.last - texts.after >= WORTH_THREADS;
  const found = await (isLong && !onThisThread
    ? withThreads(ledger, profile, (runners) => runChecks(checks(), runners))
    : runChecks(checks(), [(check) => runCheck(ledger, profile, check)]));

  // Faults in entries and texts are reported first. They also show in the head and the digests, but those locate the
  // damage less exactly.
  const first =
    earliest([found.entries, found.texts, ...(found.entries ? [] : ends)]) ??
    found.table ??
    templates ??
    (exists ? null : { seq: 0, kind: 'missing', message: `The store has no profile "${profile}"` });
  const { size } = head.frontier;
  const root = head.frontier.root().toString('hex');
  return { ok: !first, size, root, fault: first, ...(incremental && { checkedAfter: entries.after }) };
}

const earliest = (faults: (Fault | undefined)[]): Fault | undefined =>
  faults.filter((found) => found !== undefined).sort((a, b) => a.seq - b.seq)[0];

/** Splits a range into checks of at most `step` numbers. A check also ends at each of the ascending `cuts`. */
function* ranges(
  kind: 'entries' | 'texts',
  all: { after: number; last: number },
  step: number,
  cuts: readonly number[] = [],
): Generator<VerificationCheck> {
  let { after } = all;
  for (const end of [...cuts.filter((cut) => cut < all.last), all.last]) {
    for (; after < end; after = Math.min(after + step, end)) yield { kind, after, last: Math.min(after + step, end) };
  }
}

function assertOwnCheckpoint({ keys }: Ledger, profile: string, saved: Checkpoint): void {
  const refuse = (why: string) => new DocketError('invalid_input', `The checkpoint ${why}`);
  if (!hasValidSignature(saved)) throw refuse('was altered: its signature does not hold');
  if (![publicKeyHex(keys.publicKey), ...keys.retired].includes(saved.publicKey))
    throw refuse("was not signed by this store's key");
  if (saved.profile !== profile) throw refuse(`is of the profile "${saved.profile}", not "${profile}"`);
}

/** Compares the stored entries with the head and with a saved checkpoint. */
async function endFaults(view: View, head: Head, lastSeq: number, saved: Checkpoint | undefined) {
  const rootAt = async (size: number) => (await storedTree(view, size)).root().toString('hex');
  const ofHead = async (): Promise<Fault | undefined> => {
    const { size } = head.frontier;
    if (!head.isGenuine) return fault(lastSeq, 'changed', 'is followed by a signature that does not hold');
    if (size > lastSeq)
      return fault(lastSeq + 1, 'removed', `was removed: ${plural(size, 'entry was', 'entries were')} signed for`);
    if (size < lastSeq) return fault(size + 1, 'changed', 'is not covered by the latest signature');
    if (head.frontier.root().toString('hex') === (await rootAt(size))) return undefined;
    return fault(size, 'diverged', 'or an earlier one is not what was signed');
  };
  const ofSaved = async ({ size, root }: Checkpoint): Promise<Fault | undefined> => {
    if (size > lastSeq)
      return fault(
        lastSeq + 1,
        'truncated',
        `is missing: the saved checkpoint has ${plural(size, 'entry', 'entries')}`,
      );
    if (root === (await rootAt(size))) return undefined;
    return fault(size, 'diverged', 'or an earlier one is not what the saved checkpoint signed for');
  };
  return [await ofHead(), saved && (await ofSaved(saved))];
}
