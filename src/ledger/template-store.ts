// Nearly every write needs a template's id. This file finds it without a round trip of its own, from the templates that
// the profile's last write knew or that were read together with the lock.
import { sql } from 'kysely';
import { cached, insertRows, runCached, write } from '../store/index.ts';
import type { View } from './view.ts';

/** The templates of a profile that this process knows, with their ids. */
export interface KnownTemplates {
  ids: ReadonlyMap<string, number>;
  /** The profile has no templates but these. */
  isComplete: boolean;
  /**
   * This is false if another process has written since, because the store may then have been restored from a backup that
   * lacks them.
   */
  areStored: boolean;
}

const MAX_READ = 20;
const MAX_REMEMBERED = 40;

const templatesOf = ({ db, profile }: View) => db.selectFrom('entry_templates').where('profile', '=', profile);

/** Returns the first id to try for a template. If another template has that id, the next free one is used. */
export const firstIdOfTemplate = ({ profileServices }: View, text: string): number =>
  profileServices.hashTerm(`\0template ${text}`);

/** Reads up to `MAX_READ` templates, which for most profiles is all of them. */
export const selectTemplates = (view: View) =>
  runCached(view.db, 'templates', [view.profile], () =>
    templatesOf(view).select(['id', 'text']).limit(sql.lit(MAX_READ)),
  );

/** Stores those of the templates that are new, and returns what is known afterwards, which includes all their ids. */
export async function storeTemplates(
  view: View,
  texts: Iterable<string>,
  earlier: KnownTemplates | undefined,
): Promise<KnownTemplates> {
  const known = earlier ?? (await readTemplates(view));
  const isFull = known.ids.size >= MAX_REMEMBERED;
  const ids = new Map(isFull ? [] : known.ids);
  const isComplete = known.isComplete && known.areStored && !isFull;
  if (!known.areStored) await restoreTemplates(view, ids);
  for (const text of texts) {
    if (ids.has(text)) continue;
    const id = firstIdOfTemplate(view, text);
    const isFree = isComplete && ![...ids.values()].includes(id);
    if (isFree) await insertRows(view.db, 'entry_templates', [{ profile: view.profile, id, text }]);
    ids.set(text, isFree ? id : await storeTemplate(view, text));
  }
  return { ids, isComplete, areStored: true };
}

async function readTemplates(view: View): Promise<KnownTemplates> {
  const rows = await selectTemplates(view);
  const usual = rows.filter(({ id, text }) => id === firstIdOfTemplate(view, text));
  return {
    ids: new Map(usual.map(({ id, text }) => [text, id])),
    isComplete: usual.length === rows.length && rows.length < MAX_READ,
    areStored: true,
  };
}

/**
 * Stores a template if it is new, and returns its id. The id is derived from the text, so the next process that needs a
 * lost template restores it.
 */
async function storeTemplate(view: View, text: string): Promise<number> {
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
async function restoreTemplates({ db, profile }: View, ids: ReadonlyMap<string, number>): Promise<void> {
  const rows = [...ids].map(([text, id]) => ({ profile, id, text }));
  const insert = () =>
    db
      .insertInto('entry_templates')
      .values(rows)
      .onConflict((conflict) => conflict.doNothing());
  if (rows.length > 0)
    await write(db, cached(db, `restore ${rows.length} templates`, rows.flatMap(Object.values), insert));
}
