import { existsSync } from 'node:fs';
import * as z from 'zod';
import {
  DocketError,
  dayWithWeekday,
  firstLine,
  nameSchema,
  o200k,
  plural,
  privacySchema,
  resolveModel,
  shortId,
  type TimeZone,
} from '../../base/index.ts';
import { type Candidate, resolveTaskType, type Source, SUBAGENT } from '../../context/index.ts';
import type { View } from '../../ledger/index.ts';
import { commitSchema, hiddenAmong, type MemoryItem, memoryApi } from '../../memory/index.ts';
import { extractJson, unusableReplyError } from '../../models/index.ts';
import {
  type Message,
  markLearned,
  messageRowsBetween,
  messageRowWithId,
  originOf,
  readMessages,
  type SessionRow,
  sessionRow,
  speakerOf,
  spokenMessages,
  spokenText,
  zoneOf,
  zoneOfMessage,
} from '../../sessions/index.ts';
import type { WorkflowRun } from '../run.ts';
import { workflow } from '../workflow.ts';
import { commitEpisodes, commitFacts, type LearnedEdit } from './commit-facts.ts';
import { decideOnFact, IS_OLDER } from './decide.ts';
import { factsSchema, INSTRUCTIONS, REPLY_SCHEMA } from './facts.ts';
import { candidatesOf, type KnownFacts, knownFactsOf } from './known-facts.ts';

export const learnInputSchema = z.strictObject({
  sessionId: nameSchema,
  privacy: privacySchema.optional(),
  again: z.boolean().default(false).describe('Whether to read again the messages that an earlier call has read'),
});

export const learnedSchema = commitSchema.extend({
  messages: z.int().describe('The number of messages that were read'),
  otherCommits: z
    .array(z.string())
    .describe(
      'Further commits, for facts that wait for review separately or that changed more than once in the session',
    ),
  refused: z
    .array(z.object({ content: z.string(), reason: z.string() }))
    .describe('The facts that the model proposed and that were refused, each with the reason'),
});
export type Learned = z.infer<typeof learnedSchema>;

const TASK_TYPE = 'memory.learn';
const CONVERSATION_SHARE = 0.5;
const TOKENS_PER_FRAME = 20;
const MAX_KNOWN_FACTS = 100;

export const learn = workflow({
  name: 'memory.learn',
  kind: 'learn',
  summary: 'Extracts facts from a conversation, and commits them through the memory gates with their source messages.',
  input: learnInputSchema,
  output: learnedSchema,
  describe: ({ sessionId }) => ({ prompt: `Learn from session ${sessionId}` }),
  perform: learnFrom,
});

interface LearnOptions {
  /**
   * True for background learning, which reads only messages that can be recalled and also stores the session's
   * episodes.
   */
  inBackground?: boolean;
  /** True if a reply in which every fact is unsupported counts as "no facts", and not as a failure of the model. */
  mayFindNothing?: boolean;
}

/** Has the summarizer extract facts from a session's new messages, checks each one, and commits those that pass. */
export async function learnFrom(
  run: WorkflowRun,
  { sessionId, privacy, again }: z.output<typeof learnInputSchema>,
  options: LearnOptions = {},
): Promise<Learned> {
  const { config, ledger, runAs } = run.services;
  const { profile } = run.requester;
  const session = await ledger.read(profile, (view) => sessionRow(view, sessionId));
  const model = resolveModel('summarizer', config);
  const budget = Math.min(resolveTaskType(TASK_TYPE, config, undefined).maxTokens, model.maxInputTokens);
  const { messages, zones } = await ledger.read(profile, (view) =>
    learnableMessages(view, session, again ? 0 : session.learned, options),
  );
  const zoneOf = ({ id }: Message): TimeZone => zones.get(id) ?? 0;
  await run.joinSession(session.id, { evenIfClosed: true });
  // Memory is read with the system role, which does not lower trust. The packet tracks the trust of what the model
  // sees.
  const system = { ...run.agent, role: 'system' } as const;
  const reader = memoryApi(runAs(system));
  const latest = (await reader.items({ tier: 'archival', limit: MAX_KNOWN_FACTS })).items;
  // The task names the project, because the project's docket.yaml may forbid remote models.
  const folder = session.project && ledger.projects.folderOf(session.project);
  const project = folder && existsSync(folder) ? folder : undefined;

  const edits: LearnedEdit[] = [];
  const refused: Learned['refused'] = [];
  const learnedNow: KnownFacts = new Map();
  for (const batch of batchesOf(messages, budget * CONVERSATION_SHARE)) {
    const related = await reader.search(batch.map(({ content }) => content).join('\n'), {
      tier: 'archival',
      limit: MAX_KNOWN_FACTS,
    });
    const known: KnownFacts = new Map([
      ...learnedNow,
      ...knownFactsOf([...related, ...latest], profile),
      ...learnedNow,
    ]);
    const task = {
      summary: 'List the facts in this conversation, as JSON.',
      instructions: INSTRUCTIONS,
      taskType: TASK_TYPE,
      privacy,
      project,
    };
    const { reply } = await run.callModel('summarizer', task, {
      sources: [conversationSource(batch, known, zoneOf)],
      replySchema: REPLY_SCHEMA,
    });

    const evidence = {
      messages: batch,
      known,
      zoneOf,
      statedAt: (item: MemoryItem) => ledger.read(profile, (view) => statedAt(view, item)),
    };
    for (const fact of extractJson(reply, factsSchema, 'list of facts').facts) {
      const decision = await decideOnFact(fact, evidence);
      if ('refused' in decision) refused.push({ content: fact.content, reason: decision.refused });
      else {
        const { key, edit, content } = decision;
        edits.push({ key, edit });
        for (const facts of content === undefined ? [] : [known, learnedNow])
          facts.set(key, { content: content ?? '' });
      }
    }
  }
  const unsupported = refused.find(({ reason }) => !reason.startsWith(IS_OLDER));
  if (unsupported && edits.length === 0 && !options.mayFindNothing) {
    const { text } = (await ledger.servicesOf(profile)).redact(unsupported.content);
    throw unusableReplyError(
      'list of facts',
      `the conversation bears out none of them ("${firstLine(text, 80)}": ${unsupported.reason})`,
    );
  }

  const message = `Learn from ${plural(messages.length, 'message')} of session ${shortId(session.id)}`;
  const commits = await ledger.write(run.agent, async (journal) => {
    await markLearned(journal, session);
    return commitFacts(journal, config, message, edits);
  });
  const namespace = folder ? `project:${folder}` : 'global';
  if (options.inBackground)
    await ledger.write(system, (journal) => commitEpisodes(journal, config, messages, { zoneOf, namespace }));
  const commit = commits.findLast(({ status }) => status !== 'unchanged') ?? commits[0];
  if (!commit) throw new DocketError('internal_error', 'Learning made no commit');
  const otherCommits = commits.filter((other) => other !== commit && other.status !== 'unchanged').map(({ id }) => id);
  return { ...commit, messages: messages.length, otherCommits, refused };
}

