// A rotation changes the store and the key file, which cannot happen in one step. So the new keys are first written
// beside keys.json under their fingerprint. Whoever then finds that fingerprint in the store moves them into place.
import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { createKeyFile, type Keys, readKeys, syncFolder, systemCodeOf } from '../base/index.ts';

export const keyFilePath = (folder: string): string => join(folder, 'keys.json');

export const pendingKeyFilePath = (folder: string, fingerprint: string): string =>
  join(folder, `keys.pending-${fingerprint}.json`);

/** Backups from before a rotation open only with this file. */
export const retiredKeyFilePath = (folder: string, { fingerprint }: Keys): string =>
  join(folder, `keys.retired-${fingerprint.slice(0, 8)}.json`);

/** Makes the pending keys with this fingerprint the current ones. The store's change must be on disk by now. */
export function installPendingKeys(folder: string, fingerprint: string): void {
  const [pending, current] = [pendingKeyFilePath(folder, fingerprint), keyFilePath(folder)];
  const old = existsSync(current) ? readKeys(current) : undefined;
  if (old && old.fingerprint !== fingerprint) createKeyFile(retiredKeyFilePath(folder, old), old);
  try {
    renameSync(pending, current);
  } catch (error) {
    // Another process has moved it meanwhile.
    if (systemCodeOf(error) !== 'ENOENT') throw error;
  }
  syncFolder(folder);
}
