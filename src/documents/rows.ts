import { type Caller, DocketError, hmac, isoTime, type Page } from '../base/index.ts';
import type { DocumentFormat } from '../convert/index.ts';
import type { ProfileServices, View } from '../ledger/index.ts';
import { resolveId, selectByValues, type ValuesInRows, valuesInRows } from '../store/index.ts';
import type { DocumentPassage, DocumentRow, PassageRow, StoredDocument } from './model.ts';

/** Starts a query over the profile's document rows. */
export const documentsOf = ({ db, profile }: View) =>
  db.selectFrom('documents').selectAll().where('profile', '=', profile);

export const passageRows = ({ db, profile }: View) =>
  db.selectFrom('document_passages').selectAll().where('profile', '=', profile);

export const currentPassages = (view: View, documentId: string) =>
  passageRows(view).where('document_id', '=', documentId).where('position', 'is not', null).orderBy('position');

export const keyedHash = (profileServices: ProfileServices, ...parts: string[]): string =>
  hmac(profileServices.payloadKey, ['document', ...parts].join('\0')).toString('hex', 0, 16);

/** Hashes a document's name. The name is normalised first, because macOS and Linux use different Unicode forms. */
export const nameHashOf = (profileServices: ProfileServices, name: string): string =>
  keyedHash(profileServices, 'name', name.normalize('NFC'));

export const documentNamed = (view: View, name: string): Promise<DocumentRow | undefined> =>
  documentsOf(view).where('name_hash', '=', nameHashOf(view.profileServices, name)).executeTakeFirst();

/** Finds a document by its name, its id or a prefix of its id. The result may be a removed or erased document. */
export async function findDocument(view: View, given: string): Promise<DocumentRow> {
  const named = await documentNamed(view, view.profileServices.redact(given).text);
  if (named) return named;
  const id = await resolveId(view, 'documents', given, 'document');
  return documentsOf(view).where('id', '=', id).executeTakeFirstOrThrow();
}

/**
 * Whether a caller may read localOnly documents directly. An agent may pass what it reads to a remote model, so it only
 * gets them in a local packet.
 */
export const seesLocalOnly = ({ role, remote }: Caller): boolean => role !== 'agent' && !remote;

/** Like `findDocument`, but throws if the document was erased or the caller may not read it. */
export async function findReadable(view: View, caller: Caller, given: string): Promise<DocumentRow> {
  const row = await findDocument(view, given);
  if (row.status === 'erased') throw new DocketError('erased', `The document ${row.id} was erased`);
  if (row.local_only && !seesLocalOnly(caller))
    throw new DocketError('forbidden', `The document ${row.id} is localOnly`);
  return row;
}

export const describeDocument = (row: DocumentRow, name: string): StoredDocument => ({
  id: row.id,
  name,
  version: row.version,
  format: row.format as DocumentFormat,
  pages: row.pages,
  passages: row.passages,
  trust: row.trust,
  localOnly: row.local_only === 1,
  inFolder: row.folder_id !== null,
  removed: row.status !== 'live',
  createdAt: isoTime(row.created_at),
  updatedAt: isoTime(row.updated_at),
});

export async function describeDocuments(view: View, rows: readonly DocumentRow[]): Promise<StoredDocument[]> {
  const textOf = await view.payloads.get(rows.map(({ name_id }) => name_id ?? 0));
  return rows.map((row) => describeDocument(row, textOf(row.name_id ?? 0)));
}

export const describeOne = async (view: View, row: DocumentRow): Promise<StoredDocument> =>
  describeDocument(row, (await view.payloads.get([row.name_id ?? 0]))(row.name_id ?? 0));

/** A passage with its text, and with the fields that are only used internally. */
export interface LoadedPassage extends DocumentPassage {
  /** The passage's id in the search index. */
  owner: number;
  position: number;
  localOnly: boolean;
}

export async function readPassages(view: View, rows: readonly PassageRow[]): Promise<LoadedPassage[]> {
  const ids = rows.map(({ document_id }) => document_id);
  const texts = rows.flatMap(({ heading_id, text_id }) => [heading_id, text_id]);
  return loadPassages(view, rows, ids, texts);
}

/** Reads passages with their documents and texts, in one round trip. */
export const passagesById = (view: View, ids: readonly number[]): Promise<LoadedPassage[]> =>
  loadPassages(
    view,
    selectByValues(view, 'document_passages', 'id', ids),
    valuesInRows('document_passages', 'id', ids, ['document_id']),
    valuesInRows('document_passages', 'id', ids, ['heading_id', 'text_id']),
  );

async function loadPassages(
  view: View,
  passages: readonly PassageRow[] | Promise<PassageRow[]>,
  documentIds: string[] | ValuesInRows,
  textIds: number[] | ValuesInRows,
): Promise<LoadedPassage[]> {
  const [rows, documents, nameOf, textOf] = await Promise.all([
    passages,
    selectByValues(view, 'documents', 'id', documentIds),
    view.payloads.get(valuesInRows('documents', 'id', documentIds, ['name_id'])),
    view.payloads.get(textIds),
  ]);
  const byId = new Map(documents.map((row) => [row.id, row]));
  return rows.flatMap(({ id, document_id, position, page, heading_id, text_id }) => {
    const document = byId.get(document_id);
    if (!document?.name_id || position === null) return [];
    return {
      documentId: document_id,
      name: nameOf(document.name_id),
      version: document.version,
      heading: textOf(heading_id),
      page,
      text: textOf(text_id),
      trust: document.trust,
      owner: id,
      position,
      localOnly: document.local_only === 1,
    };
  });
}

export const shownPassage = ({ owner: _, position: __, localOnly: ___, ...passage }: LoadedPassage): DocumentPassage =>
  passage;

/** Returns a page of the passages of all versions of all documents, starting after the passage id `after`. */
export async function storedPassages(view: View, after: number, limit: number): Promise<Page<object>> {
  const rows = await passageRows(view).where('id', '>', after).orderBy('id').limit(limit).execute();
  const textOf = await view.payloads.get(rows.flatMap(({ heading_id, text_id }) => [heading_id, text_id]));
  return {
    items: rows.map(({ document_id, position, page, heading_id, text_id }) => ({
      documentId: document_id,
      position,
      page,
      heading: textOf(heading_id),
      text: textOf(text_id),
    })),
    nextCursor: rows.length < limit ? null : String(rows.at(-1)?.id),
  };
}
