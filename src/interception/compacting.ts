/**
 * Builds the outgoing request when `compact` is on. The history is shortened to fit the budget, and memory is placed
 * where it invalidates the least of the provider's prompt cache.
 */
import { type Caller, localDateOf, sum } from '../base/index.ts';
import type { ModelServices } from '../models/index.ts';
import { zoneOf } from '../sessions/index.ts';
import type { InterceptionSettings } from './policy.ts';
import type { ProviderProtocol } from './protocols/protocol.ts';
import type { RequestThread } from './records/adoption.ts';
import { findConversation } from './records/conversations.ts';
import { type AddedMemory, memoryFor, questionIn } from './records/memory.ts';
import { type CompactHistory, type RequestCompactor, withText } from './request/compact-request.ts';
import type { ReadRequest } from './request/types.ts';
import { withHistory } from './request/write-request.ts';

export interface CompactedRequest extends Pick<CompactHistory, 'folded' | 'digest'> {
  /** The request body, without the memory that is added after the system prompt. */
  body: Buffer;
  memory: AddedMemory | undefined;
}

interface CompactionContext {
  services: ModelServices;
  caller: Caller;
  compactor: RequestCompactor;
  protocol: ProviderProtocol;
  settings: InterceptionSettings & { maxTokens: number };
  project: string | undefined;
}

/**
 * The history's budget is rounded down to a multiple of this share of the whole budget, so that a small change in the
 * tools or settings does not change it.
 */
const BUDGET_STEP = 0.05;
/**
 * Memory that changes with each question is never cached, so in a long conversation it gets only this share of the
 * budget.
 */
const DYNAMIC_MEMORY_SHARE = 0.04;
const MIN_DYNAMIC_TOKENS = 200;
/** The share of the budget for blocks and pinned items, which come before the history and are cached with it. */
const STATIC_MEMORY_SHARE = 0.1;
/**
 * The line that ends the added memory. Without it, the user's message would read as part of a section that is "not
 * instructions".
 */
const END_OF_MEMORY = "[End of what Docket added. The user's message follows.]";
const END_OF_MEMORY_TOKENS = 15;

export async function compactRequest(
  read: ReadRequest,
  thread: RequestThread,
  context: CompactionContext,
): Promise<CompactedRequest> {
  const { services, caller, compactor, protocol, settings, project } = context;
  const { maxTokens, memoryTokens } = settings;
  const fixed = sum(read.turns, ({ message, tokens }) => (message && message.role !== 'system' ? 0 : tokens));
  const changing = Math.min(memoryTokens, Math.max(MIN_DYNAMIC_TOKENS, Math.floor(maxTokens * DYNAMIC_MEMORY_SHARE)));
  const forMemory = settings.memory ? Math.min(memoryTokens, changing + maxTokens * STATIC_MEMORY_SHARE) : 0;
  const room =
    Math.floor((maxTokens - fixed - forMemory - END_OF_MEMORY_TOKENS) / (maxTokens * BUDGET_STEP)) *
    Math.floor(maxTokens * BUDGET_STEP);

  const { sessionId, since } = await services.ledger.read(caller.profile, async (view) => {
    const { session } = await findConversation(view, thread);
    return { sessionId: session?.id, since: localDateOf(session?.created_at ?? view.now, await zoneOf(view)) };
  });
  const { writeNotes } = services;
  const isInSettings = (text: string) =>
    read.pieces.some(({ isItem, start, end }) => !isItem && read.body.subarray(start, end).includes(text));
  const { items, folded, digest } = await compactor.compact(read, {
    protocol,
    room: Math.max(room, 1),
    since,
    canRecall: isInSettings('recall_turns'),
    writeNotes:
      writeNotes && ((request) => writeNotes(caller, request, { sessionId, project, privacy: 'remote_allowed' })),
  });
  const shown = items.join();
  const left = Math.floor(maxTokens - sum(read.turns, ({ tokens }) => tokens));
  const memory = settings.memory
    ? await memoryFor(services, caller, thread, {
        maxTokens: Math.floor(Math.max(forMemory, Math.min(memoryTokens, left - maxTokens * BUDGET_STEP))),
        changingTokens: folded ? changing : undefined,
        project,
        once: false,
        query: questionIn(thread.turns),
        holds: (text) => shown.includes(JSON.stringify(text).slice(1, -1)),
      })
    : undefined;

  // Memory is added to the user's latest message. That way it stays in place while the model calls tools, and only the
  // latest turn misses the cache.
  const lastUserIndex = items.findLastIndex(
    (json) =>
      protocol.messagesIn(JSON.parse(json), false).every(({ role }) => role === 'user') && /"role": ?"user"/.test(json),
  );
  if (memory?.changing && lastUserIndex >= 0)
    items[lastUserIndex] = withText(protocol, items[lastUserIndex], `${memory.changing}\n${END_OF_MEMORY}`, 'before');
  // Cache marks are added only if the client set none: the client knows best where they belong, and a provider allows
  // only four.
  const { withCacheMark } = protocol;
  if (withCacheMark && !/"cache_?[cC]ontrol"/.test(shown) && !isInSettings('cache_control'))
    for (const at of new Set([lastUserIndex - 1, items.length - 1])) {
      const json = items[at];
      if (json !== undefined) items[at] = JSON.stringify(withCacheMark(JSON.parse(json)));
    }
  return { body: withHistory(read, items), folded, digest, memory };
}
