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
import { type Candidate, hiddenAmong, resolveTaskType, type Source, SUBAGENT, zoneOf } from '../../context/index.ts';
import type { View } from '../../ledger/index.ts';
import { commitSchema, type MemoryItem, memoryApi } from '../../memory/index.ts';
import { jsonIn, unusable } from '../../models/index.ts';
import {
  type Message,
  messagesOf,
  originOf,
  readMessages,
  type SessionRow,
  sessionRow,
  speakerOf,
  spokenMessages,
  spokenText,
  zoneOfMessage,
} from '../../sessions/index.ts';
import type { Run } from '../run.ts';
import { workflow } from '../workflow.ts';
import { commitEpisodes, commitFacts, type LearnedEdit } from './commit-facts.ts';
import { decide, IS_OLDER } from './decide.ts';
import { factsSchema, INSTRUCTIONS, REPLY_SCHEMA } from './facts.ts';
import { type KnownFacts, knownFactsOf, offerOf } from './known-facts.ts';

export const learnInputSchema = z.strictObject({
  sessionId: nameSchema,
  privacy: privacySchema.optional(),
  again: z.boolean().default(false).describe('Also read the messages that an earlier call has read'),
});

export const learnedSchema = commitSchema.extend({
  messages: z.int().describe('How many were read'),
  otherCommits: z
    .array(z.string())
    .describe('Of facts that wait apart from the rest, or that changed again in the session'),
  refused: z
    .array(z.object({ content: z.string(), reason: z.string() }))
    .describe('What the model offered, and the messages do not bear out'),
});
export type Learned = z.infer<typeof learnedSchema>;

const TASK_TYPE = 'memory.learn';
const CONVERSATION_SHARE = 0.5;
const TOKENS_PER_FRAME = 20;
const MOST_KNOWN = 100;

export const learn = workflow({
  name: 'memory.learn',
  kind: 'learn',
  summary: 'Turns a conversation into facts, in one gated commit that cites its messages.',
  input: learnInputSchema,
  output: learnedSchema,
  describe: ({ sessionId }) => ({ prompt: `Learn from session ${sessionId}` }),
  perform: learnFrom,
});

interface Manner {
  /** It then reads only messages that can be recalled, and also notes the session's episodes. */
  inBackground?: boolean;
  /** Whether a reply in which every fact is invented counts as an answer, and not as the model's failure. */
  mayFindNothing?: boolean;
}

export async function learnFrom(
  run: Run,
  { sessionId, privacy, again }: z.output<typeof learnInputSchema>,
  manner: Manner = {},
): Promise<Learned> {
  const { config, ledger, runAs } = run.services;
  const { profile } = run.asker;
  const session = await ledger.read(profile, (view) => sessionRow(view, sessionId));
  const model = resolveModel('summarizer', config);
  const budget = Math.min(resolveTaskType(TASK_TYPE, config, undefined).maxTokens, model.maxInputTokens);
  const { messages, zones } = await ledger.read(profile, (view) =>
    spokenSince(view, session, again ? 0 : session.learned, manner),
  );
  const zoneOf = ({ id }: Message): TimeZone => zones.get(id) ?? 0;
  await run.joinSession(session.id, { evenIfClosed: true });
  // Read as the system: what the model gets to see of it lowers trust through the packet.
  const system = { ...run.agent, role: 'system' } as const;
  const reader = memoryApi(runAs(system));
  const latest = (await reader.items({ tier: 'archival', limit: MOST_KNOWN })).items;
  // The project's docket.yaml may forbid remote models.
  const folder = session.project && ledger.projects.folderOf(session.project);
  const project = folder && existsSync(folder) ? folder : undefined;

  const edits: LearnedEdit[] = [];
  const refused: Learned['refused'] = [];
  const fresh: KnownFacts = new Map();
  for (const stretch of stretchesOf(messages, budget * CONVERSATION_SHARE)) {
    const related = await reader.search(stretch.map(({ content }) => content).join('\n'), {
      tier: 'archival',
      limit: MOST_KNOWN,
    });
    const known: KnownFacts = new Map([...fresh, ...knownFactsOf([...related, ...latest], profile), ...fresh]);
    const task = {
      summary: 'List the facts in this conversation, as JSON.',
      instructions: INSTRUCTIONS,
      taskType: TASK_TYPE,
      privacy,
      project,
    };
    const { reply } = await run.consult('summarizer', task, {
      sources: [material(stretch, known, zoneOf)],
      replySchema: REPLY_SCHEMA,
    });

    const evidence = {
      messages: stretch,
      known,
      zoneOf,
      statedAt: (item: MemoryItem) => ledger.read(profile, (view) => statedAt(view, item)),
    };
    for (const fact of jsonIn(reply, factsSchema, 'list of facts').facts) {
      const decision = await decide(fact, evidence);
      if ('refused' in decision) refused.push({ content: fact.content, reason: decision.refused });
      else {
        const { key, edit, content } = decision;
        edits.push({ key, edit });
        for (const facts of content === undefined ? [] : [known, fresh]) facts.set(key, { content: content ?? '' });
      }
    }
  }
  const junk = refused.find(({ reason }) => !reason.startsWith(IS_OLDER));
  if (junk && edits.length === 0 && !manner.mayFindNothing) {
    const { text } = (await ledger.kitOf(profile)).redact(junk.content);
    throw unusable(
      'list of facts',
      `the conversation bears out none of them ("${firstLine(text, 80)}": ${junk.reason})`,
    );
  }

  const message = `Learn from ${plural(messages.length, 'message')} of session ${shortId(session.id)}`;
  const commits = await ledger.write(run.agent, async (journal) => {
    // The session's own time stays as it is, since that says when it was last used.
    await journal.rows.update(
      'sessions',
      { id: session.id },
      { learned: session.messages, learn_failures: null, learn_after: null },
    );
    return commitFacts(journal, config, message, edits);
  });
  const namespace = folder ? `project:${folder}` : 'global';
  if (manner.inBackground)
    await ledger.write(system, (journal) => commitEpisodes(journal, config, messages, { zoneOf, namespace }));
  const commit = commits.findLast(({ status }) => status !== 'unchanged') ?? commits[0];
  if (!commit) throw new DocketError('internal_error', 'Learning made no commit');
  const otherCommits = commits.filter((other) => other !== commit && other.status !== 'unchanged').map(({ id }) => id);
  return { ...commit, messages: messages.length, otherCommits, refused };
}

