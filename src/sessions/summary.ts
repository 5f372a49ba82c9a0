import * as z from 'zod';
import { firstLine, isoTime, lowestTrust, trustSchema } from '../base/index.ts';
import type { Candidate } from '../context/index.ts';
import { hiddenAmong, SUBAGENT, spokenTexts } from '../context/index.ts';
import type { View } from '../ledger/index.ts';
import { selectIn } from '../store/index.ts';
import { decisionsIn, openPointsIn, setsPlan, unfinishedSteps } from './highlights.ts';
import { filesOf, MARKS, markedMessages } from './marks.ts';
import { type MessageRow, messagesOf, readMessages } from './message-store.ts';
import { type Message, messageId } from './model.ts';
import { asksToResume } from './recall/resume.ts';
import { describeSession, policyOfSession, type SessionRow } from './session-store.ts';

export const sessionSummarySchema = z.object({
  id: z.string(),
  title: z.string().nullable(),
  project: z.string().nullable(),
  startedAt: z.string().describe('The time of the first message'),
  endedAt: z.string().describe('The time of the last message'),
  asked: z.array(z.string()).describe("The user's first request, and the latest ones"),
  decided: z.array(z.string()).describe("The latest sentences that state a decision, preferring the user's own"),
  decidedByUser: z.array(z.string()).describe('The decisions that the user stated'),
  changed: z.array(z.string()).describe('The files that tool calls wrote or deleted, latest first'),
  open: z.array(z.string()).describe('Unfinished steps of the plan, and what the last exchange left to do'),
  outcome: z.string().nullable().describe('The start of the last reply'),
  trust: trustSchema.describe('The lowest trust of the quoted messages'),
  messageIds: z.array(z.string()).describe('The ids of the quoted messages'),
});
export type SessionSummary = z.infer<typeof sessionSummarySchema>;

const MAX_QUOTES = { asked: 3, decided: 5, changed: 20, open: 5 };
/** The number of messages to read from the start and the end of a session, and for each kind of mark. */
const MESSAGES_TO_READ = { first: 12, last: 40, decision: 10, change: 100, plan: 1 };
const MAX_LINE_LENGTH = 240;
/** Shorter prompts, such as "yes" and "go on", do not show what a session was about. */
const MIN_REQUEST_LENGTH = 16;

interface Quote {
  text: string;
  from: Message;
}

/**
 * Summarises what a session asked, decided, changed and left open, using quotes and no model. It reads a bounded number
 * of messages, and skips those that are localOnly. Returns undefined if nobody said anything in the session.
 */
export async function summariseSession(view: View, session: SessionRow): Promise<SessionSummary | undefined> {
  const { rows, changes } = await rowsToRead(view, session);
  const messages = await readMessages(view, rows);
  const texts = spokenTexts(messages);
  const spoken = messages.flatMap((from, at): Quote[] => {
    const text = texts[at]?.trim();
    return text && from.name !== SUBAGENT ? [{ text, from }] : [];
  });
  if (spoken.length === 0) return undefined;

  const { redact } = await policyOfSession(view, session);
  const quoted = new Set<Message>();
  const quote = (quotes: readonly Quote[], limit: number): string[] => {
    // Each text is redacted before it is truncated, because a project's rules would not recognise half a secret.
    const lines = quotes.map(({ text, from }) => ({
      from,
      line: firstLine(redact(text).text.replace(/\s+/g, ' '), MAX_LINE_LENGTH),
    }));
    const kept = [...new Map(lines.map((one) => [one.line, one])).values()].slice(0, limit);
    for (const { from } of kept) quoted.add(from);
    return kept.map(({ line }) => line);
  };
  const quotesFrom = (from: Message, found: readonly string[]): Quote[] => found.map((text) => ({ text, from }));

  const prompts = spoken.filter(({ from }) => from.role === 'user');
  const substantial = prompts.filter(({ text }) => text.length >= MIN_REQUEST_LENGTH && !asksToResume(text));
  const [opening, ...later] = substantial.length > 0 ? substantial : prompts.slice(0, 1);
  const lastPrompt = prompts.at(-1);
  const lastReply = spoken.findLast(({ from }) => from.role === 'assistant' && from.seq > (lastPrompt?.from.seq ?? 0));
  const planner = messages.findLast(({ toolCalls, name }) => name !== SUBAGENT && toolCalls.some(setsPlan));
  const plan = planner?.toolCalls.findLast(setsPlan);
  const open = [
    ...(planner && plan ? quotesFrom(planner, unfinishedSteps(plan)) : []),
    ...(lastReply ? quotesFrom(lastReply.from, openPointsIn(lastReply.text)) : []),
    ...(lastPrompt
      ? quotesFrom(lastPrompt.from, lastReply ? openPointsIn(lastPrompt.text) : [`Unanswered: ${lastPrompt.text}`])
      : []),
  ];
  const decisions = spoken.flatMap(({ from, text }) => quotesFrom(from, decisionsIn(from.role, text)));
  const changed = messages.flatMap((from, at) => {
    const hasMark = changes.get(rows[at]?.id ?? 0);
    return quotesFrom(
      from,
      filesOf(from).filter((path) => hasMark?.(MARKS.changed(path))),
    );
  });

  const { title, project } = await describeSession(view, session);
  const times = rows.map(({ created_at }) => created_at);
  const own = decisions.filter(({ from }) => from.role === 'user');
  const decidedByUser = quote(own.toReversed(), MAX_QUOTES.decided).reverse();
  const room = MAX_QUOTES.decided - decidedByUser.length;
  const others = decisions
    .filter(({ from }) => from.role !== 'user')
    .reverse()
    .slice(0, room);
  const chosen = decisions.filter((one) => one.from.role === 'user' || others.includes(one));
  const content = {
    asked: quote([...(opening ? [opening] : []), ...later.slice(1 - MAX_QUOTES.asked)], MAX_QUOTES.asked),
    decided: quote(chosen.reverse(), MAX_QUOTES.decided).reverse(),
    decidedByUser,
    changed: quote(changed.reverse(), MAX_QUOTES.changed),
    open: quote(open, MAX_QUOTES.open),
    outcome: quote(lastReply ? [lastReply] : [], 1)[0] ?? null,
  };
  return {
    id: session.id,
    title: title && redact(title).text,
    project,
    startedAt: isoTime(Math.min(...times)),
    endedAt: isoTime(Math.max(...times)),
    ...content,
    trust: lowestTrust(['agent', ...[...quoted].map(({ trust }) => trust)]),
    messageIds: [...quoted].sort((a, b) => a.seq - b.seq).map(({ id }) => id),
  };
}

