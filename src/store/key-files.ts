// A key rotation changes both the store and the key file, which cannot happen atomically. So the new keys are first
// written beside keys.json, in a file named after their fingerprint. Any process that then finds that fingerprint in
// the store moves the file into place.
import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { createKeyFile, type Keys, readKeys, syncFolder, systemCodeOf } from '../base/index.ts';

export const keyFilePath = (folder: string): string => join(folder, 'keys.json');

export const pendingKeyFilePath = (folder: string, fingerprint: string): string =>
  join(folder, `keys.pending-${fingerprint}.json`);

/** Returns the path where the keys from before a rotation are kept. Older backups can be opened only with that file. */
export const retiredKeyFilePath = (folder: string, { fingerprint }: Keys): string =>
  join(folder, `keys.retired-${fingerprint.slice(0, 8)}.json`);

/** Makes the pending keys with this fingerprint the current keys. The rotation must already be on disk in the store. */
export function installPendingKeys(folder: string, fingerprint: string): void {
  const [pending, current] = [pendingKeyFilePath(folder, fingerprint), keyFilePath(folder)];
  const old = existsSync(current) ? readKeys(current) : undefined;
  if (old && old.fingerprint !== fingerprint) createKeyFile(retiredKeyFilePath(folder, old), old);
  try {
    renameSync(pending, current);
  } catch (error) {
    // A missing file means that another process has just moved it.
    if (systemCodeOf(error) !== 'ENOENT') throw error;
  }
  syncFolder(folder);
}
