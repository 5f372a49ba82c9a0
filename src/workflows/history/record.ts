import * as z from 'zod';
import { DocketError, firstLine, isoTime, type Page, roleSchema, shortId, toPage } from '../../base/index.ts';
import { assessmentSchema, decisionSchema } from '../../guard/index.ts';
import { attach, type Journal, readAttached, type View } from '../../ledger/index.ts';
import { namedByStart, newestFirst, resolveId, type Tables } from '../../store/index.ts';
import { presentStatus, type RunProcess, STORED_AS, thisProcess } from './present-status.ts';

export const verdictSchema = z.object({
  confidence: z.number().min(1).max(10),
  conflict: z.number().min(1).max(10),
  reason: z.string().default(''),
});

export const runStatusSchema = z.enum([
  'running',
  'done',
  'planned',
  'waiting',
  'resumed',
  'refused',
  'failed',
  'cancelled',
  'interrupted',
]);
export type RunStatus = z.infer<typeof runStatusSchema>;

export const runSummarySchema = z.object({
  id: z.string(),
  kind: z.string(),
  mode: z.string().nullable(),
  status: runStatusSchema.describe(
    'It is "interrupted" if its process has gone, and "refused" once all that it waits for is denied',
  ),
  prompt: z.string().describe('In Unicode NFC, trimmed, with its spacing collapsed'),
  escalated: z.boolean(),
  sessionId: z.string().nullable(),
  startedAt: z.string(),
});
export type RunSummary = z.infer<typeof runSummarySchema>;

export const runRecordSchema = runSummarySchema.extend({
  originalPrompt: z.string(),
  outputs: z.object({ coder: z.string().optional(), reviewer: z.string().optional(), final: z.string().optional() }),
  escalationReason: z.string().nullable(),
  verdict: verdictSchema.nullable(),
  models: z.record(z.string(), z.string()).describe('By role'),
  packets: z.array(z.string()),
  risk: assessmentSchema.nullable().describe('The highest of what it did or wrote'),
  decisions: z.array(decisionSchema),
  error: z.object({ code: z.string(), message: z.string() }).nullable(),
  resumes: z.string().nullable().describe('The run that it goes on from'),
  caller: z.object({
    actor: z.string(),
    role: roleSchema,
    surface: z.string(),
    requestId: z.string(),
    metadata: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
  }),
  finishedAt: z.string().nullable(),
  milliseconds: z.int().nullable(),
});
export type RunRecord = z.infer<typeof runRecordSchema>;

/** What a run needs to go on where it stopped. */
export interface Resumption {
  input: object;
  /** The results of the steps that it has done, by name. */
  done: Record<string, unknown>;
}

export interface StoredRun {
  record: RunRecord;
  resumption?: Resumption | undefined;
  /** Set while it is running. */
  process?: RunProcess | undefined;
}

const SUMMARY_PROMPT = 200;

export const normalisePrompt = (prompt: string): string => prompt.normalize('NFC').trim().replace(/\s+/g, ' ');

const runsOf = ({ db, profile }: View) => db.selectFrom('runs').selectAll().where('profile', '=', profile);

/** At its start, and again at its end. It must be redacted already. */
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

/** `reference` is an id, the start of one, or "last". */
export async function readRun(view: View, reference: string): Promise<StoredRun> {
  const row = await (reference === 'last'
    ? runsOf(view).orderBy('seq', 'desc').limit(1)
    : runsOf(view).where('id', '=', await resolveId(view, 'runs', reference, 'run'))
  ).executeTakeFirst();
  if (!row) throw new DocketError('not_found', `The profile "${view.profile}" has no runs yet`);
  const stored = (await readAttached<StoredRun>(view, [row.payload_id]))(row.payload_id);
  if (!stored) throw new DocketError('erased', `Run ${shortId(row.id)} was erased`);
  return { ...stored, record: { ...stored.record, status: row.status } };
}

/** Gives a run's record as it stands now. A denied run says so, and no longer why it waited. */
export async function describeRun(view: View, reference: string): Promise<RunRecord> {
  const stored = await readRun(view, reference);
  const status = await presentStatus(view, stored);
  const isDenied = status === 'refused' && stored.record.status === 'waiting';
  return {
    ...stored.record,
    status,
    ...(isDenied && { error: { code: 'forbidden', message: 'The owner denied what the run was waiting for' } }),
  };
}

/** Of two that resume one run at once, one fails here. */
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
  // A status is partly worked out from the record, so a filtered page may take several reads to fill.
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
  if (sessionId) query = query.where(namedByStart('session_id', sessionId));
  if (since !== undefined) query = query.where('created_at', '>=', since);
  if (until !== undefined) query = query.where('created_at', '<', until);
  const { items, nextCursor } = toPage(await query.execute(), page.limit);
  const storedOf = await readAttached<StoredRun>(
    view,
    items.map((row) => row.payload_id),
  );
  const summaryOf = async (row: Tables['runs']): Promise<RunSummary> => {
    const stored = storedOf(row.payload_id);
    const { mode = null, prompt = storedOf.standIn(row.payload_id) } = stored?.record ?? {};
    return {
      id: row.id,
      kind: row.kind,
      mode,
      status: stored?.record.status === row.status ? await presentStatus(view, stored) : row.status,
      prompt: firstLine(prompt, SUMMARY_PROMPT),
      escalated: row.escalated === 1,
      sessionId: row.session_id,
      startedAt: isoTime(row.created_at),
    };
  };
  return { items: await Promise.all(items.map(summaryOf)), nextCursor };
}
