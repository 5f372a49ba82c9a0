import type { Tables } from '../store/index.ts';
import type { EntryDetails } from './entry.ts';
import type { Journal } from './journal.ts';
import { readEntries } from './read-entries.ts';
import type { View } from './view.ts';

const ERASED_TEXTS = 'texts.erased';
const ERASED_PROFILE = 'profile.erased';

/** The only way to remove payloads. The entry lists them, so that nobody can pass a removal off as an erasure. */
export async function erasePayloads(
  journal: Journal,
  ids: readonly number[],
  subject: string,
  details: EntryDetails,
): Promise<void> {
  const seq = journal.nextSeq;
  await journal.payloads.erase(ids, seq);
  // With its own number, so that no message can have the same text and take the list along when it is erased.
  const json = JSON.stringify({ seq, payloads: ids.toSorted((a, b) => a - b) });
  journal.append({ type: ERASED_TEXTS, subject, details, payload: await journal.payloads.putOne(json, seq) });
}

/** Leaves of a profile nothing but its entries and its payloads' commitments. */
export async function eraseProfile(journal: Journal, details: EntryDetails): Promise<void> {
  const { db, profile, payloads, nextSeq } = journal;
  await payloads.erase('all', nextSeq);
  for (const table of ERASABLE_TABLES) await db.deleteFrom(table).where('profile', '=', profile).execute();
  journal.append({ type: ERASED_PROFILE, subject: profile, details });
}

type Erasable = Exclude<
  keyof Tables,
  'store_meta' | 'ledger_heads' | 'ledger_entries' | 'entry_templates' | 'payloads'
>;

// A record, so that the compiler refuses a new table that is not named here.
const ERASABLE: Record<Erasable, true> = {
  packets: true,
  packet_references: true,
  model_calls: true,
  exposures: true,
  search_documents: true,
  search_counts: true,
  vectors: true,
  memory_commits: true,
  memory_revisions: true,
  memory_drafts: true,
  memory_sources: true,
  job_states: true,
  outbox: true,
  documents: true,
  document_passages: true,
  document_folders: true,
  sessions: true,
  messages: true,
  erasure_marks: true,
  append_keys: true,
  packs: true,
  withdrawn_packs: true,
  attachments: true,
  grants: true,
  approvals: true,
  passphrases: true,
  runs: true,
  conversations: true,
  barred_calls: true,
  api_keys: true,
};
export const ERASABLE_TABLES = Object.keys(ERASABLE) as Erasable[];

/** The entry that last erased the whole profile, or 0. Entries up to it have no rows or texts. */
export async function lastWipe(view: View): Promise<number> {
  const wipes = view.db
    .selectFrom('ledger_entries')
    .select('seq')
    .where('profile', '=', view.profile)
    .where('type', '=', ERASED_PROFILE);
  const row = await wipes.orderBy('seq', 'desc').limit(1).executeTakeFirst();
  const [entry] = row ? await readEntries(view, [row.seq]).catch(() => []) : [];
  return entry?.type === ERASED_PROFILE ? entry.seq : 0;
}

/** The payloads that an entry erased. None if it is no erasure, or was tampered with. */
export async function erasedBy(view: View, seq: number): Promise<Set<number>> {
  const [entry] = await readEntries(view, [seq]).catch(() => []);
  if (entry?.type !== ERASED_TEXTS || !entry.payload) return new Set();
  return new Set(JSON.parse(await view.payloads.committed(entry.payload).catch(() => '{}')).payloads);
}
