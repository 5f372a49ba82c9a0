import { bytesIn, insertRows, runCached, selectIn, type Tables } from '../store/index.ts';
import { expand } from './compression.ts';
import { joinLeaf } from './templates.ts';
import type { View } from './view.ts';

type StoredLeaf = Pick<Tables['ledger_entries'], 'leaf' | 'template_id'>;

/** A row whose `leaf` is the text that was hashed. */
export type WithLeaf<Row> = Omit<Row, keyof StoredLeaf> & { leaf: string };

const templatesOf = ({ db, profile }: View) => db.selectFrom('entry_templates').where('profile', '=', profile);

/** Gives its id. That follows from the text, so the next process to need a template that was lost puts it back. */
export async function storeTemplate(view: View, text: string): Promise<number> {
  const { db, profile, kit } = view;
  for (let id = kit.hashTerm(`\0template ${text}`); ; id++) {
    const [known] = await runCached(db, 'template', [profile, id], () =>
      templatesOf(view).select('text').where('id', '=', id),
    );
    if (!known) await insertRows(db, 'entry_templates', [{ profile, id, text }]);
    if (!known || known.text === text) return id;
  }
}

/** A leaf that was damaged comes back empty or wrong, and then fails the check of its seal. */
export async function withLeaves<Row extends StoredLeaf>(view: View, rows: readonly Row[]): Promise<WithLeaf<Row>[]> {
  const found = await selectIn(
    rows.flatMap(({ template_id }) => template_id ?? []),
    (ids) => templatesOf(view).select(['id', 'text']).where('id', 'in', ids).execute(),
  );
  const templates = new Map(found.map(({ id, text }) => [id, String(text)]));
  return rows.map(({ template_id: id, leaf, ...row }) => ({
    leaf:
      id === null
        ? expand(bytesIn(leaf)).toString()
        : joinLeaf({ template: templates.get(id) ?? '', values: bytesIn(leaf) }),
    ...row,
  }));
}
