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

export interface Remembered {
  items: MemoryMatch[];
  /** What was said in earlier sessions. `speaker` is "summary" for a whole session. */
  said: (Pick<MessageMatch, 'sessionId' | 'content' | 'trust'> & { speaker: string; date: string })[];
  /** Says how much waits for review. The facts themselves stay hidden, or a search would get round the review. */
  waiting: string | undefined;
}

const MOST_MESSAGES = 5;
const MOST_COUNTED = 100;

/** The search behind every `search_memory` tool. It reaches the same sessions as a packet for the project would. */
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
): Promise<Remembered> {
  const items = await memory.search(query, { ...filter, past: speaksOfPast(query) });
  const last = asksToResume(query) ? (await sessions.timeline({ project, limit: 1 })).items : [];
  // Messages have neither tags nor metadata, so none passes such a filter.
  const messages =
    filter.tags || filter.metadata ? [] : await sessions.search(query, { project, limit: MOST_MESSAGES });
  const { items: commits, nextCursor } = await memory.log({ status: 'quarantined', limit: MOST_COUNTED });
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
