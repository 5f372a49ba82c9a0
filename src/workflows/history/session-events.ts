// Puts a session's messages, packets, model calls and guard decisions on one timeline.

import { resolve } from 'node:path';
import { compareText, firstLine, groupBy, isoTime, normalisePath, type Page } from '../../base/index.ts';
import { pathWithin } from '../../code/index.ts';
import { type ModelCall, type Receipt, readCalls, readManifests, SUBAGENT, spokenTexts } from '../../context/index.ts';
import { decisionsOfSession, effectsOfToolCall, rankOf } from '../../guard/index.ts';
import { argumentsOf } from '../../interception/index.ts';
import { DAMAGED, type View } from '../../ledger/index.ts';
import { findPlaceholders } from '../../redact/index.ts';
import {
  isRefusal,
  type Message,
  type MessageRow,
  messageRowsBetween,
  readMessages,
  sessionRow,
} from '../../sessions/index.ts';
import type { SessionEvent } from './session-event.ts';

/** One page of a session: its messages, and the range of ledger entries since the message before them. */
interface SessionPage {
  sessionId: string;
  rows: MessageRow[];
  after: number;
  through: number;
  /** Returns the number of the last message that was stored before a ledger entry. */
  messageBefore(seq: number): number;
  /** Returns the time of that message, which is the best estimate for an entry whose own time cannot be read. */
  timeBefore(seq: number): string;
}

const MAX_TEXT_LENGTH = 400;
/** The number of messages to read past the page's end, because only a call's result shows whether the call ran. */
const LOOK_AHEAD = 20;
const AGENT_COMPACTION_SUMMARY =
  /^\s*(This session is being continued from a previous conversation|Another language model started to solve this problem)/;

export async function sessionEvents(
  view: View,
  { sessionId, limit, cursor }: { sessionId: string; limit: number; cursor?: number | null | undefined },
): Promise<Page<SessionEvent>> {
  const { id, project, messages: total, created_at: startedAt } = await sessionRow(view, sessionId);
  const start = Math.min(cursor ?? 0, total);
  const around = await messageRowsBetween(view, id, { first: start, last: start + limit + LOOK_AHEAD });
  const later = around.filter(({ number }) => number > start);
  const rows = later.slice(0, limit);
  const isLast = start + limit >= total;
  const page: SessionPage = {
    sessionId: id,
    rows,
    after: around.find(({ number }) => number === start)?.seq ?? 0,
    through: isLast ? Number.MAX_SAFE_INTEGER : (rows.at(-1)?.seq ?? 0),
    messageBefore: (entry) => rows.findLast(({ seq }) => seq < entry)?.number ?? start,
    timeBefore: (entry) => isoTime(around.findLast(({ seq }) => seq < entry)?.created_at ?? startedAt),
  };
  const messages = await readMessages(view, later);
  const shown = messages.slice(0, limit);
  const events = [
    ...promptsIn(shown),
    ...(await filesIn(shown, messages, project && view.projects.folderOf(project))),
    ...(await eventsOfPackets(view, page)),
    ...(await decisionsIn(view, page)),
    ...secretsIn(shown),
  ];
  // A secret or a withheld file recurs in every later request, so each page lists only its first occurrence.
  const firsts = [...groupBy(events, (event) => repeatKey(event) ?? event).values()].flatMap((same) =>
    same.slice(0, 1),
  );
  return {
    items: firsts.sort((a, b) => a.message - b.message || compareText(a.at, b.at)),
    nextCursor: isLast ? null : String(start + limit),
  };
}

/**
 * Filters events for an agent, which may not read model calls or guard decisions. It learns only that a reply did not
 * finish, or that something other than a ledger entry is damaged.
 */
export const eventsForAgent = (events: readonly SessionEvent[]): SessionEvent[] =>
  events.flatMap((event): SessionEvent[] => {
    if (event.kind === 'unfinished') return [{ ...event, problem: null, text: '' }];
    return event.kind === 'damaged' && event.what !== 'entry' ? [event] : [];
  });

function repeatKey(event: SessionEvent): string | undefined {
  if (event.kind === 'secret') return `${event.fingerprint} ${event.sent === 'clear'}`;
  if (event.kind === 'withheld') return `${event.path} ${event.wentOut}`;
  return event.kind === 'compaction' && event.folded ? `${event.folded.turns} ${event.folded.results}` : undefined;
}

const positionOf = ({ seq, createdAt }: Message) => ({ message: seq, at: createdAt });

const startOf = (text: string): string => firstLine(text.trim().replace(/\s+/g, ' '), MAX_TEXT_LENGTH);

function promptsIn(messages: readonly Message[]): SessionEvent[] {
  const texts = spokenTexts(messages);
  return messages.flatMap((message, at): SessionEvent[] => {
    if (message.content === DAMAGED) return [{ kind: 'damaged', ...positionOf(message), what: 'message' }];
    if (message.role !== 'tool' && AGENT_COMPACTION_SUMMARY.test(message.content))
      return [{ kind: 'compaction', ...positionOf(message) }];
    const text = message.role === 'user' && message.name !== SUBAGENT && startOf(texts[at] ?? '');
    return text ? [{ kind: 'prompt', ...positionOf(message), text }] : [];
  });
}

