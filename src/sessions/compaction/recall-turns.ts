/** Gives turns of a conversation back whole, after they were folded or their results were taken out. */
import { type Caller, DocketError, HOUR, lowestTrust, type Trust } from '../../base/index.ts';
import { hiddenAmong } from '../../context/index.ts';
import type { View } from '../../ledger/index.ts';
import { messagesOf, readMessages } from '../message-store.ts';
import { speakerOf } from '../model.ts';
import { findSession, mayRead, policyOfSession } from '../session-store.ts';

export interface RecalledTurns {
  messages: { speaker: string; content: string; calls?: string[] }[];
  trust: Trust;
}

/** A tool that has no session of its own is called from the conversation that its model was last sent. */
async function sessionInHand({ db, profile, now }: View, { actor, sessionId }: Caller): Promise<string> {
  if (sessionId) return sessionId;
  const sent = db.selectFrom('packets').select('session_id').where('profile', '=', profile).where('actor', '=', actor);
  const latest = await sent
    .where('created_at', '>', now - HOUR)
    .where('session_id', 'is not', null)
    .orderBy('seq', 'desc')
    .limit(1)
    .executeTakeFirst();
  if (latest?.session_id) return latest.session_id;
  throw new DocketError('not_found', 'This caller is in no conversation', { hint: 'Give the caller a sessionId.' });
}

export async function recallTurns(view: View, caller: Caller, first: number, last: number): Promise<RecalledTurns> {
  const session = await findSession(view, await sessionInHand(view, caller));
  if (!(await mayRead(view, caller, session)))
    throw new DocketError('forbidden', "The session's project must stay on this machine");
  const own = messagesOf(view).where('session_id', '=', session.id).orderBy('number');
  const openings = await own
    .where('role', '=', 'user')
    .limit(last - first + 2)
    .offset(first - 1)
    .execute();
  const [opening] = openings;
  if (!opening) throw new DocketError('not_found', `The conversation has no turn ${first}`);
  const end = openings[last - first + 1]?.number ?? session.messages + 1;
  const messages = await readMessages(
    view,
    await own.where('number', '>=', opening.number).where('number', '<', end).execute(),
  );
  const hidden = await hiddenAmong(
    view,
    messages.map(({ id }) => id),
  );
  const shown = messages.filter(({ id, role, localOnly }) => role !== 'system' && !localOnly && !hidden.has(id));
  const { redact } = await policyOfSession(view, session);
  return {
    messages: shown.map((message) => ({
      speaker: speakerOf(message),
      content: redact(message.content).text,
      ...(message.toolCalls.length > 0 && {
        calls: message.toolCalls.map((call) => redact(`${call.name} ${call.arguments}`).text),
      }),
    })),
    trust: lowestTrust(['agent', ...shown.map(({ trust }) => trust)]),
  };
}
