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
  /** Starts a session. */
  create(options?: Options<'create'>): Promise<Session>;
  /**
   * Adds messages to a session, after redacting them. A retry with the same `idempotencyKey` adds nothing, and returns
   * the messages of the first call.
   */
  append(id: string, messages: readonly MessageInput[], options?: { idempotencyKey?: string }): Promise<Message[]>;
  /** Returns a session, without its messages. */
  get(id: string): Promise<Session>;
  /** Lists sessions, newest first. */
  list(filter?: Options<'list'>): Promise<Page<Session>>;
  /** Lists a session's messages, oldest first. */
  messages(id: string, page?: Options<'messages', 'id'>): Promise<Page<Message>>;
  /** Finds the messages that best match a query. By default it returns 10, and does not search tool results. */
  search(query: string, filter?: Options<'search', 'query'>): Promise<MessageMatch[]>;
  /**
   * Summarises sessions without using a model, most recent first. The default limit is 10.
   *
   * @example
   * const { items } = await sessions.timeline({ project: '.', file: 'src/retry.ts' });
   */
  timeline(filter?: Options<'timeline'>): Promise<Page<TimelineEntry>>;
  /** Changes a session's title. */
  rename(id: string, title: string): Promise<Session>;
  /** Closes a session, so that it accepts no more messages. */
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
