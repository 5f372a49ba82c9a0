import { existsSync } from 'node:fs';
import * as z from 'zod';
import {
  DocketError,
  firstLine,
  isoDate,
  nameSchema,
  o200k,
  plural,
  privacySchema,
  resolveModel,
  shortId,
} from '../../base/index.ts';
import { type Candidate, resolveTaskType, type Source } from '../../context/index.ts';
import type { View } from '../../ledger/index.ts';
import { commitSchema, type MemoryEdit, type MemoryItem, memoryApi } from '../../memory/index.ts';
import { jsonIn, unusable } from '../../models/index.ts';
import {
  type Message,
  messagesOf,
  originOf,
  readMessages,
  type SessionRow,
  sessionRow,
  speakerOf,
  spokenText,
  updateSession,
} from '../../sessions/index.ts';
import type { Run } from '../run.ts';
import { workflow } from '../workflow.ts';
import { evidenceFor, factsSchema, INSTRUCTIONS, keyFor } from './facts.ts';

export const learnInputSchema = z.strictObject({
  sessionId: nameSchema,
  privacy: privacySchema.optional(),
  again: z.boolean().default(false).describe('Also read the messages that an earlier call has read'),
});

export const learnedSchema = commitSchema.extend({
  messages: z.int().describe('How many were read'),
  refused: z
    .array(z.object({ content: z.string(), reason: z.string() }))
    .describe('What the model offered, and the messages do not bear out'),
});
export type Learned = z.infer<typeof learnedSchema>;

const TASK_TYPE = 'memory.learn';
const CONVERSATION_SHARE = 0.5;
const TOKENS_PER_FRAME = 20;
const MOST_KNOWN = 200;
const CONFIDENCE = 0.7;

export const learn = workflow({
  name: 'memory.learn',
  kind: 'learn',
  summary: 'Turns a conversation into facts, in one gated commit that cites its messages.',
  input: learnInputSchema,
  output: learnedSchema,
  describe: ({ sessionId }) => ({ prompt: `Learn from session ${sessionId}` }),
  perform: learnFrom,
});

async function learnFrom(run: Run, { sessionId, privacy, again }: z.output<typeof learnInputSchema>): Promise<Learned> {
  const { config, ledger, runAs } = run.services;
  const { profile } = run.asker;
  const session = await ledger.read(profile, (view) => sessionRow(view, sessionId));
  const model = resolveModel('summarizer', config);
  const budget = Math.min(resolveTaskType(TASK_TYPE, config, undefined).maxTokens, model.maxInputTokens);
  const messages = await ledger.read(profile, (view) => spokenSince(view, session, again ? 0 : session.learned));
  await run.joinSession(session.id, { evenIfClosed: true });
  // Read as the system: what the model gets to see of it lowers trust through the packet.
  const reader = memoryApi(runAs({ ...run.agent, role: 'system' }));
  const latest = (await reader.items({ tier: 'archival', limit: MOST_KNOWN })).items;

  // Its docket.yaml may forbid remote models.
  const project = session.project !== null && existsSync(session.project) ? session.project : undefined;

  const edits = new Map<string, MemoryEdit & { content: string }>();
  const refused: Learned['refused'] = [];
  for (const stretch of stretchesOf(messages, budget * CONVERSATION_SHARE)) {
    const related = await reader.search(stretch.map(({ content }) => content).join('\n'), {
      tier: 'archival',
      limit: MOST_KNOWN,
    });
    const known = new Map(
      [...related, ...latest].flatMap((item) => (item.key && item.namespace === 'global' ? [[item.key, item]] : [])),
    );
    const task = {
      summary: 'List the facts in this conversation, as JSON.',
      instructions: INSTRUCTIONS,
      taskType: TASK_TYPE,
      privacy,
    };
    const { reply } = await run.consult(
      'summarizer',
      { ...task, project },
      { sources: [material(stretch, known, edits)] },
    );

    for (const offered of jsonIn(reply, factsSchema, 'list of facts').facts) {
      const key = keyFor(offered.key, known.keys());
      const old = known.get(key);
      const { content } = offered;
      const evidence = evidenceFor({ ...offered, key }, stretch, old?.content ?? '');
      if (typeof evidence === 'string') refused.push({ content, reason: evidence });
      else if (old && (await ledger.read(profile, (view) => statedAt(view, old))) > Date.parse(evidence.createdAt)) {
        refused.push({ content, reason: `memory has something newer under ${key}` });
      } else edits.set(key, { op: 'insert', key, content, confidence: CONFIDENCE, derivedFrom: [evidence.id] });
    }
  }
  const [junk] = refused.filter(({ reason }) => !reason.startsWith('memory has'));
  if (junk && edits.size === 0) {
    const { text } = (await ledger.kitOf(profile)).redact(junk.content);
    throw unusable(
      'list of facts',
      `the conversation bears out none of them ("${firstLine(text, 80)}": ${junk.reason})`,
    );
  }

  const message = `Learn from ${plural(messages.length, 'message')} of session ${shortId(session.id)}`;
  const commit = await memoryApi(runAs(run.agent)).commit({ message, edits: [...edits.values()] });
  await ledger.write(run.agent, async (journal) =>
    updateSession(journal, await sessionRow(journal, session.id), { learned: session.messages }),
  );
  return { ...commit, messages: messages.length, refused };
}

/** Memory may go to any model, so what must stay on this machine is not learned. Nor are tool results. */
async function spokenSince(view: View, session: SessionRow, after: number): Promise<Message[]> {
  const rows = await messagesOf(view)
    .where('session_id', '=', session.id)
    .where('number', '>', after)
    .where('role', 'in', ['user', 'assistant'])
    .where('stays', '=', 0)
    .where('erased_seq', 'is', null)
    .orderBy('number')
    .execute();
  return (await readMessages(view, rows))
    .map((message) => ({ ...message, content: spokenText(message) }))
    .filter(({ content }) => content.trim() !== '');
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

function material(
  stretch: readonly Message[],
  known: Map<string, MemoryItem>,
  fresh: Map<string, { content: string }>,
): Source {
  const fact = (key: string, text: string, more: Partial<Candidate>): Candidate => ({
    kind: 'memory',
    heading: 'By key',
    speaker: key,
    text: firstLine(text, 200),
    trust: 'agent',
    score: 1,
    reason: 'its key may be needed again',
    group: { key: 'known', position: 0 },
    ...more,
  });
  const facts = [
    ...[...fresh].map(([key, { content }]) => fact(key, content, {})),
    ...[...known]
      .filter(([key]) => !fresh.has(key))
      .map(([key, { id, content, provenance }]) =>
        fact(key, content, { trust: provenance.trust, origin: { id }, references: [`memory:${id}`] }),
      ),
  ];
  const turns = stretch.map((message, position): Candidate => {
    const date = isoDate(Date.parse(message.createdAt));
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
    offer: async () => [{ section: 'known-facts', candidates: facts }, { candidates: turns }],
  };
}
