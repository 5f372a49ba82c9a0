import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createKeyFile, DocketError, type Keys, makePrivateFolder, parseKeys, readKeys } from '../base/index.ts';
import type { SqlDialect } from './dialect.ts';
import { installPendingKeys, keyFilePath, pendingKeyFilePath } from './key-files.ts';
import { ENCRYPTING, KEYS_FINGERPRINT, writeMetaValue } from './meta.ts';
import { MIGRATIONS } from './migrations/index.ts';
import { sqliteDialect } from './sqlite.ts';
import { Store } from './store.ts';
import type { Database } from './tables.ts';

interface Meta {
  version: number;
  keys: string | undefined;
  isEncrypting?: boolean;
}

export interface OpenStore {
  store: Store;
  keys: Keys;
  /** The store is of an older format, and its rows may still have to be encrypted. */
  needsUpgrade: boolean;
}

export interface StoreOptions {
  /** The text of a keys.json, to be used in place of that file. */
  keys?: string | undefined;
  durability?: 'full' | 'normal' | undefined;
}

/**
 * Opens the store and its keys, and creates or migrates them if needed. Without `url`, the store is a SQLite file in
 * `folder`.
 */
export async function openStore(folder: string, url?: string, options: StoreOptions = {}): Promise<OpenStore> {
  const dialect =
    url === undefined
      ? sqliteDialect(join(folder, 'store.db'), options.durability)
      : (await import('./postgres.ts')).postgresDialect(url);
  const { keys: givenKeys } = options;
  if (url === undefined || givenKeys === undefined) makePrivateFolder(folder);
  const store = new Store(dialect);
  try {
    const meta = await store.read((db) => readMeta(db, dialect));
    const keys =
      givenKeys === undefined ? await openKeys(folder, meta, dialect) : parseKeys(() => givenKeys, 'the given keys');
    assertOwnKeys(meta, keys, dialect);
    await dialect.prepare();
    const isOlder = meta.version < MIGRATIONS.length;
    if (isOlder) await store.write(null, (db) => migrate(db, dialect, keys));
    return { store, keys, needsUpgrade: isOlder || meta.isEncrypting === true };
  } catch (error) {
    await store.close();
    throw store.explain(error);
  }
}

async function readMeta(db: Database, dialect: SqlDialect): Promise<Meta> {
  if (!(await dialect.hasTable(db, 'store_meta'))) return { version: 0, keys: undefined };
  const rows = await db.selectFrom('store_meta').selectAll().execute();
  const values = new Map(rows.map(({ key, value }) => [key, value]));
  const version = Number(values.get('version'));
  if (!(version <= MIGRATIONS.length)) {
    const message = `The store at ${dialect.location} has format ${version}, and this Docket knows formats up to ${MIGRATIONS.length}`;
    throw new DocketError('storage_error', message, { hint: 'Upgrade Docket. The store was not changed.' });
  }
  return { version, keys: values.get(KEYS_FINGERPRINT), isEncrypting: values.has(ENCRYPTING) };
}

async function openKeys(folder: string, meta: Meta, dialect: SqlDialect): Promise<Keys> {
  const path = keyFilePath(folder);
  if (meta.keys === undefined) createKeyFile(path);
  else if (existsSync(pendingKeyFilePath(folder, meta.keys))) {
    await dialect.flush();
    installPendingKeys(folder, meta.keys);
  }
  const keys = existsSync(path) ? readKeys(path) : undefined;
  if (!keys) throw wrongKeys(`The key file ${path} is missing`, dialect);
  return keys;
}

function assertOwnKeys(meta: Meta, keys: Keys, dialect: SqlDialect): void {
  if (meta.keys !== undefined && meta.keys !== keys.fingerprint) throw wrongKeys('keys.json holds other keys', dialect);
}

const wrongKeys = (problem: string, { location }: SqlDialect): DocketError =>
  new DocketError('storage_error', `${problem}, so the store at ${location} cannot be opened`, {
    hint: "Put this store's keys.json into the data folder. A backup from before a rotation needs the keys.retired-….json of its time, renamed to keys.json.",
  });

async function migrate(db: Database, dialect: SqlDialect, keys: Keys): Promise<void> {
  // The version is read again, because another process may have migrated the store while this one waited for the lock.
  const meta = await readMeta(db, dialect);
  assertOwnKeys(meta, keys, dialect);
  const runPending = async () => {
    for (const migration of MIGRATIONS.slice(meta.version)) await migration(db, dialect);
  };
  await (dialect.cluster ? dialect.cluster.distributingNewTables(db, runPending) : runPending());
  await writeMetaValue(db, 'version', String(MIGRATIONS.length));
  await writeMetaValue(db, KEYS_FINGERPRINT, keys.fingerprint);
}
