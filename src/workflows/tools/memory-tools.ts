import * as z from 'zod';
import { type Caller, nameSchema, plural, shortId } from '../../base/index.ts';
import type { ForgettingApi, Forgotten } from '../../lineage/index.ts';
import type { Commit, MemoryApi, MemoryEdit } from '../../memory/index.ts';
import type { SessionsApi } from '../../sessions/index.ts';
import { searchMemory } from './search-memory.ts';
import { defineTool, type Tool, type ToolContext } from './tool.ts';

export function describeOutcome({ id, status }: Commit): string {
  if (status === 'quarantined')
    return `Not stored yet: it waits for the owner, who approves it with \`docket memory promote ${shortId(id)}\`.`;
  return status === 'committed' ? 'Stored.' : 'Memory says that already.';
}

export const FORGET_DESCRIPTION =
  'Forgets the facts and messages about something. It works only if the user has just asked for that, in their own words.';

export const describeForgotten = ({ items, messages }: Forgotten): string =>
  `Forgotten: ${plural(items.length, 'item')} and ${plural(messages.length, 'message')} will not be recalled again.`;

export const memoryTools = (
  clientOf: (context: ToolContext) => { memory: MemoryApi & ForgettingApi; sessions: SessionsApi },
  editFor: (caller: Caller, proposed: { content: string; key?: string | undefined }) => Promise<MemoryEdit>,
): Tool[] => [
  defineTool({
    name: 'search_memory',
    risk: 0,
    description: 'Searches long-term memory and earlier conversations for facts, preferences and past decisions.',
    input: z.object({ query: z.string().describe('A few key words') }),
    async run({ query }, context) {
      const { items, said, waiting } = await searchMemory(clientOf(context), query, {
        project: context.project,
        limit: 8,
      });
      return [
        ...items.map(({ key, content, updatedAt, validFrom, validUntil, provenance: { trust } }) => ({
          key,
          content,
          updatedAt,
          ...(validUntil && { validFrom, validUntil }),
          trust,
        })),
        ...said,
        ...(waiting ? [{ note: waiting }] : []),
      ];
    },
  }),
  defineTool({
    name: 'propose_memory',
    risk: 2,
    description:
      'Proposes one lasting fact or preference for long-term memory. Use the key of an earlier fact to replace that one.',
    input: z.object({
      content: z.string().describe('One sentence that stands on its own'),
      key: nameSchema.optional().describe('The subject, such as home-city'),
    }),
    async run(proposed, context) {
      const commit = await clientOf(context).memory.commit({
        message: 'Proposed by a model',
        edits: [await editFor(context.caller, proposed)],
      });
      return { commitId: commit.id, status: commit.status, note: describeOutcome(commit) };
    },
  }),
  defineTool({
    name: 'forget_memory',
    risk: 2,
    description: FORGET_DESCRIPTION,
    input: z.object({ about: z.string().describe("The subject, in the user's words") }),
    async run({ about }, context) {
      const forgotten = await clientOf(context).memory.forget({ about });
      const { commitId } = forgotten;
      return commitId
        ? { commitId, status: 'committed', note: describeForgotten(forgotten) }
        : 'Memory has nothing about that.';
    },
  }),
];
