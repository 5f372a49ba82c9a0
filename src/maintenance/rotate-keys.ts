import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { createKeyFile, DocketError, newKeys } from '../base/index.ts';
import { damagedKeys, fingerprintOf, Keyring, type Ledger, publicKeyHex } from '../ledger/index.ts';
import {
  type Database,
  installPendingKeys,
  KEYS_FINGERPRINT,
  pendingKeyFilePath,
  retiredKeyFilePath,
  writeMetaValue,
} from '../store/index.ts';

export interface Rotation {
  profiles: number;
  /** The fingerprint of the new signing key, in the form that `docket verify --key` accepts. */
  signer: string;
  /** The file that now holds the old keys, or null if the new keys were written to `output`. */
  retiredKeys: string | null;
}

const PROFILES_PER_PAGE = 1000;

/**
 * Replaces the root key and the signing key, and re-encrypts each profile's keys under the new root key in one
 * transaction. With `output`, the new keys are written to that file and keys.json is not changed. The ledger must be
 * opened again afterwards.
 */
export async function rotateKeys({ store, keys, keyring, place }: Ledger, output?: string): Promise<Rotation> {
  const next = newKeys([...keys.retired, publicKeyHex(keys.publicKey)]);
  const path = output === undefined ? pendingKeyFilePath(place.dataFolder, next.fingerprint) : resolve(output);
  if (existsSync(path)) throw new DocketError('conflict', `${path} exists`, { hint: 'Name a new file.' });
  const profiles = await store.write(null, async (db) => {
    await keyring.assertCurrent(db);
    const count = await rewrap(db, keyring, new Keyring(next));
    await writeMetaValue(db, KEYS_FINGERPRINT, next.fingerprint);
    // The new keys must be on disk before the commit, after which the store cannot be opened without them.
    createKeyFile(path, next);
    return count;
  });
  try {
    await store.dialect.flush();
  } catch (error) {
    throw store.explain(error);
  }
  if (output === undefined) installPendingKeys(place.dataFolder, next.fingerprint);
  await store.dialect.rewriteFiles(['profile_keys']).catch((error) => Promise.reject(store.explain(error)));
  const retiredKeys = output === undefined ? retiredKeyFilePath(place.dataFolder, keys) : null;
  return { profiles, signer: fingerprintOf(publicKeyHex(next.publicKey)), retiredKeys };
}

async function rewrap(db: Database, from: Keyring, to: Keyring): Promise<number> {
  const inOrder = db.selectFrom('profile_keys').selectAll().orderBy('profile').limit(PROFILES_PER_PAGE);
  let count = 0;
  for (let last: string | undefined = ''; last !== undefined; ) {
    const rows: { profile: string; wrapped: Buffer }[] = await inOrder.where('profile', '>', last).execute();
    for (const { profile, wrapped } of rows) {
      const own = await from.unwrap(db, profile, wrapped);
      if (!own) throw damagedKeys(profile);
      await to.store(db, profile, own);
    }
    count += rows.length;
    last = rows.at(-1)?.profile;
  }
  return count;
}
