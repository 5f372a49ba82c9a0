import { groupBy } from '../base/index.ts';
import type { Journal, View } from '../ledger/index.ts';
import { currentPassages, documentsOf, passageRows } from './rows.ts';
import { retire } from './versions.ts';

/** The payloads of a document, in all its versions. */
export interface DocumentPayloads {
  id: string;
  nameId: number;
  texts: number[];
  /** The payloads of the name and headings. These are so short that a packet may contain the same text by chance. */
  labels: number[];
}

export async function documentPayloads(view: View): Promise<DocumentPayloads[]> {
  const passages = groupBy(await passageRows(view).execute(), ({ document_id }) => document_id);
  const rows = await documentsOf(view).where('status', '!=', 'erased').orderBy('seq').execute();
  return rows.map(({ id, name_id }) => {
    const [own, nameId] = [passages.get(id) ?? [], name_id ?? 0];
    const headings = new Set(own.map(({ heading_id }) => heading_id));
    return { id, nameId, texts: own.map(({ text_id }) => text_id), labels: [nameId, ...headings] };
  });
}

/**
 * Marks documents as erased, and deletes their passages. Each row stays, without any text. The caller erases the
 * payloads.
 */
export async function eraseDocuments(journal: Journal, ids: readonly string[]): Promise<void> {
  const { now } = journal;
  for (const id of ids) {
    const { folder_id, name_hash } = await documentsOf(journal).where('id', '=', id).executeTakeFirstOrThrow();
    await retire(journal, await currentPassages(journal, id).execute());
    await journal.rows.delete('document_passages', { document_id: id });
    // A folder's document keeps the keyed hash of its name, or the next sync would add the file again.
    const kept = { name_hash: folder_id ? name_hash : null, name_id: null, input_hash: null };
    await journal.rows.update('documents', { id }, { status: 'erased', ...kept, updated_at: now });
  }
}

export const erasedDocuments = async (view: View): Promise<string[]> =>
  (await documentsOf(view).where('status', '=', 'erased').orderBy('seq').execute()).map(({ id }) => id);
