import type { Database } from './tables.ts';

/** The key under which `store_meta` records the progress of encrypting an older store. */
export const ENCRYPTING = 'encrypting';

/** The key under which `store_meta` holds the fingerprint of keys.json. */
export const KEYS_FINGERPRINT = 'keys';

export const readMetaValue = async (db: Database, key: string): Promise<string | undefined> =>
  (await db.selectFrom('store_meta').select('value').where('key', '=', key).executeTakeFirst())?.value;

/** Sets a value in `store_meta`, or removes it if `value` is undefined. */
export async function writeMetaValue(db: Database, key: string, value: string | undefined): Promise<void> {
  await (value === undefined
    ? db.deleteFrom('store_meta').where('key', '=', key)
    : db
        .insertInto('store_meta')
        .values({ key, value })
        .onConflict((conflict) => conflict.column('key').doUpdateSet({ value }))
  ).execute();
}
