import { instantOf } from '../../base/index.ts';
import { packetsBuiltInSession } from '../../context/index.ts';
import type { Journal, View } from '../../ledger/index.ts';
import { latestReplyRows } from '../message-queries.ts';
import type { NewMessage } from '../model.ts';
import { type SessionRow, sessionWithId } from '../session-store.ts';
import { sessionIdOf } from './progress.ts';
import type { ConversationOrigin } from './transcript.ts';

/**
 * Lists the sessions of a conversation. There are several only if it continued after a session was closed or erased.
 */
export async function sessionsOfOrigin(view: View, origin: ConversationOrigin): Promise<SessionRow[]> {
  const sessions: SessionRow[] = [];
  for (;;) {
    const next = await sessionWithId(view, sessionIdOf(view, origin, sessions.length));
    if (!next) return sessions;
    sessions.push(next);
  }
}

/** Returns the id of the session that a conversation's next message belongs to. That session may not exist yet. */
export async function currentSessionId(view: View, origin: ConversationOrigin): Promise<string> {
  const sessions = await sessionsOfOrigin(view, origin);
  const last = sessions.at(-1);
  return last?.closed_at === null && last.erased_seq === null ? last.id : sessionIdOf(view, origin, sessions.length);
}

const MAX_CITED_PACKETS = 50;

/**
 * Adds to the replies the packets that hooks gave the agent, because a transcript does not record them. Each packet is
 * cited by the first reply after it.
 */
export async function withServedPackets(
  journal: Journal,
  sessionId: string,
  messages: readonly NewMessage[],
): Promise<NewMessage[]> {
  const replies = messages.filter(({ role }) => role === 'assistant');
  if (journal.caller.sessionId !== sessionId || replies.length === 0) return [...messages];
  const [lastReply] = await latestReplyRows(journal, sessionId, 1);
  const packets = await packetsBuiltInSession(journal, {
    sessionId,
    actor: journal.caller.actor,
    after: lastReply?.seq ?? 0,
    limit: MAX_CITED_PACKETS,
  });
  const replyAfter = (time: number) =>
    replies.find(({ createdAt }) => !createdAt || instantOf(createdAt, 0) >= time) ?? replies.at(-1);
  return messages.map((message) => {
    const cited = packets.flatMap(({ id, created_at }) =>
      replyAfter(created_at) === message ? { type: 'packet' as const, id } : [],
    );
    return cited.length > 0 ? { ...message, usedSources: [...(message.usedSources ?? []), ...cited] } : message;
  });
}
