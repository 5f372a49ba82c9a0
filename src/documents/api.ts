import type * as z from 'zod';
import type { Page, RunOperation } from '../base/index.ts';
import type { DocumentFolder } from './folders.ts';
import type {
  AddedDocument,
  DocumentHistory,
  DocumentMatch,
  DocumentPassage,
  DocumentServices,
  StoredDocument,
} from './model.ts';
import { add, folders, get, list, passages, remove, removeFolder, search, sync } from './operations.ts';
import type { SyncReport } from './sync.ts';

export type DocumentInput = Omit<z.input<typeof add.input>, 'content'> & { content?: string | Uint8Array | undefined };

/** Stores a profile's documents, whose passages are then offered to its packets. */
export interface DocumentsApi {
  /**
   * Adds a file or an upload: Markdown, text, HTML, PDF or DOCX. A document of the same name is replaced. By default
   * the format is detected, and the text has the trust level `external`.
   *
   * @example
   * await client.documents.add({ path: 'policies/refunds.md' });
   * await client.documents.add({ name: 'shipping.md', content: '# Shipping\nOrders ship within two days.' });
   */
  add(input: DocumentInput): Promise<AddedDocument>;
  /**
   * Follows a folder and updates its documents to match its files. Without a path, it syncs every followed folder. A
   * file that cannot be read is reported, and the others are still synced.
   *
   * @example
   * const { failed } = await client.documents.sync({ path: 'policies' });
   */
  sync(folder?: z.input<typeof sync.input>): Promise<SyncReport>;
  /**
   * Lists the profile's own documents, the last changed first. With `removed: true`, it lists the removed ones instead.
   * `limit` defaults to 50.
   *
   * @example
   * const { items } = await client.documents.list();
   */
  list(filter?: z.input<typeof list.input>): Promise<Page<StoredDocument>>;
  /**
   * Returns a document with the list of its versions. `id` is the document's id or name.
   *
   * @example
   * const { versions } = await client.documents.get('policies/refunds.md');
   */
  get(id: string): Promise<DocumentHistory>;
  /**
   * Lists the passages of a document's current version, in order. `id` is the document's id or name. `limit` defaults
   * to 50.
   *
   * @example
   * const { items } = await client.documents.passages('policies/refunds.md');
   */
  passages(id: string, page?: Omit<z.input<typeof passages.input>, 'id'>): Promise<Page<DocumentPassage>>;
  /**
   * Finds the passages that best match a query, in own and inherited documents. `limit` defaults to 10.
   *
   * @example
   * const matches = await client.documents.search('How long do refunds take?', { limit: 3 });
   */
  search(query: string, options?: { limit?: number | undefined }): Promise<DocumentMatch[]>;
  /**
   * Removes a document from new packets. `lineage.erase('document', id)` also destroys its text.
   *
   * @example
   * await client.documents.remove('policies/refunds.md');
   */
  remove(id: string): Promise<StoredDocument>;
  /**
   * Lists the folders that `sync` follows.
   *
   * @example
   * const folders = await client.documents.folders();
   */
  folders(): Promise<DocumentFolder[]>;
  /**
   * Stops following a folder, and removes its documents. `id` is the folder's id, name or path.
   *
   * @example
   * const { removed } = await client.documents.removeFolder('policies');
   */
  removeFolder(id: string): Promise<DocumentFolder & { removed: number }>;
}

/** Encodes binary content as Base64, because the operation takes JSON. */
function asJson(input: DocumentInput): z.input<typeof add.input> {
  const content = input?.content;
  if (!(content instanceof Uint8Array)) return input as z.input<typeof add.input>;
  const base64 = Buffer.from(content.buffer, content.byteOffset, content.length).toString('base64');
  return { ...input, content: undefined, base64 };
}

export const documentsApi = (run: RunOperation<DocumentServices>): DocumentsApi => ({
  add: (input) => run(add, asJson(input)),
  sync: (folder = {}) => run(sync, folder),
  list: (filter = {}) => run(list, filter),
  get: (id) => run(get, { id }),
  passages: (id, page) => run(passages, { ...page, id }),
  search: (query, options) => run(search, { ...options, query }),
  remove: (id) => run(remove, { id }),
  folders: () => run(folders, {}),
  removeFolder: (id) => run(removeFolder, { id }),
});
