/**
 * This file gathers what a user said in their own words, and what tools and pages said, so that a model's claim can be
 * traced to its source.
 */

import { type Caller, MINUTE } from '../base/index.ts';
import { type Part, readPacket, recentlySentPackets, SUBAGENT, spokenText } from '../context/index.ts';
import type { View } from '../ledger/index.ts';
import type { Tables } from '../store/index.ts';

export interface UserTurn {
  /** The id of the turn's message. It is undefined while the turn is only in a request, and not yet in its session. */
  messageId: string | undefined;
  text: string;
  /** The whole message, with what was pasted into it. */
  whole: string;
  /** The end of the preceding reply, without which a short answer cannot be understood. */
  question: string;
  saidAt: number;
}

export interface UserStatements {
  /** The user's turns, the latest first. */
  turns: UserTurn[];
  externalTexts: string[];
  /** Whether the caller is serving a request that Docket has sent to its model, and that holds nothing external. */
  isInCleanRequest: boolean;
}

type Utterance = Pick<Part, 'role' | 'trust' | 'body'> & Pick<UserTurn, 'messageId' | 'saidAt'>;

const LATEST_MESSAGES = 60;
const MAX_REQUEST_MS = 5 * MINUTE;
const QUESTION_LENGTH = 300;

/** Leaves out what a user only pasted: quoted lines, code blocks and all that follows the header of a forwarded mail. */
export const ownWords = (content: string): string =>
  spokenText({ role: 'user', content })
    .replace(/^(?:```|~~~|""")[\s\S]*?(?:^(?:```|~~~|""")|(?![\s\S]))/gm, '')
    .replace(/^(?:From: .*@|-+ ?(?:Forwarded|Original) message)[\s\S]*/im, '')
    .replace(/^\s*>.*$/gm, '')
    .replaceAll('’', "'");

/** Reads the `cited` messages, the latest ones of the caller's session or else of the profile, and its request in progress. */
export async function readUserStatements(
  view: View,
  caller: Caller,
  cited: readonly string[] = [],
): Promise<UserStatements> {
  const { db, profile } = view;
  const usable = db.selectFrom('messages').selectAll().where('profile', '=', profile).where('erased_seq', 'is', null);
  const latestOf = (sessionId: string) => usable.where('session_id', '=', sessionId).orderBy('number', 'desc');
  let latest = caller.sessionId ? await latestOf(caller.sessionId).limit(LATEST_MESSAGES).execute() : [];
  if (latest.length === 0) latest = await usable.orderBy('id', 'desc').limit(LATEST_MESSAGES).execute();
  const stored = await utterancesOf(view, latest);
  const runs = [stored];
  for (const id of new Set(cited)) {
    const [sessionId = '', number] = id.split(':');
    runs.push(
      await utterancesOf(view, await latestOf(sessionId).where('number', '<=', Number(number)).limit(2).execute()),
    );
  }
  const isStored = ({ role, body }: Utterance) => role === 'user' && stored.some((one) => one.body === body);
  const { relayed, isInCleanRequest } = await relayedTo(view, caller);
  const relayedTurns = turnsAmong(relayed, (one) => !isStored(one));
  return {
    isInCleanRequest,
    turns: [...relayedTurns, ...runs.flatMap((run) => turnsAmong(run, () => true))].sort((a, b) => b.saidAt - a.saidAt),
    externalTexts: [relayed, ...runs]
      .flat()
      .flatMap(({ role, trust, body }) => (role === 'tool' && trust === 'external' ? body : [])),
  };
}

function turnsAmong(latestFirst: readonly Utterance[], isWanted: (one: Utterance) => boolean): UserTurn[] {
  return latestFirst.flatMap((one, at) => {
    if (one.role !== 'user' || !isWanted(one)) return [];
    const before = latestFirst[at + 1];
    const asked = before?.role === 'assistant' && before.trust !== 'external' && before.body.includes('?');
    const { messageId, saidAt } = one;
    return {
      messageId,
      saidAt,
      text: ownWords(one.body),
      whole: one.body,
      question: asked ? before.body.slice(-QUESTION_LENGTH) : '',
    };
  });
}

/**
 * Reads the messages' texts. It leaves out localOnly messages, since memory may be sent to a remote model, and a
 * subagent's prompts, since a model wrote them.
 */
async function utterancesOf({ payloads }: View, rows: readonly Tables['messages'][]): Promise<Utterance[]> {
  const textOf = await payloads.get(rows.flatMap((row) => [row.content_id, row.extras_id ?? row.content_id]));
  return rows
    .filter((row) => !row.stays && (row.extras_id === null || JSON.parse(textOf(row.extras_id)).name !== SUBAGENT))
    .map(({ role, trust, content_id, session_id, number, created_at }) => ({
      role,
      trust,
      body: textOf(content_id),
      messageId: `${session_id}:${number}`,
      saidAt: created_at,
    }));
}

async function relayedTo(view: View, caller: Caller): Promise<{ relayed: Utterance[]; isInCleanRequest: boolean }> {
  // Only packets that Docket itself has sent are read. Anyone can build a packet, so an unsent one does not show what
  // the model was given.
  const rows = await recentlySentPackets(view, caller);
  const [latest] = rows;
  if (!latest) return { relayed: [], isInCleanRequest: false };
  // All requests that may still be running must be free of external text, because a tool cannot tell which of them has
  // called it.
  const running = rows.filter(({ created_at }) => created_at > view.now - MAX_REQUEST_MS);
  const { parts } = await readPacket(view, latest.id);
  return {
    relayed: parts
      .filter(({ kind, section }) => kind === 'message' && section === 'recent')
      .map((part) => ({ ...part, messageId: undefined, saidAt: latest.created_at }))
      .reverse(),
    isInCleanRequest: running.length > 0 && running.every(({ trust }) => trust !== 'external'),
  };
}
