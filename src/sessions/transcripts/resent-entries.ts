/** Finds the entries of a transcript that were erased earlier, such as after an import of another copy of it. */
import { instantOf } from '../../base/index.ts';
import { ERASED, type View } from '../../ledger/index.ts';
import type { MessageInput, NewMessage } from '../model.ts';
import { findResent } from '../resent.ts';
import type { SessionRow } from '../session-store.ts';
import type { Entry } from './transcript.ts';

interface Step {
  /** All that was read of the transcript. */
  entries: readonly Entry[];
  /** The entries that this write records, and what it would store of each. */
  fresh: readonly Entry[];
  messages: ReadonlyMap<Entry, NewMessage | undefined>;
  session: SessionRow | undefined;
  /** The transcript was recorded before and has only grown since, so an entry without a time is new. */
  isGrowing: boolean;
}

/** A message is known by its neighbours, so this many entries around a step are looked at too. */
const MARGIN = 10;

export async function resentEntries(
  view: View,
  { entries, fresh, messages, session, isGrowing }: Step,
): Promise<Set<Entry>> {
  const [first, last] = [fresh[0], fresh.at(-1)];
  if (!first || !last) return new Set();
  const mask = (text: string) => view.kit.redact(text).text;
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

export const quotes = ({ content }: MessageInput, title: string | undefined): boolean =>
  Boolean(title) && content.replace(/\s+/g, ' ').includes(title?.replace(/(…|\.{3})$/, '').replace(/\s+/g, ' ') ?? '');
