import { DocketError, firstLine, isoTime, type Page, shortId, toPage } from '../../base/index.ts';
import { attach, type Journal, readAttached, type View } from '../../ledger/index.ts';
import { matchesIdPrefix, newestFirst, resolveId, type Tables } from '../../store/index.ts';
import { currentStatus, STORED_AS, thisProcess } from './current-status.ts';
import type { RunRecord, RunStatus, RunSummary, StoredRun } from './record.ts';

const MAX_SUMMARY_PROMPT_LENGTH = 200;

export const normalisePrompt = (prompt: string): string => prompt.normalize('NFC').trim().replace(/\s+/g, ' ');

const runsOf = ({ db, profile }: View) => db.selectFrom('runs').selectAll().where('profile', '=', profile);

export const resolveRunId = (view: View, prefix: string): Promise<string> => resolveId(view, 'runs', prefix, 'run');

/** Stores a run, which must already be redacted. This is called when the run starts, and again when it ends. */
export async function storeRun(journal: Journal, stored: StoredRun): Promise<void> {
  const { id, kind, mode, status, escalated, sessionId, milliseconds, packets, risk, resumes } = stored.record;
  const payload = await attach(
    journal,
    id,
    { ...stored, ...(status === 'running' && { process: thisProcess() }) },
    packets,
  );
  const details = { kind, mode, status, escalated, milliseconds, risk: risk?.score ?? null, resumes };
  const seq = journal.append({
    type: status === 'running' ? 'run.started' : 'run.finished',
    subject: id,
    details,
    payload,
  });
  const state = {
    status: status as Tables['runs']['status'],
    escalated: Number(escalated),
    session_id: sessionId,
    payload_id: payload.id,
  };
  await journal.rows.upsert('runs', { id }, state, { seq, kind, created_at: journal.now });
}

/** Reads a stored run. `reference` is an id, the start of an id, or "last". */
export async function readRun(view: View, reference: string): Promise<StoredRun> {
  const row = await (reference === 'last'
    ? runsOf(view).orderBy('seq', 'desc').limit(1)
    : runsOf(view).where('id', '=', await resolveRunId(view, reference))
  ).executeTakeFirst();
  if (!row) throw new DocketError('not_found', `The profile "${view.profile}" has no runs yet`);
  const stored = (await readAttached<StoredRun>(view, [row.payload_id]))(row.payload_id);
  if (!stored) throw new DocketError('erased', `Run ${shortId(row.id)} was erased`);
  return { ...stored, record: { ...stored.record, status: row.status } };
}

/**
 * Returns a run's record with its current status. For a denied run, the error reports the denial instead of the wait.
 */
export async function describeRun(view: View, reference: string): Promise<RunRecord> {
  const stored = await readRun(view, reference);
  const status = await currentStatus(view, stored);
  const isDenied = status === 'refused' && stored.record.status === 'waiting';
  return {
    ...stored.record,
    status,
    ...(isDenied && { error: { code: 'forbidden', message: 'The owner denied what the run was waiting for' } }),
  };
}

/** Marks a run as resumed. If two callers resume the same run at once, one of them fails here. */
export async function claimRun({ rows }: Journal, id: string): Promise<void> {
  if ((await rows.update('runs', { id, status: ['waiting', 'planned'] }, { status: 'resumed' })) === 0)
    throw new DocketError('conflict', `Run ${shortId(id)} has been resumed already`);
}

export interface RunFilter {
  kind?: string | undefined;
  status?: RunStatus | undefined;
  escalated?: boolean | undefined;
  sessionId?: string | undefined;
  since?: number | undefined;
  until?: number | undefined;
  limit: number;
  cursor?: number | null | undefined;
}

export async function listRuns(view: View, filter: RunFilter): Promise<Page<RunSummary>> {
  const found: RunSummary[] = [];
  // Some statuses are computed after the query, so filling a filtered page may take several reads.
  for (let { cursor } = filter; ; ) {
    const { items, nextCursor } = await readPage(view, { ...filter, cursor, limit: filter.limit - found.length });
    found.push(...items.filter(({ status }) => status === (filter.status ?? status)));
    if (nextCursor === null || found.length === filter.limit) return { items: found, nextCursor };
    cursor = Number(nextCursor);
  }
}

async function readPage(
  view: View,
  { kind, status, escalated, sessionId, since, until, ...page }: RunFilter,
): Promise<Page<RunSummary>> {
  let query = newestFirst(runsOf(view), page);
  if (kind) query = query.where('kind', '=', kind);
  if (status) query = query.where('status', 'in', [status, STORED_AS[status] ?? status] as Tables['runs']['status'][]);
  if (escalated !== undefined) query = query.where('escalated', '=', Number(escalated));
  if (sessionId) query = query.where(matchesIdPrefix('session_id', sessionId));
  if (since !== undefined) query = query.where('created_at', '>=', since);
  if (until !== undefined) query = query.where('created_at', '<', until);
  const { items, nextCursor } = toPage(await query.execute(), page.limit);
  const storedOf = await readAttached<StoredRun>(
    view,
    items.map((row) => row.payload_id),
  );
  const summaryOf = async (row: Tables['runs']): Promise<RunSummary> => {
    const stored = storedOf(row.payload_id);
    const { mode = null, prompt = storedOf.placeholderOf(row.payload_id) } = stored?.record ?? {};
    return {
      id: row.id,
      kind: row.kind,
      mode,
      status: stored?.record.status === row.status ? await currentStatus(view, stored) : row.status,
      prompt: firstLine(prompt, MAX_SUMMARY_PROMPT_LENGTH),
      escalated: row.escalated === 1,
      sessionId: row.session_id,
      startedAt: isoTime(row.created_at),
    };
  };
  return { items: await Promise.all(items.map(summaryOf)), nextCursor };
}
