import { createCipheriv } from 'node:crypto';
import { hmac } from '../base/index.ts';
import { bytesIn, cached, insertRows, runCached, selectIn, type Tables, write } from '../store/index.ts';
import { decompress } from './compression.ts';
import { joinLeaf } from './templates.ts';
import type { View } from './view.ts';

type StoredLeaf = Pick<Tables['ledger_entries'], 'leaf' | 'template_id' | 'seal'>;

/** A row whose `leaf` is the text that was hashed. */
export type WithLeaf<Row> = Omit<Row, 'leaf' | 'template_id'> & { leaf: string };

const templatesOf = ({ db, profile }: View) => db.selectFrom('entry_templates').where('profile', '=', profile);

/** Returns the first id to try for a template. If another template has that id, the next free one is used. */
export const firstIdOfTemplate = ({ profileServices }: View, text: string): number =>
  profileServices.hashTerm(`\0template ${text}`);

/**
 * Stores a template if it is new, and returns its id. The id is derived from the text, so the next process that needs a
 * lost template restores it.
 */
export async function storeTemplate(view: View, text: string): Promise<number> {
  const { db, profile } = view;
  for (let id = firstIdOfTemplate(view, text); ; id++) {
    const [known] = await runCached(db, 'template', [profile, id], () =>
      templatesOf(view).select('text').where('id', '=', id),
    );
    if (!known) await insertRows(db, 'entry_templates', [{ profile, id, text }]);
    if (!known || known.text === text) return id;
  }
}

/** Stores any of these templates that is missing, as after a restore. It needs no read, and so no round trip. */
export async function restoreTemplates({ db, profile }: View, ids: ReadonlyMap<string, number>): Promise<void> {
  const rows = [...ids].map(([text, id]) => ({ profile, id, text }));
  const insert = () =>
    db
      .insertInto('entry_templates')
      .values(rows)
      .onConflict((conflict) => conflict.doNothing());
  if (rows.length > 0)
    await write(db, cached(db, `restore ${rows.length} templates`, rows.flatMap(Object.values), insert));
}

/**
 * Checks whether a template is for entries with caller metadata. That is the only free text in an entry, so the values
 * of such entries are stored encrypted.
 */
export const hasMetadata = (template: string): boolean => !template.includes('"metadata":{}');

const SEAL_BYTES = 16;

/**
 * Encrypts an entry's values, or decrypts them. The seal is a keyed hash of the entry, so it serves as both the counter's
 * start and the tag (the SIV construction), and the row does not grow.
 */
export function cryptValues(integrityKey: Buffer, seal: Buffer, values: Buffer): Buffer {
  const start = Buffer.concat([bytesIn(seal)], SEAL_BYTES);
  return createCipheriv('aes-256-ctr', hmac(integrityKey, 'entries'), start).update(bytesIn(values));
}

/**
 * Rebuilds each row's hashed text from its template and values. A damaged leaf comes back empty or wrong, and then
 * fails the check of its seal.
 */
export async function withLeaves<Row extends StoredLeaf>(view: View, rows: readonly Row[]): Promise<WithLeaf<Row>[]> {
  const found = await selectIn(
    rows.flatMap(({ template_id }) => template_id ?? []),
    (ids) => templatesOf(view).select(['id', 'text']).where('id', 'in', ids).execute(),
  );
  const templates = new Map(found.map(({ id, text }) => [id, String(text)]));
  const key = await view.cipher.integrityKey();
  return rows.map(({ template_id: id, leaf, ...row }) => {
    if (id === null) return { leaf: decompress(bytesIn(leaf)).toString(), ...row };
    const template = templates.get(id) ?? '';
    const values = key && hasMetadata(template) ? cryptValues(key, row.seal, leaf) : bytesIn(leaf);
    return { leaf: joinLeaf({ template, values }), ...row };
  });
}
