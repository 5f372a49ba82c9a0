import { type Caller, sum } from '../base/index.ts';
import { findPacketRow, servedPackets } from '../context/index.ts';
import type { ReadAhead } from '../ledger/index.ts';
import { hashOfKey, rowsOfKey } from './append-keys.ts';
import { callsAnsweredBy, latestReplies, probableTool } from './earlier-calls.ts';
import { lastMessageId, lastPrompt, readLatestAhead } from './latest-messages.ts';
import { countMessagesAhead, extrasAsJson, mayBeTitle } from './message-store.ts';
import type { NewMessage } from './model.ts';
import { sessionWithId } from './session-store.ts';
import { canonicalSources } from './used-sources.ts';

// An append that exceeds either limit gets a transaction of its own, so that it does not delay other profiles.
const MAX_SHARING_MESSAGES = 10;
const MAX_SHARING_SOURCES = 200;

/** Lists what an append will probably read. */
export function prefetchForAppend(
  caller: Caller,
  sessionId: string,
  given: readonly NewMessage[],
  idempotencyKey?: string,
): ReadAhead {
  const sources = sum(given, ({ usedSources = [] }) => usedSources.length);
  const isShort = given.length <= MAX_SHARING_MESSAGES && sources <= MAX_SHARING_SOURCES;
  const few = isShort ? given : [];
  const cited = few.flatMap(({ usedSources = [] }) => usedSources).filter((source) => source.type === 'packet');
  return {
    texts: [...given.map(({ content }) => content), ...probableExtras(sessionId, few)],
    areRaw: true,
    mayShare: isShort,
    prepare: (profileServices) => countMessagesAhead(profileServices, given),
    reads: (view) => [
      sessionWithId(view, sessionId),
      lastMessageId(view),
      view.fullText.lastKey(view.db, view.profile),
      ...(idempotencyKey === undefined ? [] : [rowsOfKey(view, sessionId, hashOfKey(view, idempotencyKey))]),
      ...(callsAnsweredBy(given).length > 0 ? [readLatestAhead(view, latestReplies(sessionId))] : []),
      ...(given.slice(0, 1).some(mayBeTitle) ? [readLatestAhead(view, lastPrompt(sessionId))] : []),
      ...cited.map(({ id }) => findPacketRow(view, id)),
      ...(caller.role === 'agent' ? [servedPackets(view, caller).trust()] : []),
    ],
  };
}

/** Predicts the JSON that will be stored for each message's name, tool calls and sources. */
function probableExtras(sessionId: string, messages: readonly NewMessage[]): string[] {
  const calls = messages.flatMap(({ toolCalls = [] }) => toolCalls);
  return messages.flatMap(({ name = null, toolCalls = [], toolCallId = null, usedSources = [] }) =>
    extrasAsJson({
      name: calls.findLast(({ id }) => id === toolCallId)?.name ?? probableTool(sessionId, toolCallId) ?? name,
      toolCalls: toolCalls.map(({ id, name, arguments: json }) => ({ id, name, arguments: json })),
      toolCallId,
      usedSources: canonicalSources(usedSources, (text) => text.toWellFormed()),
    }),
  );
}
