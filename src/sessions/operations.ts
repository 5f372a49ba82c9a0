import * as z from 'zod';
import { limitedList, nameSchema, operationFactory, pageQueryShape, pageSchema, toPage } from '../base/index.ts';
import { damageShape, markingDamage } from '../ledger/index.ts';
import { appendMessages } from './append.ts';
import { prefetchForAppend } from './append-read-ahead.ts';
import { messagesOf, readMessages, shownTo } from './message-store.ts';
import {
  MAX_MESSAGES_PER_APPEND,
  messageInputSchema,
  messageSchema,
  projectSchema,
  sessionSchema,
  titleSchema,
} from './model.ts';
import { searchesUnrecalled, searchMessages } from './recall/search-messages.ts';
import type { SessionServices } from './services.ts';
import {
  closeSession,
  createSession,
  describeSession,
  listSessions,
  renameSession,
  sessionRow,
} from './session-store.ts';
import { timelineEntrySchema, timelineOf } from './timeline.ts';
import { indexUnrecalled } from './unrecalled.ts';

const operation = operationFactory<SessionServices>();

const byId = z.strictObject({ id: nameSchema });
const newSession = z.strictObject({ title: titleSchema.optional(), project: projectSchema.optional() });

export const create = operation({
  name: 'sessions.create',
  summary: 'Starts a session.',
  role: 'agent',
  input: newSession,
  output: sessionSchema,
  handle: ({ ledger }, caller, input) =>
    ledger.write(caller, async (journal) => describeSession(journal, await createSession(journal, input))),
});

export const append = operation({
  name: 'sessions.append',
  summary: 'Adds messages to a session, after redacting them.',
  role: 'agent',
  input: byId.extend({
    messages: limitedList(
      z.array(messageInputSchema).min(1, 'must not be empty'),
      MAX_MESSAGES_PER_APPEND,
      'an append',
      'messages',
    ),
    idempotencyKey: nameSchema.optional(),
  }),
  output: z.array(messageSchema),
  handle: ({ ledger, config }, caller, { id, messages, idempotencyKey }) =>
    ledger.write(
      caller,
      async (journal) => appendMessages(journal, config, await sessionRow(journal, id), messages, idempotencyKey),
      prefetchForAppend(caller, id, messages, idempotencyKey),
    ),
});

export const get = operation({
  name: 'sessions.get',
  summary: 'Returns a session, without its messages.',
  role: 'agent',
  readOnly: true,
  input: byId.extend(damageShape),
  output: sessionSchema,
  handle: ({ ledger }, { profile }, { id, markDamaged }) =>
    ledger.read(profile, async (view) =>
      describeSession(markingDamage(view, { markDamaged }), await sessionRow(view, id)),
    ),
});

export const list = operation({
  name: 'sessions.list',
  summary: 'Lists sessions, newest first.',
  role: 'agent',
  readOnly: true,
  input: z.strictObject({ project: projectSchema.optional(), ...pageQueryShape, ...damageShape }),
  output: pageSchema(sessionSchema),
  handle: ({ ledger }, { profile }, filter) =>
    ledger.read(profile, (view) => listSessions(markingDamage(view, filter), filter)),
});

export const messages = operation({
  name: 'sessions.messages',
  summary: "Lists a session's messages, oldest first.",
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: byId.extend({ ...pageQueryShape, ...damageShape }),
  output: pageSchema(messageSchema),
  handle: ({ ledger }, { profile, role }, { id, limit, cursor, markDamaged }) =>
    ledger.read(profile, async (view) => {
      const own = messagesOf(view).where('session_id', '=', (await sessionRow(view, id)).id);
      const rows = await own
        .where('number', '>', Math.min(cursor ?? 0, 2 ** 31 - 1))
        .orderBy('number')
        .limit(limit + 1)
        .execute();
      return toPage(
        (await readMessages(markingDamage(view, { markDamaged }), rows)).map((message) => shownTo(role, message)),
        limit,
      );
    }),
});

export const messageMatchSchema = messageSchema.extend({
  score: z.number(),
  excerpt: z.string().describe('The passage that matches best'),
  caveat: z
    .string()
    .nullable()
    .describe('A warning if the message states an outdated fact, or may quote a tool result or a web page'),
});

export const search = operation({
  name: 'sessions.search',
  summary: 'Finds the messages that best match a query.',
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: z.strictObject({
    query: z.string(),
    sessionId: nameSchema.optional(),
    project: projectSchema
      .nullish()
      .describe(
        'Searches only what this project can recall, and applies its rules. Null searches only sessions without a project',
      ),
    tools: z.boolean().default(false).describe('Whether tool results are searched too'),
    limit: z.int().min(1).max(1000).default(10),
    ...damageShape,
  }),
  output: z.array(messageMatchSchema),
  async handle({ ledger }, caller, input) {
    if (searchesUnrecalled(caller, input)) await indexUnrecalled(ledger, caller, input);
    return ledger.read(caller.profile, (view) => searchMessages(markingDamage(view, input), caller, input));
  },
});

export const timeline = operation({
  name: 'sessions.timeline',
  summary: 'Summarises what each session asked, decided, changed and left open, most recent first.',
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: z.strictObject({
    project: projectSchema
      .nullish()
      .describe('Lists only the sessions of this project. Null lists only sessions without a project'),
    file: z
      .string()
      .min(1, 'must not be empty')
      .max(4096)
      .optional()
      .describe('Lists only the sessions that read or changed this file'),
    ...pageQueryShape,
    limit: z.int().min(1).max(1000).default(10),
  }),
  output: pageSchema(timelineEntrySchema),
  handle: ({ ledger }, caller, filter) => ledger.read(caller.profile, (view) => timelineOf(view, caller, filter)),
});

export const rename = operation({
  name: 'sessions.rename',
  summary: "Changes a session's title.",
  role: 'agent',
  input: byId.extend({ title: titleSchema }),
  output: sessionSchema,
  handle: ({ ledger }, caller, { id, title }) =>
    ledger.write(caller, async (journal) =>
      describeSession(journal, await renameSession(journal, await sessionRow(journal, id), title)),
    ),
});

export const close = operation({
  name: 'sessions.close',
  summary: 'Closes a session, so that it accepts no more messages.',
  role: 'agent',
  input: byId,
  output: sessionSchema,
  async handle({ ledger, config, outbox, learner, exportOnClose }, caller, { id }) {
    const session = await ledger.write(caller, async (journal) => {
      const row = await closeSession(journal, await sessionRow(journal, id));
      if (config.sessions.exportOnClose) await exportOnClose(journal, row);
      return describeSession(journal, row);
    });
    outbox.nudge();
    learner?.nudge(caller.profile);
    return session;
  },
});

export const SESSION_OPERATIONS = [create, append, get, list, messages, search, timeline, rename, close];
