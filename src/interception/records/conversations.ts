import { sha256, sum } from '../../base/index.ts';
import { type ModelCall, readCalls } from '../../context/index.ts';
import type { Journal, ProfileServices, View } from '../../ledger/index.ts';
import {
  type ConversationRow,
  conversationsWith,
  createSession,
  dropConversation,
  latestReplyRows,
  readMessages,
  type SessionRow,
  saveConversation,
  sessionWithId,
  titleOf,
} from '../../sessions/index.ts';
import { type Adopted, type Adoption, type RequestThread, sentTurns } from './adoption.ts';
import type { MessageIdentity, RequestTurn } from './turn.ts';

/** The session that a request continues, and how much of the request that session already has. */
export interface ConversationMatch {
  session: SessionRow | undefined;
  conversation: ConversationRow | undefined;
  /** The index of the first turn that the session does not have yet. */
  firstNew: number;
}

/**
 * The most points in a request's history at which a match is tried, because a client may rewrite its last few
 * exchanges. A request that differs further back starts a new conversation.
 */
const MAX_REWIND_POINTS = 5;
const LAST_REPLIES = 3;
/** A reply with at least this many characters is enough to identify its conversation. */
const DISTINCTIVE_REPLY_LENGTH = 200;

export const NO_CONVERSATION: ConversationMatch = { session: undefined, conversation: undefined, firstNew: 0 };

export const keyedHash = (profileServices: ProfileServices, purpose: string, text: string): number =>
  profileServices.hashTerm(`\0${purpose} ${text}`);

/** Caches the joined keys of a request's turns, because the history is hashed many times at different lengths. */
const joinedKeys = new WeakMap<readonly RequestTurn[], string>();

/** Hashes the keys of the first `end` turns, followed by the key `more`. */
export function historyHash(
  profileServices: ProfileServices,
  turns: readonly RequestTurn[],
  { end = turns.length, more = '' } = {},
): number {
  const all = joinedKeys.get(turns) ?? turns.map(({ matchKey }) => matchKey).join('');
  joinedKeys.set(turns, all);
  const length = all.length - sum(turns.slice(end), ({ matchKey }) => matchKey.length);
  return keyedHash(profileServices, 'history', sha256(all.slice(0, length) + more));
}

const isReply = (turn: RequestTurn | undefined): boolean => turn?.message?.role === 'assistant';

/** Identifies a conversation by its last reply. A reply that many could have, such as "Done", needs the turn before it too. */
export function exchangeHash(
  profileServices: ProfileServices,
  before: readonly RequestTurn[],
  reply: readonly MessageIdentity[],
): number {
  const asked = sum(reply, ({ rarity }) => rarity) >= DISTINCTIVE_REPLY_LENGTH ? [] : before.slice(-1);
  return keyedHash(
    profileServices,
    'exchange',
    [...asked, ...reply].map(({ looseMatchKey }) => looseMatchKey).join(''),
  );
}

