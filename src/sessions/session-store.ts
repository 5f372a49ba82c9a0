import {
  type Caller,
  DocketError,
  isoTime,
  newId,
  openProjectIfLocal,
  type Page,
  shortId,
  toPage,
} from '../base/index.ts';
import { isLocalOnlyProject } from '../context/index.ts';
import type { Journal, View } from '../ledger/index.ts';
import { newestFirst, resolveId, type Tables } from '../store/index.ts';
import type { Session } from './model.ts';

export type SessionRow = Tables['sessions'];

export const sessionsOf = ({ db, profile }: View) =>
  db.selectFrom('sessions').selectAll().where('profile', '=', profile);

export const sessionWithId = async (view: View, id: string): Promise<SessionRow | undefined> =>
  (await view.rows.find('sessions', { id }))[0];

/** Finds the session that a client of the gateway or the middleware has given this name. */
async function sessionNamed(view: View, name: string): Promise<SessionRow | undefined> {
  const { db, profile, profileServices } = view;
  const named = db.selectFrom('conversations').select('session_id').where('profile', '=', profile);
  const row = await named.where('alias', '=', profileServices.hashTerm(`\0alias ${name}`)).executeTakeFirst();
  return row && sessionWithId(view, row.session_id);
}

/** Finds a session. `reference` is an id, the start of one, a client's name for the session, or "last". */
export async function findSession(view: View, reference: string): Promise<SessionRow> {
  const isWholeId = /^[0-9a-f]{24}$/.test(reference);
  const named = reference === 'last' ? undefined : await (isWholeId ? sessionWithId : sessionNamed)(view, reference);
  if (named) return named;
  const row = await (reference === 'last'
    ? sessionsOf(view).where('erased_seq', 'is', null).orderBy('seq', 'desc').limit(1)
    : sessionsOf(view).where('id', '=', await resolveId(view, 'sessions', reference, 'session'))
  ).executeTakeFirst();
  if (!row) throw new DocketError('not_found', `The profile "${view.profile}" has no sessions yet`);
  return row;
}

export async function sessionRow(view: View, reference: string): Promise<SessionRow> {
  const row = await findSession(view, reference);
  if (row.erased_seq !== null) throw new DocketError('erased', `Session ${shortId(row.id)} was erased`);
  return row;
}

export async function describeSession(view: View, row: SessionRow): Promise<Session> {
  const { id, project, messages, title_id: titleId, closed_at: closedAt } = row;
  return {
    id,
    title: titleId === null ? null : (await view.payloads.get([titleId]))(titleId),
    project,
    messages,
    createdAt: isoTime(row.created_at),
    updatedAt: isoTime(row.updated_at),
    closedAt: closedAt === null ? null : isoTime(closedAt),
  };
}

export interface NewSession {
  title?: string | undefined;
  project?: string | undefined;
}

export async function createSession(
  journal: Journal,
  { title, project }: NewSession,
  id = newId(),
): Promise<SessionRow> {
  const { profile, now, nextSeq: seq } = journal;
  const row = {
    profile,
    id,
    seq,
    ...(await recordTitle(journal, 'session.created', id, title)),
    messages: 0,
    learned: 0,
    learn_failures: null,
    learn_after: null,
    project: project === undefined ? null : journal.projects.identityOf(project),
    created_at: now,
    updated_at: now,
    closed_at: null,
    erased_seq: null,
  };
  await journal.rows.insert('sessions', [row]);
  return row;
}

export const renameSession = async (journal: Journal, row: SessionRow, title: string): Promise<SessionRow> =>
  updateSession(journal, row, await recordTitle(journal, 'session.renamed', row.id, title));

export async function closeSession(journal: Journal, row: SessionRow): Promise<SessionRow> {
  if (row.closed_at !== null) return row;
  journal.append({ type: 'session.closed', subject: row.id });
  return updateSession(journal, row, { closed_at: journal.now });
}

export async function updateSession(
  { rows, now }: Journal,
  row: SessionRow,
  fields: Partial<SessionRow>,
): Promise<SessionRow> {
  const change = { ...fields, updated_at: now };
  await rows.update('sessions', { id: row.id }, change);
  return { ...row, ...change };
}

export interface SessionFilter {
  project?: string | undefined;
  limit: number;
  cursor?: number | null | undefined;
}

export async function listSessions(view: View, { project, limit, cursor }: SessionFilter): Promise<Page<Session>> {
  let query = sessionsOf(view).where('erased_seq', 'is', null);
  if (project) query = query.where('project', 'in', view.projects.identitiesOf(project));
  const { items, nextCursor } = toPage(await newestFirst(query, { limit, cursor }).execute(), limit);
  return { items: await Promise.all(items.map((row) => describeSession(view, row))), nextCursor };
}

/** Counts the sessions of each project, by its identity. */
export async function sessionsByProject({ db, profile }: View): Promise<Map<string, number>> {
  const rows = await db
    .selectFrom('sessions')
    .select(({ fn }) => ['project', fn.countAll<number>().as('count')])
    .where('profile', '=', profile)
    .where('project', 'is not', null)
    .groupBy('project')
    .execute();
  return new Map(rows.map(({ project, count }) => [project ?? '', Number(count)]));
}

/** Returns the rules of a session's project. They apply when its text is read, since they may be newer than the text. */
export async function policyOfSession({ profileServices, projects }: View, session: SessionRow) {
  const project = await openProjectIfLocal(session.project && projects.folderOf(session.project));
  const rules = project?.configs.map(({ config }) => config.redaction) ?? [];
  return { localOnly: isLocalOnlyProject(project), redact: await profileServices.redactorWith(rules) };
}

/**
 * Checks whether a caller may read a session. One that may pass text to a remote model gets nothing from a project that
 * is local only.
 */
export const mayRead = async (view: View, { remote }: Caller, session: SessionRow): Promise<boolean> =>
  !remote || !(await policyOfSession(view, session)).localOnly;

async function recordTitle(journal: Journal, type: string, subject: string, title: string | undefined) {
  const payload = title
    ? await journal.payloads.putOne(journal.profileServices.redact(title).text, journal.nextSeq)
    : undefined;
  return { title_id: payload?.id ?? null, title_seq: journal.append({ type, subject, ...(payload && { payload }) }) };
}

export const projectOfSession = async (view: View, id: string): Promise<string | undefined> =>
  (await sessionWithId(view, id))?.project ?? undefined;
