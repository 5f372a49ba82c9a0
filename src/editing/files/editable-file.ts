import { accessSync, constants, mkdirSync, readFileSync, realpathSync, renameSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import {
  DocketError,
  decodeAs,
  detectEncoding,
  messageOf,
  readBytes,
  requireText,
  systemCodeOf,
} from '../../base/index.ts';
import { publishIfAbsent, withStagedCopy } from './atomic-write.ts';
import { encodeExactly, roundTrips } from './encodings.ts';
import { withLineEndingsOf } from './line-endings.ts';

/** A file that was read for editing, with what is needed to write it back in the same encoding. */
export interface EditableFile {
  readonly path: string;
  /** The content, with `\n` line endings and no byte order mark. */
  readonly text: string;
  /** The bytes as they were read, or undefined for a file that does not exist yet. */
  readonly bytes: Buffer | undefined;
}

const BYTE_ORDER_MARK = '\ufeff';

/** Reads a file for editing. Throws if it could not be written back unchanged. */
export function readEditable(path: string): EditableFile {
  if (isSpecialFile(path)) throw new DocketError('invalid_input', `Cannot edit ${path}: it is not a regular file`);
  const bytes = readBytes(path);
  const text = requireText(bytes, path);
  const encoding = detectEncoding(bytes) ?? 'utf-8';
  if (roundTrips(bytes, encoding)) return { path, text, bytes };
  const why = `it holds bytes that are not valid ${encoding}, and writing would change them`;
  throw new DocketError('invalid_input', `Cannot edit ${path}: ${why}`, { hint: "Fix the file's encoding first." });
}

export const newEditable = (path: string): EditableFile => ({ path, text: '', bytes: undefined });

/** Replaces the text atomically, keeping encoding, line endings, mode and owner. A symbolic link stays a link. */
export function writeEditable({ path, bytes }: EditableFile, text: string): void {
  try {
    if (bytes) replace(path, bytes, encodeLike(bytes, text, path));
    else create(path, encodeExactly(text, 'utf-8', path));
  } catch (cause) {
    if (cause instanceof DocketError) throw cause;
    const code = systemCodeOf(cause);
    if (bytes && code === 'ENOENT') throw conflict(path, 'was removed after it was read');
    const isDenied = ['EACCES', 'EPERM', 'EROFS'].includes(code);
    const message = `Cannot write ${path}: ${messageOf(cause)}`;
    throw new DocketError(isDenied ? 'forbidden' : 'storage_error', message, { cause });
  }
}

function encodeLike(bytes: Buffer, text: string, path: string): Buffer {
  const encoding = detectEncoding(bytes) ?? 'utf-8';
  const original = decodeAs(bytes, encoding);
  const mark = original.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  return encodeExactly(mark + withLineEndingsOf(original.slice(mark.length), text), encoding, path);
}

function replace(path: string, before: Buffer, after: Buffer): void {
  const target = realpathSync(path);
  const stats = statSync(target);
  const requireUnchanged = (): void => {
    if (!stats.isFile() || !readFileSync(target).equals(before)) throw conflict(path, 'changed after it was read');
  };
  requireUnchanged();
  if (after.equals(before)) return;
  // A rename only needs permission on the folder, and root passes every access check, so the mode is checked here.
  if ((stats.mode & 0o222) === 0) throw new DocketError('forbidden', `Cannot write ${path}: it is read-only`);
  accessSync(target, constants.W_OK);
  withStagedCopy(target, after, stats, (staged) => {
    // Check again, because fsync can take long enough for an editor to save the file.
    requireUnchanged();
    renameSync(staged, target);
  });
}

function create(path: string, bytes: Buffer): void {
  mkdirSync(dirname(path), { recursive: true });
  withStagedCopy(path, bytes, undefined, (staged) => {
    if (!publishIfAbsent(staged, path)) throw conflict(path, 'has appeared meanwhile');
  });
}

const conflict = (path: string, what: string): DocketError =>
  new DocketError('conflict', `${path} ${what}, so it was not written`, { hint: 'Run the command again.' });

/**
 * Whether a path is a pipe, a device or the like, which could block a read forever. Other errors are left for the read
 * to report.
 */
function isSpecialFile(path: string): boolean {
  try {
    const stats = statSync(path);
    return !stats.isFile() && !stats.isDirectory();
  } catch {
    return false;
  }
}