async function filesIn(
  messages: readonly Message[],
  withResults: readonly Message[],
  folder: string | null | undefined,
): Promise<SessionEvent[]> {
  const named = (paths: readonly string[]) => [
    ...new Set(paths.map((path) => (folder && pathWithin(folder, resolve(folder, path))) || normalisePath(path))),
  ];
  const events: SessionEvent[] = [];
  for (const message of messages)
    for (const { id, name, arguments: json } of message.toolCalls) {
      const result = withResults.find(({ seq, toolCallId }) => seq > message.seq && toolCallId === id);
      if (result && isRefusal(result.content)) continue;
      const { opens, writes } = await effectsOfToolCall(name, argumentsOf(json));
      const changed = named(writes);
      const read = named(opens).filter((path) => !changed.includes(path));
      if (read.length + changed.length > 0)
        events.push({ kind: 'files', ...positionOf(message), tool: name, read, changed });
    }
  return events;
}

const secretsIn = (messages: readonly Message[]): SessionEvent[] =>
  messages.flatMap((message) =>
    findPlaceholders([message.content, ...message.toolCalls.map((call) => call.arguments)].join('\n')).flatMap(
      ({ kind, fingerprint }): SessionEvent[] =>
        fingerprint ? [{ kind: 'secret', ...positionOf(message), secretKind: kind, fingerprint, sent: 'unknown' }] : [],
    ),
  );

async function decisionsIn(view: View, page: SessionPage): Promise<SessionEvent[]> {
  const { decisions, damagedEntries } = await decisionsOfSession(view, page.sessionId, page);
  const events = decisions.map(({ seq, at, ...decision }): SessionEvent => {
    // A hook's decision is stored before its turn is recorded, so it is placed by time and not by ledger order.
    const earlier = page.rows.findLast(({ created_at }) => created_at <= Date.parse(at));
    return { kind: 'decision', at, message: earlier?.number ?? page.messageBefore(seq), ...decision };
  });
  return [...events, ...damagedEntries.map((seq) => damagedAt(page, seq, 'entry'))];
}

const damagedAt = (page: SessionPage, entry: number, what: 'entry' | 'packet'): SessionEvent => ({
  kind: 'damaged',
  at: page.timeBefore(entry),
  message: page.messageBefore(entry),
  what,
  entry,
});

async function eventsOfPackets(view: View, page: SessionPage): Promise<SessionEvent[]> {
  const { manifests: packets, damaged } = await readManifests(view, page.sessionId, page);
  const calls = groupBy(
    await readCalls(
      view,
      packets.map(({ id }) => id),
    ),
    ({ packetId }) => packetId,
  );
  const events = packets.flatMap(({ id, seq, createdAt, receipt }, index) => {
    // A request's messages are stored after its packet: the question, and then the reply.
    const own = page.rows.filter((row) => row.seq > seq && row.seq < (packets[index + 1]?.seq ?? page.through + 1));
    const reply = own.find(({ role }, at) => role === 'assistant' && own[at + 1]?.seq !== own[at]?.seq);
    const question = own.findLast((row) => row.seq === own[0]?.seq && row !== reply)?.number ?? page.messageBefore(seq);
    const place = { at: createdAt, packetId: id, message: question };
    return [
      ...eventsOfReceipt(receipt, place),
      ...(calls.get(id) ?? []).flatMap((call) => {
        const hasReply = reply && (call.status === 'answered' || receipt.adopted);
        return eventsOfCall(call, { ...place, message: hasReply ? reply.number : question }, Boolean(hasReply));
      }),
    ];
  });
  return [...events, ...damaged.map(({ id, seq }) => ({ ...damagedAt(page, seq, 'packet'), packetId: id }))];
}

type EventPosition = Pick<SessionEvent, 'at' | 'message' | 'packetId'>;

function eventsOfReceipt(
  { redactions, wouldMask, withheld, wouldWithhold, folded }: Receipt,
  place: EventPosition,
): SessionEvent[] {
  return [
    ...(folded ? [{ kind: 'compaction', ...place, folded } as const] : []),
    ...(wouldMask ?? redactions).map(
      ({ kind, fingerprint }): SessionEvent => ({
        kind: 'secret',
        ...place,
        secretKind: kind,
        fingerprint,
        sent: wouldMask ? 'clear' : 'masked',
      }),
    ),
    ...(wouldWithhold ?? withheld ?? []).map(
      ({ path }): SessionEvent => ({ kind: 'withheld', ...place, path, wentOut: wouldWithhold !== undefined }),
    ),
  ];
}

function eventsOfCall(
  { status, truncated, problem, text, toolCalls }: ModelCall,
  place: EventPosition,
  hasReply: boolean,
): SessionEvent[] {
  const rated = toolCalls.flatMap(({ name, arguments: json, level = 'allow', stopped }): SessionEvent[] =>
    stopped || rankOf(level) >= rankOf('confirm')
      ? [
          {
            kind: 'decision',
            ...place,
            action: startOf(`${name} ${json}`),
            level,
            outcome: stopped ? 'refused' : 'passed',
            reasons: [],
          },
        ]
      : [],
  );
  if (problem === DAMAGED || text === DAMAGED) rated.push({ kind: 'damaged', ...place, what: 'call' });
  const why = status === 'failed' || status === 'cancelled' ? status : truncated && 'truncated';
  return why ? [...rated, { kind: 'unfinished', ...place, why, problem, text: hasReply ? '' : text }] : rated;
}
