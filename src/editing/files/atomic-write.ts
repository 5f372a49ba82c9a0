import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { systemCodeOf } from '../../base/index.ts';

/**
 * Writes `bytes` durably to a temporary file beside `path`, and calls `publish` to move it into place. The file gets
 * the owner and mode of `like`.
 */
export function withStagedCopy(
  path: string,
  bytes: Buffer,
  like: fs.Stats | undefined,
  publish: (staged: string) => void,
): void {
  const staged = join(dirname(path), `.docket-${randomBytes(8).toString('hex')}.tmp`);
  // A copy of an existing file starts with mode 600, so that others cannot read a private file even for a moment.
  const descriptor = fs.openSync(staged, 'wx', like ? 0o600 : 0o666);
  try {
    try {
      fs.writeFileSync(descriptor, bytes);
      if (like) copyOwnerAndMode(descriptor, like);
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    publish(staged);
  } finally {
    fs.rmSync(staged, { force: true });
  }
}

/** Writes a whole file, so that a reader sees either the old content or the new. */
export const replaceFile = (path: string, bytes: Buffer, like: fs.Stats | undefined): void =>
  withStagedCopy(path, bytes, like, (staged) => fs.renameSync(staged, path));

/**
 * Moves a staged file into place, or returns false if `path` exists. A hard link, unlike a rename, never overwrites.
 */
export function publishIfAbsent(staged: string, path: string): boolean {
  try {
    fs.linkSync(staged, path);
  } catch (error) {
    if (systemCodeOf(error) === 'EEXIST' || fs.lstatSync(path, { throwIfNoEntry: false })) return false;
    // The file is renamed instead, because some file systems have no hard links.
    fs.renameSync(staged, path);
  }
  return true;
}

function copyOwnerAndMode(descriptor: number, { uid, gid, mode }: fs.Stats): void {
  // If the owner cannot be set, only the group is. Only root may change a file's owner, but any user may set one of
  // their own groups.
  if (!changeOwner(descriptor, uid, gid)) changeOwner(descriptor, -1, gid);
  // The mode is set after the owner, since changing the owner clears the set-id bits.
  fs.fchmodSync(descriptor, mode & 0o7777);
}

function changeOwner(descriptor: number, uid: number, gid: number): boolean {
  try {
    fs.fchownSync(descriptor, uid, gid);
    return true;
  } catch {
    return false;
  }
}
