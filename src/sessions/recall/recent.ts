import { batches, o200k, sum, type TimeZone } from '../../base/index.ts';
import {
  type Candidate,
  normalizeSummary,
  type Offer,
  readReasoning,
  type SourceRequest,
  type Task,
} from '../../context/index.ts';
import type { View } from '../../ledger/index.ts';
import type { Redactor } from '../../redact/index.ts';
import { withWholeSecrets } from '../../search/index.ts';
import { type Compaction, STUB_TOKENS, stubOf } from '../compaction/compaction.ts';
import type { RenderedDigest } from '../compaction/digest.ts';
import type { Notes } from '../compaction/notes.ts';
import type { CompactionLimits } from '../compaction/of-session.ts';
import { numbersBetween, readNumbered } from '../message-store.ts';
import { type Message, speakerOf } from '../model.ts';
import type { SessionRow } from '../session-store.ts';
import { withReasoning } from './step-reasoning.ts';

const CHARACTERS_PER_TOKEN = 3;
const TOKENS_PER_MESSAGE = 10;
const MESSAGES_PER_PAGE = 50;
const MAX_PAGES_PER_READ = 40;
/** A read takes this many times the messages that it expects to need. */
const OVERREAD_FACTOR = 1.25;
/** A message is clipped to this share of the budget, so that one long message cannot keep all earlier turns out. */
const MAX_SHARE = 0.25;
/** The shares of the budget that a history may take before it is compacted. */
const HISTORY_SHARE = 0.8;
const HISTORY_BESIDE_CODE = 0.4;
/** A compacted history already fits its share of the budget, so this large share gives it its tokens first. */
const SHARE_OF_COMPACTED = 1000;
/** A smaller budget has no room for a digest, and holds only the latest turns. */
const MIN_TOKENS_TO_COMPACT = 2000;

export const originOf = ({
  id,
  sessionId,
  trust,
  localOnly,
}: Message): Pick<Candidate, 'kind' | 'trust' | 'localOnly' | 'origin' | 'references'> => ({
  kind: 'message',
  trust,
  localOnly,
  origin: { id, sessionId },
  references: [`message:${id}`],
});

const longestIn = ({ maxTokens }: Task): number => Math.floor(maxTokens * MAX_SHARE * CHARACTERS_PER_TOKEN);

/** Returns the limits for compacting a task's history, or undefined if its budget is too small for compaction. */
export const sizingFor = ({ task, project }: SourceRequest, zone: TimeZone): CompactionLimits | undefined =>
  task.maxTokens >= MIN_TOKENS_TO_COMPACT
    ? {
        room: Math.floor(task.maxTokens * (project ? HISTORY_BESIDE_CODE : HISTORY_SHARE)),
        longest: longestIn(task),
        zone,
      }
    : undefined;

/** Offers the session's turns, the latest first. A tool call and its result are included together or not at all. */
export async function recentTurns(
  view: View,
  session: SessionRow,
  { task, redact, countTokens }: SourceRequest,
  compaction: Compaction | undefined,
  notes: Notes | undefined,
): Promise<Offer[]> {
  const [sessionId, longest] = [session.id, longestIn(task)];
  const results = new Map<string | null, Message>();
  const candidates: Candidate[] = [];
  const { folded = 0, stubbed = 0 } = compaction ?? {};
  const digest = folded > 0 ? compaction?.digest.render({ notes, canRecall: true }) : undefined;
  let stubs = 0;
  const messages = (await latestMessages(view, session, task.maxTokens, longest, { folded, stubbed })).map(
    (message) => {
      const tokens = message.role === 'tool' && message.seq <= stubbed ? o200k.count(message.content) : 0;
      if (tokens <= STUB_TOKENS) return message;
      stubs++;
      return { ...message, content: stubOf(tokens, compaction?.turnOf(message.seq - 1) ?? 0) };
    },
  );
  // An application appends the user's message and then builds a packet for it, again after each round of tool calls.
  // That message is the task itself, so it is not repeated as a turn.
  const opening = messages.find(({ role, toolCalls }) => role !== 'tool' && toolCalls.length === 0);
  const asked = opening?.role === 'user' && normalizeSummary(opening.content) === task.summary ? opening : undefined;
  // Providers need reasoning back only within the turn in progress, so earlier turns do not spend the budget on it.
  const reasoning = await reasoningOf(view, asked ? messages.slice(0, messages.indexOf(asked)) : []);
  const limits = { longest, redact, clip: (text: string, room: number) => clipText(text, room, redact) };
  for (const message of messages) {
    if (message.role === 'tool') results.set(message.toolCallId, message);
    if (message.role === 'tool' || message.erased || message === asked) continue;

    const score = 1 / (1 + candidates.length / 10);
    const room = Math.floor(longest / Math.max(1, message.toolCalls.length));
    const turn = (of: Message, text: string, more: Partial<Candidate>): Candidate => ({
      ...originOf(of),
      heading: speakerOf(of),
      text: clipText(text, room, redact),
      score,
      reason: 'a recent turn of this session',
      // A system message becomes a user message unless an owner wrote it, because only an owner may give a model system
      // instructions.
      role: of.role === 'system' && of.trust !== 'owner' ? 'user' : of.role,
      ...(text.length <= room && !(of.role === 'tool' && of.seq <= stubbed) && { covers: of.id }),
      ...more,
    });
    const exchanges = message.toolCalls.map(({ arguments: json, ...tool }) => {
      const result = results.get(tool.id);
      results.delete(tool.id);
      if (!result) return undefined;
      return {
        call: turn(message, json, { heading: `${speakerOf(message)} calls ${tool.name}`, language: 'json', tool }),
        result: turn(result, result.content, { heading: `result of ${tool.name}`, tool }),
      };
    });
    const text = message.content.trim() ? turn(message, message.content, {}) : undefined;
    const calls = exchanges.map((exchange) => exchange?.call);
    const [first, ...followers] = [
      ...withReasoning({ text, calls }, reasoning.get(message.id), limits),
      ...exchanges.flatMap((exchange) => exchange?.result ?? []),
    ];
    if (first) candidates.push({ ...first, followers, group: { key: sessionId, position: message.seq } });
  }
  const steps = candidates.filter(({ group }) => asked && group && group.position > asked.seq);
  return [
    {
      section: 'recent',
      // The digest is offered first, so that the oldest turns are dropped before it if the budget is too small.
      candidates: [...(digest ? [candidateOf(digest, sessionId)] : []), ...candidates.slice(steps.length)],
      unbroken: true,
      ...((digest || stubs > 0) && {
        share: SHARE_OF_COMPACTED,
        folded: {
          turns: compaction?.digest.lastTurn ?? 0,
          messages: folded,
          digestTokens: digest ? countTokens(digest.text) : 0,
          ...digest?.receipt,
          results: stubs,
        },
      }),
    },
    // The latest step is required, because without its result a model would only make the same call again.
    { section: 'steps', candidates: steps.map((step, age) => ({ ...step, required: age === 0 })), unbroken: true },
  ];
}

