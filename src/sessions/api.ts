import type * as z from 'zod';
import type { Page, Run } from '../base/index.ts';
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

/** Wherever a session's id is asked for, a unique prefix of it or `last` does as well. */
export interface SessionsApi {
  create(options?: Options<'create'>): Promise<Session>;
  /** With an `idempotencyKey`, a retry gives the messages of the first call and adds nothing. */
  append(id: string, messages: readonly MessageInput[], options?: { idempotencyKey?: string }): Promise<Message[]>;
  get(id: string): Promise<Session>;
  list(filter?: Options<'list'>): Promise<Page<Session>>;
  /** Oldest first. */
  messages(id: string, page?: Options<'messages', 'id'>): Promise<Page<Message>>;
  search(query: string, filter?: Options<'search', 'query'>): Promise<MessageMatch[]>;
  /**
   * Summarises sessions with no model, the latest first.
   *
   * @example
   * const { items } = await sessions.timeline({ project: '.', file: 'src/retry.ts' });
   */
  timeline(filter?: Options<'timeline'>): Promise<Page<TimelineEntry>>;
  rename(id: string, title: string): Promise<Session>;
  close(id: string): Promise<Session>;
}

export const sessionsApi = (run: Run<SessionServices>): SessionsApi => ({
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
