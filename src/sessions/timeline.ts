import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, posix, relative, resolve } from 'node:path';
import * as z from 'zod';
import { type Caller, normalisePath, type Page, repositoryOf } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import { selectIn } from '../store/index.ts';
import { MARKS, markedMessages } from './marks.ts';
import { messagesOf } from './message-store.ts';
import { mayRead, type SessionRow } from './session-store.ts';
import { sessionSummarySchema, summariseSession } from './summary.ts';

export const timelineEntrySchema = sessionSummarySchema.extend({
  touched: z.enum(['read', 'changed']).optional().describe('What the session did with the file that was asked about'),
});
export type TimelineEntry = z.infer<typeof timelineEntrySchema>;

export interface TimelineFilter {
  /** Null selects the sessions without a project. Undefined selects all sessions. */
  project?: string | null | undefined;
  file?: string | undefined;
  /** The id of a session to leave out, such as the one that is starting. */
  except?: string | null | undefined;
  limit: number;
  cursor?: number | null | undefined;
}

const MAX_TOUCHES = 20_000;
const SESSIONS_PER_QUERY = 50;

/**
 * Summarises sessions, ordered by the time of their last message, latest first. Sessions in which nobody said anything
 * are skipped.
 */
export async function timelineOf(view: View, caller: Caller, filter: TimelineFilter): Promise<Page<TimelineEntry>> {
  const { project, file, except, limit, cursor } = filter;
  const touches = file === undefined ? undefined : await touchesOf(view, namesOf(file, project ?? undefined));
  const items: TimelineEntry[] = [];
  if (touches?.size === 0) return { items, nextCursor: null };
  for (let place = cursor ?? 0; ; ) {
    const sessions = await byLastMessage(view, project, place);
    for (const session of sessions) {
      const touched = touches?.get(session.id);
      const isWanted = session.id !== except && (!touches || touched) && (await mayRead(view, caller, session));
      const summary = isWanted ? await summariseSession(view, session) : undefined;
      if (summary && items.length === limit) return { items, nextCursor: String(place) };
      if (summary) items.push({ ...summary, ...(touched && { touched }) });
      place++;
    }
    if (sessions.length < SESSIONS_PER_QUERY) return { items, nextCursor: null };
  }
}

/**
 * Reads a page of sessions, ordered by the time of their last message. The order of storage would mislead, because an
 * import stores old conversations late.
 */
function byLastMessage(view: View, project: string | null | undefined, offset: number): Promise<SessionRow[]> {
  let query = view.db
    .selectFrom('sessions')
    .innerJoin('messages', (join) =>
      join
        .onRef('messages.profile', '=', 'sessions.profile')
        .onRef('messages.session_id', '=', 'sessions.id')
        .onRef('messages.number', '=', 'sessions.messages'),
    )
    .selectAll('sessions')
    .where('sessions.profile', '=', view.profile)
    .where('sessions.erased_seq', 'is', null);
  if (project === null) query = query.where('project', 'is', null);
  else if (project) query = query.where('project', 'in', view.projects.identitiesOf(project));
  return query
    .orderBy('messages.created_at', 'desc')
    .orderBy('messages.id', 'desc')
    .limit(SESSIONS_PER_QUERY)
    .offset(offset)
    .execute();
}

/**
 * Returns the paths under which a file may be recorded. Tool calls use paths relative to the repository's root, and
 * packets use paths relative to their project's folder.
 */
function namesOf(file: string, project: string | undefined): string[] {
  const given = posix.normalize(normalisePath(file));
  const folder = project !== undefined && existsSync(project) ? realpathSync.native(project) : project;
  if (folder === undefined && !isAbsolute(file)) return [given];
  const absolute = resolve(folder ?? '/', given);
  const top = repositoryOf(absolute) ?? folder ?? '/';
  return [...new Set([given, normalisePath(relative(top, absolute)), normalisePath(absolute)])];
}

async function touchesOf(view: View, names: readonly string[]): Promise<Map<string, 'read' | 'changed'>> {
  const touches = new Map<string, 'read' | 'changed'>();
  for (const kind of ['read', 'changed'] as const) {
    const marked = await markedMessages(view).latestIn(
      names.map((name) => MARKS[kind](view.profileServices.redact(name).text)),
      MAX_TOUCHES,
    );
    const rows = await selectIn(marked.keys(), (ids) =>
      messagesOf(view).where('id', 'in', ids).where('stays', '=', 0).execute(),
    );
    for (const row of rows) touches.set(row.session_id, kind);
  }
  return touches;
}
