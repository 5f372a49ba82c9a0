import { createCipheriv } from 'node:crypto';
import { derivedKey } from '../base/index.ts';
import { bytesIn, selectByValues, type Tables } from '../store/index.ts';
import { decompress } from './compression.ts';
import { joinLeaf } from './templates.ts';
import type { View } from './view.ts';

type StoredLeaf = Pick<Tables['ledger_entries'], 'leaf' | 'template_id' | 'seal'>;

/** A row whose `leaf` is the text that was hashed. */
export type WithLeaf<Row> = Omit<Row, 'leaf' | 'template_id'> & { leaf: string };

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
  return createCipheriv('aes-256-ctr', derivedKey(integrityKey, 'entries'), start).update(bytesIn(values));
}

/**
 * Rebuilds each row's hashed text from its template and values. A damaged leaf comes back empty or wrong, and then
 * fails the check of its seal.
 */
export async function withLeaves<Row extends StoredLeaf>(view: View, rows: readonly Row[]): Promise<WithLeaf<Row>[]> {
  const ids = rows.flatMap(({ template_id }) => template_id ?? []);
  const found = await selectByValues(view, 'entry_templates', 'id', ids, 'id, text');
  const templates = new Map(found.map(({ id, text }) => [id, String(text)]));
  const key = await view.cipher.integrityKey();
  return rows.map(({ template_id: id, leaf, ...row }) => {
    if (id === null) return { leaf: decompress(bytesIn(leaf)).toString(), ...row };
    const template = templates.get(id) ?? '';
    const values = key && hasMetadata(template) ? cryptValues(key, row.seal, leaf) : bytesIn(leaf);
    return { leaf: joinLeaf({ template, values }), ...row };
  });
}
