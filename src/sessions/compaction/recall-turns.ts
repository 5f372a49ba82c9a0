/** Returns turns of a conversation in full, after compaction has folded them or shortened their tool results. */

import * as z from 'zod';
import {
  type Caller,
  DocketError,
  lowestTrust,
  nameSchema,
  operationFactory,
  shortId,
  trustSchema,
} from '../../base/index.ts';
import { latestSessionOf } from '../../context/index.ts';
import type { View } from '../../ledger/index.ts';
import { messagesOf, projectScope, readMessages, recallScopes } from '../message-store.ts';
import { speakerOf } from '../model.ts';
import type { SessionServices } from '../services.ts';
import { findSession, mayRead, policyOfSession, type SessionRow, sessionRow, sessionsOf } from '../session-store.ts';

const MAX_TURNS = 10;

export const turnRangeSchema = z
  .object({
    turn: z.int().min(1).describe("Counts the user's messages from 1"),
    until: z.int().min(1).optional(),
  })
  .refine(
    ({ turn, until = turn }) => until >= turn && until - turn < MAX_TURNS,
    'until must be one of the 10 turns from turn on',
  );

const recalledSchema = z.object({
  messages: z.array(z.object({ speaker: z.string(), content: z.string(), calls: z.array(z.string()).optional() })),
  trust: trustSchema,
});
type RecalledTurns = z.infer<typeof recalledSchema>;

/**
 * Returns the caller's session id. If the caller has none, it returns the session of the latest packet that the same
 * actor built within the last hour.
 */
async function currentSessionOf(view: View, { actor, sessionId }: Caller): Promise<string> {
  if (sessionId) return sessionId;
  const latest = await latestSessionOf(view, actor);
  if (latest) return latest;
  throw new DocketError('not_found', 'This caller is in no conversation', { hint: 'Give the caller a sessionId.' });
}

export const recallTurns = async (view: View, caller: Caller, first: number, last: number): Promise<RecalledTurns> =>
  turnsOf(view, caller, await findSession(view, await currentSessionOf(view, caller)), first, last);

/**
 * The operation for MCP clients, which have no Docket session of their own. A client names a session that its project
 * may recall, or gets the most recently used one.
 */
export const recallTurnsInProject = operationFactory<SessionServices>()({
  name: 'sessions.turns',
  summary: 'Returns turns of a session in full.',
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: turnRangeSchema.safeExtend({ session: nameSchema.optional(), project: z.string().nullable() }),
  output: recalledSchema.extend({ sessionId: z.string() }),
  handle: ({ ledger }, caller, { session: named, project, turn, until = turn }) =>
    ledger.read(caller.profile, async (view) => {
      const session = await (named === undefined ? lastUsed(view, project) : sessionRow(view, named));
      if (!recallScopes(view, project).includes(projectScope(session.project)))
        throw new DocketError('forbidden', `Session ${shortId(session.id)} belongs to another project`);
      return { sessionId: session.id, ...(await turnsOf(view, caller, session, turn, until)) };
    }),
});

async function lastUsed(view: View, project: string | null): Promise<SessionRow> {
  const identities = project === null ? [] : view.projects.identitiesOf(project);
  const session = await sessionsOf(view)
    .where('erased_seq', 'is', null)
    .where(({ eb, or }) => or([eb('project', 'is', null), ...identities.map((one) => eb('project', '=', one))]))
    .orderBy('updated_at', 'desc')
    .orderBy('seq', 'desc')
    .limit(1)
    .executeTakeFirst();
  if (!session) throw new DocketError('not_found', 'No session has been recorded');
  return session;
}

async function turnsOf(
  view: View,
  caller: Caller,
  session: SessionRow,
  first: number,
  last: number,
): Promise<RecalledTurns> {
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
  const hidden = await view.lookups.hiddenAmong(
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
