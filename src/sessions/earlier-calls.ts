// A tool's result names its call by id. The tool's name, which decides the result's trust, comes from that call.
import { Lru } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import { type LatestMessages, readLatest } from './latest-messages.ts';
import type { Message } from './model.ts';

/** The call that a tool result answers is looked for among this many earlier messages. */
const CALL_LOOKBACK = 50;
const REMEMBERED_CHARACTERS = 1_000_000;

/** The tools of the calls that this process appended last, by session and call id. */
const recentTools = new Lru<string>(REMEMBERED_CHARACTERS);

export const latestReplies = (sessionId: string): LatestMessages => ({
  sessionId,
  role: 'assistant',
  count: CALL_LOOKBACK,
});

/** Reads the name of the tool of each recent call in a session, by the call's id. */
export async function earlierCalls(view: View, sessionId: string): Promise<Map<string, string>> {
  const replies = await readLatest(view, latestReplies(sessionId));
  return new Map(replies.flatMap(({ toolCalls }) => toolCalls.map(({ id, name }) => [id, name])));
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