/**
 * Reads the messages to learn from. Memory may be sent to any model, so localOnly messages are excluded. So are tool
 * results, replies that may quote them, and messages that the user asked to forget.
 */
async function learnableMessages(view: View, session: SessionRow, after: number, { inBackground }: LearnOptions) {
  const all = (await messageRowsBetween(view, session.id, { first: after + 1, last: session.messages })).filter(
    ({ role, trust, stays, erased_seq }) =>
      (role === 'user' || role === 'assistant') && trust !== 'external' && !stays && erased_seq === null,
  );
  const recallable = inBackground ? await spokenMessages(view).ownersIn(all.map(({ id }) => id)) : undefined;
  const rows = all.filter(({ id }) => recallable?.has(id) ?? true);
  const read = await readMessages(view, rows);
  const hidden = await hiddenAmong(
    view,
    read.map(({ id }) => id),
  );
  const usual = await zoneOf(view);
  return {
    messages: read
      .map((message) => ({ ...message, content: spokenText(message) }))
      .filter(({ id, content, name }) => content.trim() !== '' && !hidden.has(id) && name !== SUBAGENT),
    zones: new Map(rows.map((row, at) => [read[at]?.id, zoneOfMessage(view, row, usual)])),
  };
}

/** Splits messages into batches that each fit one packet. A message that is too long for one packet is split too. */
function batchesOf(messages: readonly Message[], room: number): Message[][] {
  if (room < 10 * TOKENS_PER_FRAME)
    throw new DocketError('over_budget', "The summarizer's budget has no room for a conversation");
  const batches: Message[][] = [];
  let left = 0;
  for (const message of messages) {
    for (const content of piecesOf(message.content, room - TOKENS_PER_FRAME)) {
      const tokens = o200k.count(content) + TOKENS_PER_FRAME;
      if (tokens > left) {
        batches.push([]);
        left = room;
      }
      batches.at(-1)?.push({ ...message, content });
      left -= tokens;
    }
  }
  return batches.filter((batch) => batch.some(({ role }) => role === 'user'));
}

function piecesOf(text: string, room: number): string[] {
  if (o200k.count(text) <= room) return [text];
  const space = text.lastIndexOf(' ', text.length / 2);
  const middle = space > text.length / 4 ? space : Math.floor(text.length / 2);
  return [text.slice(0, middle), text.slice(middle)].flatMap((half) => piecesOf(half, room));
}

/** Returns the time at which a fact was stated, which may be long before it was learned. */
async function statedAt(view: View, { provenance, updatedAt }: MemoryItem): Promise<number> {
  const row = await messageRowWithId(view, provenance.derivedFrom.find((id) => id.includes(':')) ?? '');
  return row && provenance.role !== 'owner' ? row.created_at : Date.parse(updatedAt);
}

function conversationSource(
  batch: readonly Message[],
  known: KnownFacts,
  zoneOf: (message: Message) => TimeZone,
): Source {
  const turns = batch.map((message, position): Candidate => {
    const date = dayWithWeekday(Date.parse(message.createdAt), zoneOf(message));
    const speaker = message.name ? `${speakerOf(message)} (${message.role})` : message.role;
    return {
      ...originOf(message),
      heading: date,
      speaker,
      text: message.content,
      score: 1,
      reason: 'to learn from',
      required: true,
      group: { key: date, position },
    };
  });
  return {
    name: 'conversation',
    offer: async () => [{ section: 'known-facts', candidates: candidatesOf(known) }, { candidates: turns }],
  };
}
