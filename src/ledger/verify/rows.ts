import { readHead } from '../head.ts';
import { RowDigests } from '../row-digests.ts';
import type { SealedTable } from '../tables.ts';
import { firstIdOfTemplate } from '../template-store.ts';
import type { View } from '../view.ts';
import { type Fault, fault } from './fault.ts';

/** Compares a table with its digest in the head. Both are read in one transaction, so that writers need not stop. */
export async function checkTable(view: View, table: SealedTable): Promise<Fault | undefined> {
  const { sealed, frontier } = await readHead(view);
  const found = new RowDigests(sealed?.keys.integrity ?? Buffer.alloc(0));
  for await (const rows of view.rows.scan(table)) found.add(table, rows);
  if (found.of(table) === (sealed?.digests.of(table) ?? 0n)) return undefined;
  const seq = sealed?.digests.entryAtFault(table, found, frontier.size);
  if (seq === undefined) return changedTable(table, frontier.size);
  return { ...fault(seq, 'changed', `has a row in ${table} that was changed, added or removed`), table };
}

/** Finds a changed template that no entry uses. A changed template that is in use already fails its entries' seals. */
export async function checkTemplates(view: View, lastSeq: number): Promise<Fault | undefined> {
  const rows = await view.db.selectFrom('entry_templates').selectAll().where('profile', '=', view.profile).execute();
  const texts = new Map(rows.map(({ id, text }) => [id, String(text)]));
  const isInPlace = ([id, text]: [number, string]): boolean => {
    let free = firstIdOfTemplate(view, text);
    while (texts.has(free) && texts.get(free) !== text) free++;
    return free === id;
  };
  return [...texts].every(isInPlace) ? undefined : changedTable('entry_templates', lastSeq);
}

const changedTable = (table: string, seq: number): Fault => ({
  seq,
  kind: 'changed',
  message: `Rows in ${table} were changed, added or removed`,
  table,
});
