import * as z from 'zod';
import {
  type Caller,
  type Config,
  DocketError,
  isoTime,
  type Level,
  MINUTE,
  newId,
  SECOND,
  shortId,
} from '../base/index.ts';
import { attach, ERASED, type Journal, type Ledger, readAttached, type View, verifiedRows } from '../ledger/index.ts';
import { resolveId, selectIn, type Tables } from '../store/index.ts';
import { rankOf } from './assess.ts';
import { type Assessment, assessmentSchema } from './assessment-schema.ts';
import { isPassphrase } from './passphrase.ts';
import { LOW_CONFIDENCE, recordPattern } from './patterns.ts';

export type ApprovalRow = Tables['approvals'];

export const approvalSchema = assessmentSchema.extend({
  id: z.string(),
  status: z.enum(['pending', 'approved', 'denied', 'used', 'expired']),
  action: z.string().describe('A short form of the action'),
  description: z.string().describe('Exactly what will happen, redacted'),
  actor: z.string(),
  runId: z.string().nullable(),
  pauseSeconds: z
    .int()
    .describe(
      'The wait before it can be approved, counted from when an owner first opens it, or else from its creation',
    ),
  needsPassphrase: z.boolean(),
  createdAt: z.string(),
  expiresAt: z.string(),
});
export type Approval = z.infer<typeof approvalSchema>;

/** A rated and redacted action, in the form that an approval is requested for. */
export interface RatedAction extends Assessment, Pick<Approval, 'action' | 'description' | 'runId'> {
  hash: string;
  confidence: number | undefined;
}

const PAUSES: Partial<Record<Level, number>> = { confirm_sensitive: 3, verify: 10 };
const VERY_LOW_CONFIDENCE = 0.3;
const MAX_PASSPHRASE_FAILURES = 3;

const pauseFor = (level: Level, confidence = 1): number =>
  (PAUSES[level] ?? 0) + (confidence < VERY_LOW_CONFIDENCE ? 5 : confidence < LOW_CONFIDENCE ? 2 : 0);

export const approvalsOf = ({ db, profile }: View) =>
  db.selectFrom('approvals').selectAll().where('profile', '=', profile);

async function updateApproval(journal: Journal, row: ApprovalRow, fields: Partial<ApprovalRow>): Promise<ApprovalRow> {
  if (fields.status)
    journal.append({
      type: `approval.${fields.status}`,
      subject: row.id,
      details: { hash: row.hash, level: row.level },
    });
  await journal.rows.update('approvals', { id: row.id }, fields);
  return { ...row, ...fields };
}

export async function expireApprovals(journal: Journal): Promise<void> {
  if (journal.caller.role === 'auditor') return;
  const overdue = approvalsOf(journal)
    .where('status', 'in', ['pending', 'approved'])
    .where('expires_at', '<=', journal.now);
  for (const row of await overdue.orderBy('seq').execute()) await updateApproval(journal, row, { status: 'expired' });
}

/**
 * Finds an unexpired approval for an action. An approval does not count if the action now has a higher level than the
 * one it was requested at.
 */
async function findUnexpired(
  journal: Journal,
  { hash, level }: RatedAction,
  status: ApprovalRow['status'],
): Promise<ApprovalRow | undefined> {
  const rows = await approvalsOf(journal)
    .where('hash', '=', hash)
    .where('status', '=', status)
    .where('expires_at', '>', journal.now)
    .orderBy('seq')
    .execute();
  return rows.find((row) => rankOf(row.level) >= rankOf(level));
}

export async function useApproval(journal: Journal, rated: RatedAction): Promise<string | undefined> {
  const row = await findUnexpired(journal, rated, 'approved');
  if (!row) return undefined;
  await verifiedRows(journal, 'approvals');
  return (await updateApproval(journal, row, { status: 'used' })).id;
}

/** Finds a denied approval for exactly this action among the approvals with these ids. */
export async function findDenial(
  view: View,
  { hash }: RatedAction,
  ids: readonly string[],
): Promise<string | undefined> {
  if (ids.length === 0) return undefined;
  const denied = await approvalsOf(view).where('hash', '=', hash).where('status', '=', 'denied').execute();
  return denied.find(({ id }) => ids.includes(id))?.id;
}

/** Returns the ids of the approvals in this list that were denied. */
export async function deniedAmong(view: View, ids: readonly string[]): Promise<Set<string>> {
  const rows = await selectIn(ids, (batch) => approvalsOf(view).where('id', 'in', batch).execute());
  return new Set(rows.filter(({ status }) => status === 'denied').map(({ id }) => id));
}

/** Creates a pending approval. If one is already pending for the same action, it is reused. */
export async function requestApproval(journal: Journal, config: Config, rated: RatedAction): Promise<ApprovalRow> {
  const { profile, caller, now } = journal;
  const { hash, confidence, ...document } = rated;
  const pauseSeconds = pauseFor(rated.level, confidence);
  const pending = await findUnexpired(journal, rated, 'pending');
  if (pending)
    return updateApproval(journal, pending, {
      run_id: rated.runId,
      pause_seconds: Math.max(pauseSeconds, pending.pause_seconds),
    });
  const id = newId();
  const payload = await attach(journal, rated.runId ?? id, document);
  const row: ApprovalRow = {
    profile,
    id,
    seq: journal.append({ type: 'approval.requested', subject: id, details: { hash, level: rated.level }, payload }),
    hash,
    level: rated.level,
    status: 'pending',
    payload_id: payload.id,
    actor: caller.actor,
    session_id: caller.sessionId,
    run_id: rated.runId,
    pause_seconds: pauseSeconds,
    failures: 0,
    created_at: now,
    shown_at: null,
    expires_at: now + Math.ceil(config.guard.approvalMinutes * MINUTE),
  };
  await journal.rows.insert('approvals', [row]);
  return row;
}