async function rowsToRead(view: View, { id }: SessionRow) {
  const usable = messagesOf(view).where('erased_seq', 'is', null).where('stays', '=', 0).where('role', '!=', 'tool');
  const own = usable.where('session_id', '=', id);
  const marked = (kind: 'decision' | 'change' | 'plan') =>
    markedMessages(view).latestIn([MARKS.inSession(kind, id)], MESSAGES_TO_READ[kind]);
  const changes = await marked('change');
  const ids = [...changes.keys(), ...(await marked('decision')).keys(), ...(await marked('plan')).keys()];
  const found = [
    ...(await own.orderBy('number').limit(MESSAGES_TO_READ.first).execute()),
    ...(await own.orderBy('number', 'desc').limit(MESSAGES_TO_READ.last).execute()),
    // User messages are read separately, because many tool calls could push them out of the latest messages.
    ...(await own.where('role', '=', 'user').orderBy('number', 'desc').limit(MESSAGES_TO_READ.first).execute()),
    ...(await selectIn(ids, (batch) => usable.where('id', 'in', batch).execute())),
  ];
  const idOf = (row: MessageRow) => messageId(row.session_id, row.number);
  const hidden = await hiddenAmong(view, found.map(idOf));
  const rows: MessageRow[] = [
    ...new Map(found.filter((row) => !hidden.has(idOf(row))).map((row) => [row.id, row])).values(),
  ].sort((a, b) => a.number - b.number);
  return { rows, changes };
}

/** Formats a summary as labelled lines. */
export function summaryLines({ asked, decided, changed, open, outcome }: SessionSummary): string[] {
  return [
    ...asked.map((line) => `Asked: ${line}`),
    ...decided.map((line) => `Decided: ${line}`),
    ...(changed.length > 0 ? [`Changed: ${changed.join(', ')}`] : []),
    ...open.map((line) => `Open: ${line}`),
    ...(outcome && ![...decided, ...open].includes(outcome) ? [`Last reply: ${outcome}`] : []),
  ];
}

/** Turns a summary into a packet candidate. Its references cause the packet to be erased with any quoted message. */
export const summaryCandidate = (summary: SessionSummary, reason: string): Candidate => ({
  kind: 'message',
  heading: `${summary.endedAt.slice(0, 10)} · summary of a session`,
  text: summaryLines(summary).join('\n'),
  score: 1,
  reason,
  trust: summary.trust,
  origin: { id: summary.messageIds.at(-1) ?? summary.id, sessionId: summary.id },
  references: summary.messageIds.map((id) => `message:${id}`),
});
