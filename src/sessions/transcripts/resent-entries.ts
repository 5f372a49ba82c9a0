/** Finds the entries of a transcript that were erased earlier, for example after another copy of it was imported. */
import { instantOf } from '../../base/index.ts';
import { ERASED, type View } from '../../ledger/index.ts';
import type { MessageInput, NewMessage } from '../model.ts';
import { findResent } from '../resent.ts';
import type { SessionRow } from '../session-store.ts';
import type { TranscriptEntry } from './transcript.ts';

interface Batch {
  /** Every entry that was read from the transcript. */
  entries: readonly TranscriptEntry[];
  /** The entries that this write records. `messages` holds what would be stored for each. */
  fresh: readonly TranscriptEntry[];
  messages: ReadonlyMap<TranscriptEntry, NewMessage | undefined>;
  session: SessionRow | undefined;
  /**
   * True if the transcript was recorded before and has only grown since. An entry without a time is then known to be
   * new.
   */
  isGrowing: boolean;
}

/** An erased message is recognised by its neighbours, so this many entries on each side of a batch are examined too. */
const MARGIN = 10;

export async function resentEntries(
  view: View,
  { entries, fresh, messages, session, isGrowing }: Batch,
): Promise<Set<TranscriptEntry>> {
  const [first, last] = [fresh[0], fresh.at(-1)];
  if (!first || !last) return new Set();
  const mask = (text: string) => view.profileServices.redact(text).text;
  const around = entries.slice(Math.max(0, entries.indexOf(first) - MARGIN), entries.indexOf(last) + MARGIN + 1);
  return findResent(view, around, {
    messageOf(entry) {
      const { role, content, toolCalls = [] } = messages.get(entry) ?? entry.message;
      const calls = toolCalls.map((call) => ({ ...call, id: mask(call.id), arguments: mask(call.arguments) }));
      return { role, content: mask(content), toolCalls: calls };
    },
    isNewerThan(entry, erasedAt) {
      const time = messages.get(entry)?.createdAt;
      return time === undefined ? isGrowing : instantOf(time, view.timeZone ?? 0) > erasedAt;
    },
    sessionId: session?.id,
  });
}

export const tombstoneOf = ({ role, createdAt }: NewMessage): NewMessage => ({
  role,
  content: ERASED,
  createdAt,
  isTombstone: true,
});

export const containsTitle = ({ content }: MessageInput, title: string | undefined): boolean =>
  Boolean(title) && content.replace(/\s+/g, ' ').includes(title?.replace(/(…|\.{3})$/, '').replace(/\s+/g, ' ') ?? '');
