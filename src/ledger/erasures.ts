import { type Database, selectByValues } from '../store/index.ts';
import type { EntryDetails } from './entry.ts';
import type { Journal } from './journal.ts';
import { lastEntry, readEntries } from './read-entries.ts';
import { CACHE_TABLES, SEALED_TABLES, type SealedTable } from './tables.ts';
import type { View } from './view.ts';

const ERASED_TEXTS = 'texts.erased';
const ERASED_PROFILE = 'profile.erased';

const SPARED_TABLES: readonly SealedTable[] = ['payloads', 'api_keys', 'sign_outs', 'spending'];

/**
 * Erases payloads, and lists them in a ledger entry so that nobody can pass off a deletion as an erasure. Payloads must
 * not be erased in any other way.
 */
export async function erasePayloads(
  journal: Journal,
  ids: readonly number[],
  subject: string,
  details: EntryDetails,
): Promise<void> {
  const seq = journal.nextSeq;
  await journal.payloads.erase(ids, seq);
  // The entry's number makes the list's text unique, so that erasing a message with the same text cannot erase the
  // list.
  const json = JSON.stringify({ seq, payloads: ids.toSorted((a, b) => a - b) });
  journal.append({ type: ERASED_TEXTS, subject, details, payload: await journal.payloads.putOne(json, seq) });
}

/**
 * Erases everything of a profile except its entries and its payloads' commitments, and destroys the key of its texts.
 * Service keys and their sign-outs stay, because they serve other profiles too. The spending totals stay, because
 * erasing a profile must not reset its budget, and they hold only counts that the entries have too.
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

/** Checks whether a profile has erased anything since its ledger had `size` entries. */
export async function hasErasedSince(db: Database, profile: string, size: number): Promise<boolean> {
  const types = [ERASED_TEXTS, ERASED_PROFILE];
  return (
    (await selectByValues({ db, profile }, 'ledger_entries', 'type', types, 'seq', [['seq', '>', size]])).length > 0
  );
}

/**
 * Returns the number of the entry that last erased the whole profile, or 0. Entries up to that one have no rows or
 * texts.
 */
export async function lastProfileErasure(view: View): Promise<number> {
  const row = await lastEntry(view, '=', ERASED_PROFILE);
  const [entry] = row ? await readEntries(view, [row.seq]).catch(() => []) : [];
  return entry?.type === ERASED_PROFILE ? entry.seq : 0;
}

/**
 * Returns the ids of the payloads that an entry erased. The set is empty if the entry is not an erasure, or was
 * tampered with.
 */
export async function erasedBy(view: View, seq: number): Promise<Set<number>> {
  const [entry] = await readEntries(view, [seq]).catch(() => []);
  if (entry?.type !== ERASED_TEXTS || !entry.payload) return new Set();
  return new Set(JSON.parse(await view.payloads.committed(entry.payload).catch(() => '{}')).payloads);
}