export async function describeApproval(view: View, row: ApprovalRow): Promise<Approval> {
  const documentOf = await readAttached<RatedAction>(view, [row.payload_id]);
  const [document, missing] = [documentOf(row.payload_id), documentOf.placeholderOf(row.payload_id)];
  const { score = 0, tags = [], reasons = [], action = missing, description = missing } = document ?? {};
  return {
    id: row.id,
    status: ['pending', 'approved'].includes(row.status) && row.expires_at <= view.now ? 'expired' : row.status,
    level: row.level,
    score,
    tags,
    reasons,
    action,
    description,
    actor: row.actor,
    runId: row.run_id,
    pauseSeconds: row.pause_seconds,
    needsPassphrase: row.level === 'verify',
    createdAt: isoTime(row.created_at),
    expiresAt: isoTime(row.expires_at),
  };
}

/**
 * Looks up an approval, and starts its pause if the caller is an owner. Only this function accepts "last", because a
 * decision must name the approval that was actually read.
 */
export async function openApproval(journal: Journal, reference: string): Promise<ApprovalRow> {
  await expireApprovals(journal);
  const row = await (reference === 'last'
    ? approvalsOf(journal).orderBy('seq', 'desc').limit(1)
    : approvalsOf(journal).where('id', '=', await resolveId(journal, 'approvals', reference, 'approval'))
  ).executeTakeFirst();
  if (!row) throw new DocketError('not_found', `The profile "${journal.profile}" has no approvals yet`);
  return journal.caller.role === 'owner' && row.shown_at === null
    ? updateApproval(journal, row, { shown_at: journal.now })
    : row;
}

async function requireStatus(view: View, prefix: string, statuses: readonly string[]): Promise<ApprovalRow> {
  const row = await approvalsOf(view)
    .where('id', '=', await resolveId(view, 'approvals', prefix, 'approval'))
    .executeTakeFirstOrThrow();
  const status = statuses.includes(row.status) && row.expires_at <= view.now ? 'expired' : row.status;
  if (statuses.includes(status)) return row;
  throw new DocketError('conflict', `Approval ${shortId(row.id)} is ${status}`, {
    hint: 'Running the action again asks for a new one.',
  });
}

export async function approve(
  ledger: Ledger,
  owner: Caller,
  prefix: string,
  passphrase: string | undefined,
): Promise<Approval> {
  const answeredAt = ledger.clock();
  const row = await ledger.read(owner.profile, (view) => requireStatus(view, prefix, ['pending']));
  const sincePause = answeredAt - (row.shown_at ?? row.created_at) - row.pause_seconds * SECOND;
  if (sincePause < 0) {
    const secondsLeft = Math.ceil(-sincePause / SECOND);
    throw new DocketError('conflict', `The pause before a confirmation has ${secondsLeft} s to go`, {
      hint: 'Read what the action would do, then approve it.',
      details: { secondsLeft },
    });
  }
  if ((await ledger.read(owner.profile, (view) => describeApproval(view, row))).description === ERASED) {
    throw new DocketError('erased', `What approval ${shortId(row.id)} asked for was erased, so it cannot be approved`);
  }
  const isVerified = row.level !== 'verify' || (await isPassphrase(ledger, owner.profile, passphrase));
  const approval = await ledger.write({ ...owner, sessionId: row.session_id }, async (journal) => {
    const current = await requireStatus(journal, row.id, ['pending']);
    const failures = current.failures + 1;
    const fields: Partial<ApprovalRow> = isVerified
      ? { status: 'approved' }
      : { failures, ...(failures >= MAX_PASSPHRASE_FAILURES && { status: 'denied' }) };
    const described = await describeApproval(journal, await updateApproval(journal, current, fields));
    if (described.status === 'denied')
      await recordPattern(journal, 'refusal', described, {
        approvalId: row.id,
        code: 'forbidden',
        why: 'wrong_passphrase',
      });
    else if (!isVerified) await recordPattern(journal, 'wrong_passphrase', described, { approvalId: row.id, failures });
    else if (sincePause < SECOND)
      await recordPattern(journal, 'hasty_confirmation', described, {
        approvalId: row.id,
        milliseconds: Math.round(sincePause),
      });
    return described;
  });
  if (!isVerified)
    throw new DocketError('forbidden', 'That is not the passphrase', { details: { approvalId: row.id } });
  return approval;
}

/** Denies a pending approval, or withdraws one that was approved but not used yet. */
export async function deny(ledger: Ledger, owner: Caller, prefix: string): Promise<Approval> {
  const open = ['pending', 'approved'];
  const { id, session_id: sessionId } = await ledger.read(owner.profile, (view) => requireStatus(view, prefix, open));
  return ledger.write({ ...owner, sessionId }, async (journal) => {
    const approval = await describeApproval(
      journal,
      await updateApproval(journal, await requireStatus(journal, id, open), { status: 'denied' }),
    );
    await recordPattern(journal, 'refusal', approval, { approvalId: id, code: 'forbidden', why: 'denied' });
    return approval;
  });
}
