import type * as z from 'zod';
import type { Page, RunOperation } from '../base/index.ts';
import type { Message, MessageInput, Session } from './model.ts';
import * as operations from './operations.ts';
import type { SessionServices } from './services.ts';
import type { TimelineEntry } from './timeline.ts';

export type MessageMatch = z.infer<typeof operations.messageMatchSchema>;

type Options<Name extends keyof typeof operations, Given extends string = never> = (typeof operations)[Name] extends {
  input: infer Input extends z.ZodType;
}
  ? Omit<z.input<Input>, Given>
  : never;

/** Stores and searches conversations. Every `id` may also be a unique prefix of a session's id, or `last`. */
export interface SessionsApi {
  /**
   * Starts a session. By default it has no title and belongs to no project.
   *
   * @example
   * const { id } = await client.sessions.create({ title: 'Cookie bug', project: '.' });
   */
  create(options?: Options<'create'>): Promise<Session>;
  /**
   * Adds messages to a session, after redacting them. A retry with the same `idempotencyKey` adds nothing, and returns
   * the messages of the first call.
   *
   * @example
   * const { id } = await client.sessions.create();
   * await client.sessions.append(id, [
   *   { role: 'user', content: 'Why are empty cookies dropped?' },
   *   { role: 'assistant', content: 'parseCookie skips empty values.' },
   * ]);
   */
  append(id: string, messages: readonly MessageInput[], options?: { idempotencyKey?: string }): Promise<Message[]>;
  /**
   * Returns a session, without its messages.
   *
   * @example
   * const { id, title } = await client.sessions.get('last');
   */
  get(id: string): Promise<Session>;
  /**
   * Lists sessions, newest first. `limit` defaults to 50.
   *
   * @example
   * const { items } = await client.sessions.list({ project: '.' });
   */
  list(filter?: Options<'list'>): Promise<Page<Session>>;
  /**
   * Lists a session's messages, oldest first. `limit` defaults to 50.
   *
   * @example
   * const { items, nextCursor } = await client.sessions.messages('last');
   * for (const { role, content } of items) console.log(role, content);
   */
  messages(id: string, page?: Options<'messages', 'id'>): Promise<Page<Message>>;
  /**
   * Finds the messages that best match a query. By default it returns up to 10, and does not search tool results.
   *
   * @example
   * const matches = await client.sessions.search('moving to Lisbon');
   */
  search(query: string, filter?: Options<'search', 'query'>): Promise<MessageMatch[]>;
  /**
   * Summarises what each session asked, decided, changed and left open, most recent first. It uses no model. `limit`
   * defaults to 10.
   *
   * @example
   * const { items } = await client.sessions.timeline({ project: '.', file: 'src/cookie.ts' });
   */
  timeline(filter?: Options<'timeline'>): Promise<Page<TimelineEntry>>;
  /**
   * Changes a session's title.
   *
   * @example
   * await client.sessions.rename('last', 'Moving to Lisbon');
   */
  rename(id: string, title: string): Promise<Session>;
  /**
   * Closes a session, so that it accepts no more messages.
   *
   * @example
   * await client.sessions.close('last');
   */
  close(id: string): Promise<Session>;
}

export const sessionsApi = (run: RunOperation<SessionServices>): SessionsApi => ({
  create: (options = {}) => run(operations.create, options),
  append: (id, messages, options) => run(operations.append, { ...options, id, messages: messages as MessageInput[] }),
  get: (id) => run(operations.get, { id }),
  list: (filter = {}) => run(operations.list, filter),
  messages: (id, page) => run(operations.messages, { ...page, id }),
  search: (query, filter) => run(operations.search, { ...filter, query }),
  timeline: (filter = {}) => run(operations.timeline, filter),
  rename: (id, title) => run(operations.rename, { id, title }),
  close: (id) => run(operations.close, { id }),
});
