import { sql } from 'kysely';
import { sha256 } from '../base/index.ts';
import { insertRows, runCached, selectIn, type Tables } from '../store/index.ts';
import { expand } from './compression.ts';
import { joinLeaf } from './templates.ts';
import type { View } from './view.ts';

type StoredLeaf = Pick<Tables['ledger_entries'], 'leaf' | 'template_id'>;

/** A row whose `leaf` is the text that was hashed. */
export type WithLeaf<Row> = Omit<Row, keyof StoredLeaf> & { leaf: string };

const templatesOf = ({ db, profile }: View) => db.selectFrom('entry_templates').where('profile', '=', profile);

/** Gives its id. */
export async function storeTemplate(view: View, text: string): Promise<number> {
  const { db, profile } = view;
  const hash = sha256(text).slice(0, 16);
  const [known] = await runCached(db, 'template', [profile, hash, text], () =>
    templatesOf(view).select('id').where('hash', '=', hash).where('text', '=', text),
  );
  if (known) return known.id;
  const [last] = await runCached(db, 'last template', [profile], () =>
    templatesOf(view).select('id').orderBy('id', 'desc').limit(sql.lit(1)),
  );
  const id = (last?.id ?? 0) + 1;
  await insertRows(db, 'entry_templates', [{ profile, id, hash, text }]);
  return id;
}

/** A leaf that was damaged comes back empty or wrong, and then fails the check of its seal. */
export async function withLeaves<Row extends StoredLeaf>(view: View, rows: readonly Row[]): Promise<WithLeaf<Row>[]> {
  const found = await selectIn(
    rows.flatMap(({ template_id }) => template_id ?? []),
    (ids) => templatesOf(view).select(['id', 'text']).where('id', 'in', ids).execute(),
  );
  const templates = new Map(found.map(({ id, text }) => [id, text]));
  return rows.map(({ template_id: id, leaf, ...row }) => ({
    leaf: id === null ? expand(leaf).toString() : joinLeaf({ template: templates.get(id) ?? '', values: leaf }),
    ...row,
  }));
}
