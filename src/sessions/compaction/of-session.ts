/** Caches the compaction of each session that packets are built for, and updates it with the session's new messages. */

import { Lru, localDateOf, o200k, sum, type TimeZone } from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import { lastEntry } from '../../ledger/index.ts';
import { numbersBetween, readNumbered, zoneOfMessage } from '../message-store.ts';
import { messageId } from '../model.ts';
import type { SessionRow } from '../session-store.ts';
import { Compaction, STUB_TOKENS } from './compaction.ts';

const ROWS_PER_READ = 500;
const CACHED_TOKENS = 4_000_000;
/** The approximate number of tokens for the heading and fence around a message, or around one tool call. */
const FRAME_TOKENS = 10;

export interface CompactionLimits {
  /** The token budget for the history. */
  room: number;
  /** The number of characters at which a message is truncated. */
  longest: number;
  zone: TimeZone;
}

/**
 * An in-memory cache of compactions. Only a summarizer's notes are stored in the database. A process that sees a
 * session for the first time replays its messages once, and gets the same result as any other process.
 */
export class SessionCompactions {
  readonly #known = new Lru<{ compaction: Compaction; removal: string }>(CACHED_TOKENS);
  readonly #hasNotes: boolean;

  constructor(hasNotes: boolean) {
    this.#hasNotes = hasNotes;
  }

  async of(view: View, session: SessionRow, { room, longest, zone }: CompactionLimits): Promise<Compaction> {
    const key = `${session.id} ${room} ${longest} ${view.profile}`;
    const removal = await lastRemoval(view);
    const known = this.#known.get(key);
    const { compaction } =
      known?.removal === removal
        ? known
        : this.#known.set(key, { removal, compaction: new Compaction(room, this.#hasNotes) }, room);
    const tokensOf = (text: string) => FRAME_TOKENS + o200k.count(text.slice(0, longest));
    while (compaction.length < session.messages) {
      const numbers = numbersBetween(
        compaction.length + 1,
        Math.min(compaction.length + ROWS_PER_READ, session.messages),
      );
      const [{ rows, messageOf }, hidden] = await Promise.all([
        readNumbered(view, session.id, numbers),
        view.lookups.hiddenAmong(
          view,
          numbers.map((number) => messageId(session.id, number)),
        ),
      ]);
      for (const row of rows) {
        const { id, seq, role, content, trust, toolCalls, erased, localOnly } = messageOf(row);
        // A concurrent build for the same session may have added this message already.
        if (seq !== compaction.length + 1) continue;
        const tokens = tokensOf(content) + sum(toolCalls, (call) => tokensOf(call.arguments));
        const isQuotable = !erased && !localOnly && !hidden.has(id);
        compaction.add({
          role: role === 'system' ? 'assistant' : role,
          tokens,
          stubTokens: role === 'tool' ? FRAME_TOKENS + STUB_TOKENS : tokens,
          messages: [
            {
              id,
              role,
              trust,
              content: isQuotable && role !== 'tool' ? content : '',
              day: localDateOf(row.created_at, zoneOfMessage(view, row, zone)),
            },
          ],
        });
      }
      // A row can be missing only from a damaged store, and the compaction then ends before it.
      if (rows.length < numbers.length) break;
    }
    return compaction;
  }
}

/**
 * Returns a value that changes whenever something in the profile is erased or forgotten. Cached digests are then
 * discarded, because they may quote it.
 */
async function lastRemoval(view: View): Promise<string> {
  const [erasure, forgetting] = await Promise.all([
    lastEntry(view, '=', 'texts.erased'),
    view.lookups.stateOfForgetting(view),
  ]);
  return `${erasure?.seq} ${forgetting}`;
}