const candidateOf = ({ text, trust, references }: RenderedDigest, sessionId: string): Candidate => ({
  kind: 'digest',
  heading: 'Earlier turns',
  text,
  score: 1,
  reason: 'it stands for the turns that no longer fit',
  trust,
  origin: { sessionId },
  references,
  group: { key: sessionId, position: 0 },
});

/**
 * Reads the messages' reasoning. It is stored with the model call, which is found through the packet among a reply's
 * sources.
 */
function reasoningOf(view: View, messages: readonly Message[]) {
  const sources = messages.flatMap(({ toolCalls, usedSources }) => (toolCalls.length > 0 ? usedSources : []));
  return readReasoning(
    view,
    sources.flatMap((source) => (source.type === 'packet' ? (source.id ?? []) : [])),
  );
}

/** Reads somewhat more messages than the budget can hold, newest first. It skips those that the digest replaces. */
async function latestMessages(
  view: View,
  session: SessionRow,
  maxTokens: number,
  longest: number,
  { folded, stubbed }: Pick<Compaction, 'folded' | 'stubbed'>,
): Promise<Message[]> {
  const messages: Message[] = [];
  const wanted = maxTokens * 2;
  const tokensOf = ({ content, role, seq }: Message) =>
    TOKENS_PER_MESSAGE +
    (role === 'tool' && seq <= stubbed ? 0 : Math.min(content.length, longest) / CHARACTERS_PER_TOKEN);
  for (let [tokens, last] = [0, session.messages]; tokens < wanted && last > folded; ) {
    // The messages read so far tell how many more are needed, so a second read is usually the last.
    const expected = tokens > 0 ? (OVERREAD_FACTOR * messages.length * (wanted - tokens)) / tokens : 1;
    const count = Math.min(MAX_PAGES_PER_READ, Math.ceil(expected / MESSAGES_PER_PAGE)) * MESSAGES_PER_PAGE;
    const numbers = numbersBetween(Math.max(folded, last - count) + 1, last);
    const { rows, messageOf } = await readNumbered(view, session.id, numbers);
    if (rows.length === 0) break;
    for (const batch of batches(rows.reverse(), MESSAGES_PER_PAGE)) {
      if (tokens >= wanted) break;
      const page = batch.map(messageOf);
      tokens += sum(page, tokensOf);
      messages.push(...page);
    }
    last -= count;
  }
  return messages;
}

/** Shortens a text to its start and end. It cuts at spaces, so that no secret, placeholder or character is split. */
export function clipText(text: string, longest: number, redact: Redactor): string {
  if (text.length <= longest) return text;
  const half = Math.floor(longest / 2);
  const headLength = text.slice(0, half).replace(/\s\S{0,80}$/, '').length;
  const tailLength = text.slice(text.length - half).replace(/^\S{0,80}\s/, '').length;
  const gap = withWholeSecrets(text, { start: headLength, stop: text.length - tailLength }, redact);
  return `${text.slice(0, gap.start)} […] ${text.slice(gap.stop)}`.toWellFormed();
}
