// A tool's result names its call by id. The tool's name, which decides the result's trust, comes from that call.
import { Lru } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import { type LatestMessages, readLatest } from './latest-messages.ts';
import { MAX_TOOL_CALLS, type Message, type NewMessage } from './model.ts';
import type { SessionRow } from './session-store.ts';

/** The call that a tool result answers is first looked for among this many earlier messages. */
const USUAL_LOOKBACK = 50;
/** The second search goes back this far, because every call of one reply may get its result in a message of its own. */
const MAX_LOOKBACK = MAX_TOOL_CALLS;
const REMEMBERED_CHARACTERS = 1_000_000;

/** This cache holds the tool's name for each call that this process appended recently, by session and call id. */
const recentTools = new Lru<string>(REMEMBERED_CHARACTERS);

export const latestReplies = (sessionId: string, count = USUAL_LOOKBACK): LatestMessages => ({
  sessionId,
  role: 'assistant',
  count,
});

/** Maps the id of each recent call in a session to its tool's name. It reads further back if a `wanted` id is missing. */
export async function earlierCalls(
  view: View,
  session: SessionRow,
  wanted: readonly string[],
): Promise<Map<string, string>> {
  if (wanted.length === 0) return new Map();
  const callsAmong = async (count: number) => {
    const replies = await readLatest(view, latestReplies(session.id, count));
    return new Map(replies.flatMap(({ toolCalls }) => toolCalls.map(({ id, name }) => [id, name])));
  };
  const near = await callsAmong(USUAL_LOOKBACK);
  return session.messages <= USUAL_LOOKBACK || wanted.every((id) => near.has(id)) ? near : callsAmong(MAX_LOOKBACK);
}

/** Lists the ids of the calls that these messages answer. Calls that are made in the same messages are left out. */
export function callsAnsweredBy(messages: readonly NewMessage[]): string[] {
  const made = new Set<string>();
  return messages.flatMap(({ toolCalls = [], toolCallId }) => {
    for (const { id } of toolCalls) made.add(id);
    return toolCallId && !made.has(toolCallId) ? toolCallId : [];
  });
}

export function rememberCalls(sessionId: string, messages: readonly Message[]): void {
  for (const { id, name } of messages.flatMap(({ toolCalls }) => toolCalls)) {
    const key = `${sessionId} ${id}`;
    recentTools.set(key, name, key.length + name.length);
  }
}

/** Guesses a call's tool without a read. The guess only decides what is read ahead, so a wrong one costs a round trip. */
export const probableTool = (sessionId: string, callId: string | null): string | undefined =>
  recentTools.get(`${sessionId} ${callId}`);
