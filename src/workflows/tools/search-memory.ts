import { plural } from '../../base/index.ts';
import type { MemoryApi, MemoryMatch } from '../../memory/index.ts';
import { speaksOfPast } from '../../search/index.ts';
import {
  asksToResume,
  type MessageMatch,
  type SessionsApi,
  speakerOf,
  summaryLines,
  withCaveat,
} from '../../sessions/index.ts';

export interface MemorySearchResult {
  items: MemoryMatch[];
  /** Matching messages from earlier sessions. `speaker` is "summary" for the summary of a whole session. */
  said: (Pick<MessageMatch, 'sessionId' | 'content' | 'trust'> & { speaker: string; date: string })[];
  /**
   * A note on how many commits wait for review. Their facts stay hidden, because a search would otherwise bypass the
   * review.
   */
  waiting: string | undefined;
}

const MAX_MESSAGES = 5;
const MAX_COUNTED_COMMITS = 100;

/** Implements every `search_memory` tool. It searches the same sessions that a packet for the project can recall. */
export async function searchMemory(
  { memory, sessions }: { memory: MemoryApi; sessions: SessionsApi },
  query: string,
  {
    project = null,
    ...filter
  }: { project?: string | null | undefined } & Pick<
    NonNullable<Parameters<MemoryApi['search']>[1]>,
    'limit' | 'tags' | 'metadata'
  >,
): Promise<MemorySearchResult> {
  const items = await memory.search(query, { ...filter, past: speaksOfPast(query) });
  const last = asksToResume(query) ? (await sessions.timeline({ project, limit: 1 })).items : [];
  // Messages are not searched if the filter has tags or metadata, because messages have neither.
  const messages = filter.tags || filter.metadata ? [] : await sessions.search(query, { project, limit: MAX_MESSAGES });
  const { items: commits, nextCursor } = await memory.log({ status: 'quarantined', limit: MAX_COUNTED_COMMITS });
  const count = `${nextCursor ? 'More than ' : ''}${plural(commits.length, 'proposed commit waits', 'proposed commits wait')}`;
  return {
    items,
    said: [
      ...last.map((summary) => ({
        sessionId: summary.id,
        speaker: 'summary',
        date: summary.endedAt.slice(0, 10),
        content: summaryLines(summary).join('\n'),
        trust: summary.trust,
      })),
      ...messages.map((message) => ({
        sessionId: message.sessionId,
        speaker: withCaveat(speakerOf(message), message.caveat),
        date: message.createdAt.slice(0, 10),
        content: message.excerpt,
        trust: message.trust,
      })),
    ],
    waiting:
      commits.length > 0
        ? `${count} for the owner's review (\`docket memory review\`). Facts that wait are not searched.`
        : undefined,
  };
}
