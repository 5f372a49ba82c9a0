// Tracks how much of a transcript has been recorded. The state is stored with the idempotency keys of the transcript's
// first session: one key for each message, and one key for each log, which points to the ledger entry of its last read.
import { hmac, increment, sha256 } from '../../base/index.ts';
import { type Journal, readEntries, type View } from '../../ledger/index.ts';
import { selectIn } from '../../store/index.ts';
import { type AgentLog, type ByteSource, LOG_START, type LogPosition } from './logs.ts';
import type { ConversationOrigin, TranscriptEntry } from './transcript.ts';

const TRANSCRIPT_READ = 'transcript.read';

/** An erasure sets a key's content hash to this value, because the hash could confirm a guess at the erased text. */
const ERASED = 0;
const FINGERPRINT_BYTES = 2048;

/** The position from which to continue reading a log. */
export interface Bookmark extends LogPosition {
  /** The number of times that the file has been rewritten. A position is valid only within one version. */
  version: number;
  /**
   * Set if the file no longer contains what was read before. The value is the number of the last read's ledger entry.
   */
  rewrittenSince?: number;
}

/**
 * Derives the id of a conversation's session. If that session is closed or erased, the conversation continues in the
 * next `successor`.
 */
export const sessionIdOf = ({ profileServices }: View, { format, id }: ConversationOrigin, successor = 0): string =>
  hmac(profileServices.sealKey, JSON.stringify(['transcript', format, id, successor]))
    .toString('hex')
    .slice(0, 24);

const keysOf = (view: View, origin: ConversationOrigin) =>
  view.db
    .selectFrom('append_keys')
    .select(['key_hash', 'request_hash', 'seq'])
    .where('profile', '=', view.profile)
    .where('session_id', '=', sessionIdOf(view, origin));

const bookmarkKey = ({ profileServices }: View, { part = '' }: ConversationOrigin): number =>
  profileServices.hashTerm(`\0bookmark:${part}`);

const entryKey = (
  { profileServices }: View,
  { part = '' }: ConversationOrigin,
  { key, isPositional }: TranscriptEntry,
  version: number,
): number => profileServices.hashTerm(`\0entry:${isPositional ? `${part} ${version} ` : ''}${key}`);

/** Hashes an entry's content. Tool call ids are left out, because generated ids depend on the position in the file. */
function contentHash(
  { profileServices }: View,
  { message: { role, content, createdAt, toolCalls = [] } }: TranscriptEntry,
): number {
  const calls = toolCalls.map((call) => [call.name, call.arguments]);
  return profileServices.hashTerm(`\0content:${sha256(JSON.stringify([role, content, createdAt, calls]))}`);
}

/** Hashes the start and the end of what has been read, to detect a rewrite without reading everything again. */
function fingerprint({ profileServices }: View, bytes: ByteSource, offset: number): number {
  const head = bytes.slice(0, Math.min(offset, FINGERPRINT_BYTES));
  const tail = bytes.slice(Math.max(0, offset - FINGERPRINT_BYTES), offset);
  return profileServices.hashTerm(`\0read:${sha256(Buffer.concat([head, tail]))}`);
}

/** Returns where to continue reading a log. If the file was rewritten, reading starts again with a new version. */
export async function readBookmark(view: View, { origin, bytes }: AgentLog): Promise<Bookmark> {
  const row = await keysOf(view, origin).where('key_hash', '=', bookmarkKey(view, origin)).executeTakeFirst();
  const [entry] = row ? await readEntries(view, [row.seq]) : [];
  if (!row || !entry) return { ...LOG_START, version: 0 };
  const [offset, lines, version] = [
    Number(entry.details.offset),
    Number(entry.details.lines),
    Number(entry.details.version),
  ];
  const isIntact = offset <= bytes.size() && [ERASED, fingerprint(view, bytes, offset)].includes(row.request_hash);
  return isIntact ? { offset, lines, version } : { ...LOG_START, version: version + 1, rewrittenSince: row.seq };
}

/** Records how far a log has been read, unless another process has read further in the meantime. */
export async function saveBookmark(journal: Journal, log: AgentLog, sessionId: string, to: Bookmark): Promise<void> {
  const { origin, bytes } = log;
  const saved = await readBookmark(journal, log);
  if (saved.version > to.version || (saved.version === to.version && saved.offset >= to.offset)) return;
  const details = { agent: origin.format, offset: to.offset, lines: to.lines, version: to.version };
  const state = {
    request_hash: fingerprint(journal, bytes, to.offset),
    seq: journal.append({ type: TRANSCRIPT_READ, subject: sessionId, details }),
  };
  const key = { session_id: sessionIdOf(journal, origin), key_hash: bookmarkKey(journal, origin) };
  await journal.rows.upsert('append_keys', key, state);
}

/** Returns the entries that have not been recorded yet, without duplicates. */
export async function unrecorded<Item extends TranscriptEntry>(
  view: View,
  origin: ConversationOrigin,
  entries: readonly Item[],
  version: number,
): Promise<Item[]> {
  const keys = entries.map((entry) => entryKey(view, origin, entry, version));
  const rows = await selectIn(keys, (batch) => keysOf(view, origin).where('key_hash', 'in', batch).execute());
  const known = new Set<number | undefined>(rows.map(({ key_hash }) => key_hash));
  return entries.filter((_, at) => !known.has(keys[at]) && known.add(keys[at]));
}

/**
 * Removes the entries that were recorded before a file without message ids was rewritten. They are recognised by their
 * content or, if they were erased, by their old position.
 */
export async function withoutRepeats(
  view: View,
  origin: ConversationOrigin,
  entries: readonly TranscriptEntry[],
  bookmark: Bookmark,
): Promise<TranscriptEntry[]> {
  const { rewrittenSince, version } = bookmark;
  if (rewrittenSince === undefined || !entries.some(({ isPositional }) => isPositional)) return [...entries];
  const rows = await keysOf(view, origin).where('seq', '<', rewrittenSince).execute();
  const erased = new Set(rows.filter((row) => row.request_hash === ERASED).map((row) => row.key_hash));
  const counts = new Map<number, number>();
  for (const row of rows) increment(counts, row.request_hash);
  const versions = Array.from({ length: erased.size > 0 ? version : 0 }, (_, earlier) => earlier);
  return entries.filter((entry) => {
    const hash = contentHash(view, entry);
    increment(counts, hash, -1);
    return (
      (counts.get(hash) ?? 0) < 0 && !versions.some((earlier) => erased.has(entryKey(view, origin, entry, earlier)))
    );
  });
}

/**
 * Stores the keys of recorded entries. `seq` is the ledger entry of their append, which an erasure uses to find them.
 */
export function markRecorded(
  journal: Journal,
  origin: ConversationOrigin,
  entries: readonly TranscriptEntry[],
  version: number,
  seq: number,
) {
  const place = { profile: journal.profile, session_id: sessionIdOf(journal, origin), seq };
  const rows = entries.map((entry) => ({
    ...place,
    key_hash: entryKey(journal, origin, entry, version),
    request_hash: entry.isPositional ? contentHash(journal, entry) : ERASED,
  }));
  return journal.rows.insert('append_keys', rows);
}
