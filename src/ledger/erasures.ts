import type { EntryDetails } from './entry.ts';
import type { Journal } from './journal.ts';
import { readEntries } from './read-entries.ts';
import { CACHE_TABLES, SEALED_TABLES, type SealedTable } from './tables.ts';
import type { View } from './view.ts';

const ERASED_TEXTS = 'texts.erased';
const ERASED_PROFILE = 'profile.erased';

const SPARED_TABLES: readonly SealedTable[] = ['payloads', 'api_keys', 'sign_outs', 'spending'];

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

/**
 * Leaves nothing of a profile but its entries and its payloads' commitments, and destroys the key of its texts. The
 * operator's keys serve other profiles too, so they stay, and so do the sign-outs that end their cookies. The totals of
 * spending hold only counts that the entries have too. They stay, or erasing a profile would reset its budget.
 */
export async function eraseProfile(journal: Journal, details: EntryDetails): Promise<void> {
  const { db, profile, payloads, rows, nextSeq } = journal;
  await payloads.erase('all', nextSeq);
  await rows.delete('api_keys', { prefix: null });
  for (const table of SEALED_TABLES) if (!SPARED_TABLES.includes(table)) await rows.clear(table);
  for (const table of CACHE_TABLES) await db.deleteFrom(table).where('profile', '=', profile).execute();
  journal.cipher.destroyTextKey();
  journal.append({ type: ERASED_PROFILE, subject: profile, details });
}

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
