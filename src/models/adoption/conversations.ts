import { createHash } from 'node:crypto';
import { sql } from 'kysely';
import type { ProfileKit, View } from '../../ledger/index.ts';
import { messagesOf, readMessages, type SessionRow, sessionsOf } from '../../sessions/index.ts';
import type { Tables } from '../../store/index.ts';
import type { Turn } from './turn.ts';

/** What a request says about the conversation that it belongs to. */
export interface Thread {
  turns: readonly Turn[];
  /** A session's id, or any name. */
  name?: string | undefined;
  /** The provider's id of the reply that it follows, where the provider keeps the history. */
  previousResponse?: string | undefined;
}

export interface Whereabouts {
  session: SessionRow | undefined;
  conversation: Tables['conversations'] | undefined;
  /** The first of its turns that the session does not have yet. */
  firstNew: number;
}

/** A client may rewrite its last few exchanges. Further back, it is another conversation. */
const MOST_PLACES = 6;

export const keyed = (kit: ProfileKit, purpose: string, text: string): number => kit.hashTerm(`\0${purpose} ${text}`);

export function historyHash(kit: ProfileKit, turns: readonly Turn[], more = ''): number {
  return keyed(
    kit,
    'history',
    createHash('sha256')
      .update(turns.map(({ link }) => link).join('') + more)
      .digest('hex'),
  );
}

const isReply = (turn: Turn | undefined): boolean => turn?.said?.role === 'assistant';

export async function locate(view: View, { turns, name, previousResponse }: Thread): Promise<Whereabouts> {
  const { db, profile, kit } = view;
  const ends = [turns.length];
  for (let at = turns.length - 1; at > 0 && ends.length < MOST_PLACES; at--)
    if (isReply(turns[at]) !== isReply(turns[at - 1])) ends.push(at);
  const hashes = ends.map((end) => historyHash(kit, turns.slice(0, end)));
  const firstReply = turns.findIndex(isReply);

  const named =
    name !== undefined && /^[0-9a-f]{24}$/.test(name)
      ? await sessionsOf(view).where('id', '=', name).executeTakeFirst()
      : undefined;
  const own = sql`select * from conversations where profile = ${profile}`;
  const lookUp = named
    ? sql`${own} and session_id = ${named.id}`
    : name !== undefined
      ? sql`${own} and alias = ${keyed(kit, 'alias', name)}`
      : previousResponse !== undefined
        ? sql`${own} and response = ${keyed(kit, 'response', previousResponse)}`
        : // Many conversations open alike, so an opening alone is never looked up as one that was asked.
          sql`${own} and answered in (${sql.join(hashes)}) union all ${own} and asked in (${sql.join(hashes.map((hash, at) => (firstReply >= 0 && firstReply < (ends[at] ?? 0) ? hash : 0)))})`;
  const { rows } = await sql<Tables['conversations']>`${lookUp} limit 20`.execute(db);

  const placeOf = ({ asked, answered }: Tables['conversations']) =>
    ends[hashes.findIndex((hash) => hash === answered || hash === asked)];
  const [conversation] = rows
    .filter(({ alias }) => name !== undefined || previousResponse !== undefined || alias === null)
    .sort((a, b) => (placeOf(b) ?? 0) - (placeOf(a) ?? 0));
  const session =
    named ?? (conversation && (await sessionsOf(view).where('id', '=', conversation.session_id).executeTakeFirst()));
  if (!session || session.closed_at !== null || session.erased_seq !== null)
    return { session: undefined, conversation: undefined, firstNew: 0 };
  const afterLastReply = turns.findLastIndex((turn) => isReply(turn) || turn.said?.role === 'system') + 1;
  return {
    session,
    conversation,
    firstNew: (conversation && placeOf(conversation)) ?? (session.messages > 0 ? afterLastReply : 0),
  };
}

/** The tool calls that a request answers without repeating them. */
export async function lastCallsOf(view: View, { session }: Whereabouts) {
  const replies = messagesOf(view)
    .where('session_id', '=', session?.id ?? '')
    .where('role', '=', 'assistant');
  return (await readMessages(view, await replies.orderBy('number', 'desc').limit(3).execute())).flatMap(
    ({ toolCalls }) => toolCalls,
  );
}
