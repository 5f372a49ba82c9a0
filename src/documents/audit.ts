import { groupBy } from '../base/index.ts';
import { readEntries, type View } from '../ledger/index.ts';
import { auditCollection } from '../search/index.ts';
import { livePassages, searchableOf } from './indexing.ts';
import { documentsOf, passageRows, readPassages } from './rows.ts';
import { contentsHash, DOCUMENT_ADDED, DOCUMENT_REMOVED } from './versions.ts';

/** Checks each document against the ledger entry of its last change, and the search index against the passages. */
export async function auditDocuments(view: View): Promise<string[]> {
  const documents = await documentsOf(view).where('status', '!=', 'erased').orderBy('seq').execute();
  const current = await passageRows(view).where('position', 'is not', null).orderBy('position').execute();
  const byDocument = groupBy(current, ({ document_id }) => document_id);
  const entries = await readEntries(
    view,
    documents.map(({ seq }) => seq),
  );
  const problems: string[] = [];
  for (const [at, row] of documents.entries()) {
    const [entry, passages] = [entries[at], byDocument.get(row.id) ?? []];
    const agrees =
      row.status === 'live'
        ? entry?.type === DOCUMENT_ADDED &&
          entry.payload?.id === row.name_id &&
          entry.details.trust === row.trust &&
          entry.details.localOnly === (row.local_only === 1) &&
          entry.details.contents === (await contentsHash(view, passages))
        : entry?.type === DOCUMENT_REMOVED && passages.length === 0;
    if (!agrees || entry?.subject !== row.id || entry.details.version !== row.version)
      problems.push(`The document ${row.id} differs from ledger entry ${row.seq}`);
  }
  const searchable = (await readPassages(view, current)).map((passage) => searchableOf(passage.owner, passage));
  return [...problems, ...(await auditCollection(livePassages(view), searchable))];
}