/** Finds the session that a request continues: by its name, by the provider's id, by its history or by its last reply. */
export async function findConversation(
  view: View,
  { turns, name, previousResponse, isContinued }: RequestThread,
): Promise<ConversationMatch> {
  const { profileServices } = view;
  const ends = [turns.length];
  for (let at = turns.length - 1; at > 0 && ends.length < MAX_REWIND_POINTS; at--)
    if (isReply(turns[at]) !== isReply(turns[at - 1])) ends.push(at);
  const hashes = ends.map((end) => historyHash(profileServices, turns, { end }));
  const firstReply = turns.findIndex(isReply);

  const named = name !== undefined && /^[0-9a-f]{24}$/.test(name) ? await sessionWithId(view, name) : undefined;
  const lookUp = async () => {
    if (named) return conversationsWith(view, 'session_id', [named.id]);
    if (name !== undefined) return conversationsWith(view, 'alias', [keyedHash(profileServices, 'alias', name)]);
    if (previousResponse !== undefined)
      return conversationsWith(view, 'response', [keyedHash(profileServices, 'response', previousResponse)]);
    // Many conversations start with the same message, so only a history that includes a reply is looked up in `asked`.
    const withReply = hashes.filter((_, at) => firstReply >= 0 && firstReply < (ends[at] ?? 0));
    const exact = [
      ...(await conversationsWith(view, 'answered', hashes)),
      ...(await conversationsWith(view, 'asked', withReply)),
    ];
    if (exact.length > 0 || firstReply < 0) return exact;
    // The client has cleared, dropped or summarised earlier turns, so match on the last exchange. If two conversations
    // end the same way, neither is chosen.
    const end = turns.findLastIndex(isReply) + 1;
    const start = turns.slice(0, end).findLastIndex((turn) => !isReply(turn)) + 1;
    const alike = await conversationsWith(view, 'last_exchange', [
      exchangeHash(profileServices, turns.slice(0, start), turns.slice(start, end)),
    ]);
    return alike.length === 1 ? alike : [];
  };
  const rows = await lookUp();

  const matchedTurnsOf = ({ asked, answered }: ConversationRow) =>
    ends[hashes.findIndex((hash) => hash === answered || hash === asked)];
  const [conversation] = rows
    .filter(({ alias }) => name !== undefined || previousResponse !== undefined || alias === null)
    .sort((a, b) => (matchedTurnsOf(b) ?? 0) - (matchedTurnsOf(a) ?? 0));
  const session = named ?? (conversation && (await sessionWithId(view, conversation.session_id)));
  if (!session || session.closed_at !== null || session.erased_seq !== null) return NO_CONVERSATION;
  const isOld = (turn: RequestTurn) => (isReply(turn) && !isContinued) || turn.message?.role === 'system';
  const afterLastReply = turns.findLastIndex(isOld) + 1;
  return {
    session,
    conversation,
    firstNew: (conversation && matchedTurnsOf(conversation)) ?? (session.messages > 0 ? afterLastReply : 0),
  };
}

/**
 * Returns the recent tool calls that a request may answer without repeating them, and the calls that were stopped in
 * the last reply.
 */
export async function lastCallsOf(view: View, { session }: ConversationMatch): Promise<ModelCall['toolCalls']> {
  const rows = session ? await latestReplyRows(view, session.id, LAST_REPLIES) : [];
  const replies = await readMessages(view, rows);
  const packetIds = (replies[0]?.usedSources ?? []).flatMap((source) => (source.type === 'packet' ? source.id : []));
  const stopped = (await readCalls(view, packetIds)).flatMap(({ toolCalls }) =>
    toolCalls.filter((call) => call.stopped),
  );
  return [...replies.reverse().flatMap(({ toolCalls }) => toolCalls), ...stopped];
}

export async function findOrCreateSession(
  journal: Journal,
  { turns, project, recording }: Adoption,
  id: string,
): Promise<SessionRow> {
  const existing = await sessionWithId(journal, id);
  if (existing) return existing;
  const title = recording.metadataOnly ? undefined : titleOf(turns.flatMap(({ message }) => message ?? []));
  return createSession(journal, { title: title ?? '', project }, id);
}

export const releaseName = (journal: Journal, name: string): Promise<void> =>
  dropConversation(journal, keyedHash(journal.profileServices, 'alias', name));

/** Saves a conversation's latest state, so that `findConversation` recognises its next request. */
export async function saveConversationState(
  journal: Journal,
  { adoption, packetId }: Adopted,
  sessionId: string,
  reply: { answered: number | null; response?: number; last_exchange?: number },
): Promise<void> {
  const { profileServices } = journal;
  const { turns, name, memoryId = null } = adoption;
  const state = {
    asked: historyHash(profileServices, turns),
    packet_id: packetId,
    packet_turns: sentTurns(adoption).length,
    packet_digest: digestOf(journal, sentTurns(adoption)),
    memory_id: memoryId,
    ...reply,
  };
  const alias = name === undefined ? null : keyedHash(profileServices, 'alias', name);
  await saveConversation(journal, sessionId, state, alias);
}

export const digestOf = ({ profileServices }: View, turns: readonly RequestTurn[]): number =>
  keyedHash(profileServices, 'parts', sha256(turns.map(({ digest }) => digest).join('')));