/**
 * Memory may go to any model, so what must stay on this machine is not learned. Nor are tool results, replies that may
 * quote them, and what the user asked to forget.
 */
async function spokenSince(view: View, session: SessionRow, after: number, { inBackground }: Manner) {
  const all = await messagesOf(view)
    .where('session_id', '=', session.id)
    .where('number', '>', after)
    .where('number', '<=', session.messages)
    .where('role', 'in', ['user', 'assistant'])
    .where('trust', '!=', 'external')
    .where('stays', '=', 0)
    .where('erased_seq', 'is', null)
    .orderBy('number')
    .execute();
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

/** Runs of messages that fit one packet each. A message that is too long for one is read in pieces. */
function stretchesOf(messages: readonly Message[], room: number): Message[][] {
  if (room < 10 * TOKENS_PER_FRAME)
    throw new DocketError('over_budget', "The summarizer's budget has no room for a conversation");
  const stretches: Message[][] = [];
  let left = 0;
  for (const message of messages) {
    for (const content of piecesOf(message.content, room - TOKENS_PER_FRAME)) {
      const tokens = o200k.count(content) + TOKENS_PER_FRAME;
      if (tokens > left) {
        stretches.push([]);
        left = room;
      }
      stretches.at(-1)?.push({ ...message, content });
      left -= tokens;
    }
  }
  return stretches.filter((stretch) => stretch.some(({ role }) => role === 'user'));
}

function piecesOf(text: string, room: number): string[] {
  if (o200k.count(text) <= room) return [text];
  const space = text.lastIndexOf(' ', text.length / 2);
  const middle = space > text.length / 4 ? space : Math.floor(text.length / 2);
  return [text.slice(0, middle), text.slice(middle)].flatMap((half) => piecesOf(half, room));
}

/** When it was said, which may be long before it was learned. */
async function statedAt(view: View, { provenance, updatedAt }: MemoryItem): Promise<number> {
  const [session = '', number = 0] = provenance.derivedFrom.find((id) => id.includes(':'))?.split(':') ?? [];
  const row = await messagesOf(view)
    .where('session_id', '=', session)
    .where('number', '=', Number(number))
    .executeTakeFirst();
  return row && provenance.role !== 'owner' ? row.created_at : Date.parse(updatedAt);
}

function material(stretch: readonly Message[], known: KnownFacts, zoneOf: (message: Message) => TimeZone): Source {
  const turns = stretch.map((message, position): Candidate => {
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
    offer: async () => [{ section: 'known-facts', candidates: offerOf(known) }, { candidates: turns }],
  };
}
