import { sql } from 'kysely';
import * as z from 'zod';
import { DocketError, diffLines, formatHunks, isoTime, roleSchema, trustSchema } from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import { resolveId, runCached, type Tables } from '../../store/index.ts';
import { flagSchema } from '../gates/review.ts';
import { blockNameOf, type MemoryChange, type Revision, snapshotOf, snapshotSchema } from '../model.ts';
import { revisionsById, revisionsOfCommit } from '../revisions.ts';
import { tokensOf } from '../settings.ts';

export type CommitRow = Tables['memory_commits'];

const skipSchema = z.object({
  edit: z.int().describe('The index of the skipped edit'),
  reason: z.enum(['repeat', 'from_packet']),
  item: z.string().optional().describe('The existing item that says the same'),
});
export type Skip = z.infer<typeof skipSchema>;

export const commitSummarySchema = z.object({
  id: z.string(),
  status: z.enum(['committed', 'quarantined', 'rejected', 'unchanged']),
  kind: z.string().describe('edit, init, rollback, restore, import, job, revoke, forget or erase'),
  message: z.string(),
  parentId: z.string().nullable().describe('The commit that was applied before this one'),
  revertsId: z.string().nullable(),
  rolledBackBy: z
    .string()
    .optional()
    .describe('The rollback that has undone this commit, unless that was undone in turn'),
  actor: z.string(),
  role: roleSchema,
  trust: trustSchema,
  sessionId: z.string().nullable(),
  packetId: z.string().nullable().describe('The last packet that the author was served'),
  createdAt: z.string(),
  decidedAt: z.string().nullable(),
  decidedBy: z.string().nullable().describe('The owner who promoted or rejected the commit'),
  flags: z.array(flagSchema),
  changes: z.int(),
});
export type CommitSummary = z.infer<typeof commitSummarySchema>;

const changeSchema = z.object({
  op: z.enum(['insert', 'replace', 'delete', 'supersede']),
  block: z.string().optional(),
  item: z.string().optional(),
  version: z.int(),
  before: snapshotSchema.nullable(),
  after: snapshotSchema.nullable(),
  diff: z.string().describe('A unified diff of the content'),
  tokens: z.int().describe('The change in the number of tokens'),
});
export type CommitChange = z.infer<typeof changeSchema>;

export const commitSchema = commitSummarySchema.extend({
  receipt: z.object({
    changes: z.array(changeSchema),
    tokens: z.int(),
    skipped: z.array(skipSchema),
    redactions: z.int(),
  }),
});
export type Commit = z.infer<typeof commitSchema>;

/** The gates' findings about a commit, as `memory_commits.findings` stores them. */
export type GateFindings = Pick<Commit, 'flags'> & Pick<Commit['receipt'], 'skipped' | 'redactions'>;

export const commitsOf = ({ db, profile }: View) =>
  db.selectFrom('memory_commits').selectAll().where('profile', '=', profile);

/** Reads a commit's row. `reference` is an id, the start of one, or "last" for the commit that was applied last. */
export async function commitRow(view: View, reference: string): Promise<CommitRow> {
  if (reference === 'last') {
    const row = await latestCommit(view);
    if (row) return row;
    throw new DocketError('not_found', `The profile "${view.profile}" has no commits yet`);
  }
  const id = await resolveCommit(view, reference);
  return commitsOf(view).where('id', '=', id).executeTakeFirstOrThrow();
}

export const resolveCommit = (view: View, prefix: string): Promise<string> =>
  resolveId(view, 'memory_commits', prefix, 'commit');

/** Reads the commits that an actor made in the role of an agent after a ledger entry. */
export const agentCommitsAfter = (view: View, actor: string, seq: number): Promise<CommitRow[]> =>
  commitsOf(view).where('actor', '=', actor).where('role', '=', 'agent').where('seq', '>', seq).execute();

export async function latestCommit(view: View): Promise<CommitRow | undefined> {
  const latest = () =>
    commitsOf(view).where('status', '=', sql.lit('committed')).orderBy('decided_seq', 'desc').limit(sql.lit(1));
  return (await runCached(view.db, 'latest commit', [view.profile], latest))[0];
}

function summaryOf(row: CommitRow, message: string): CommitSummary {
  const { id, status, kind, actor, role, trust, changes } = row;
  const { flags }: GateFindings = JSON.parse(row.findings);
  return {
    id,
    status,
    kind,
    message,
    parentId: row.parent_id,
    revertsId: row.reverts_id,
    actor,
    role,
    trust,
    sessionId: row.session_id,
    packetId: row.packet_id,
    createdAt: isoTime(row.created_at),
    decidedAt: row.decided_at === null ? null : isoTime(row.decided_at),
    decidedBy: row.decided_by,
    flags,
    changes,
  };
}

export async function commitSummaries(view: View, rows: readonly CommitRow[]): Promise<CommitSummary[]> {
  const textOf = await view.payloads.get(rows.map(({ message_id }) => message_id));
  const rollbackOf = await rollbacksIn(view);
  return rows.map((row) => ({ ...summaryOf(row, textOf(row.message_id)), ...rollbackOf(row.id) }));
}

/** Returns a function that looks up the rollback, if any, that has undone a commit. */
async function rollbacksIn(view: View): Promise<(id: string) => { rolledBackBy?: string }> {
  // Rollbacks are filtered and sorted in JavaScript, because doing so in SQL could make SQLite choose the index of all
  // applied commits.
  const rollbacks = (await commitsOf(view).where('reverts_id', '>', '').execute())
    .filter(({ status }) => status === 'committed')
    .sort((a, b) => (b.decided_seq ?? 0) - (a.decided_seq ?? 0));
  const undoneBy = new Map<string | null, string>();
  // Rollbacks are visited newest first, so a rollback that was itself undone is already known and can be skipped.
  for (const { id, reverts_id } of rollbacks) if (!undoneBy.has(id)) undoneBy.set(reverts_id, id);
  return (id) => (undoneBy.has(id) ? { rolledBackBy: undoneBy.get(id) } : {});
}

export async function commitOf(row: CommitRow, message: string, changes: readonly MemoryChange[]): Promise<Commit> {
  const { skipped, redactions }: GateFindings = JSON.parse(row.findings);
  const described = await Promise.all(changes.map(describeChange));
  return { ...summaryOf(row, message), receipt: { changes: described, tokens: row.tokens, skipped, redactions } };
}

/** Reads a stored commit's revisions, each with the revision that it replaces. */
export async function changesOf(view: View, commitId: string): Promise<(MemoryChange & { revision: Revision })[]> {
  const revisions = await revisionsOfCommit(view, commitId);
  const bases = await revisionsById(
    view,
    revisions.map(({ base }) => base),
  );
  return revisions.map((revision) => {
    const { target, value: after, supersededBy, version } = revision;
    return { revision, target, before: bases.get(revision.base), after, supersededBy, version };
  });
}

export async function readCommit(view: View, row: CommitRow): Promise<Commit> {
  const textOf = await view.payloads.get([row.message_id]);
  const commit = await commitOf(row, textOf(row.message_id), await changesOf(view, row.id));
  return { ...commit, ...(await rollbacksIn(view))(row.id) };
}

export const versionAfter = ({ version, before }: MemoryChange): number => version ?? (before?.version ?? 0) + 1;

async function describeChange(change: MemoryChange): Promise<CommitChange> {
  const { target, after, supersededBy } = change;
  const before = change.before?.value;
  const block = blockNameOf(target);
  return {
    op: after ? (before ? 'replace' : 'insert') : supersededBy ? 'supersede' : 'delete',
    ...(block === undefined ? { item: target } : { block }),
    version: versionAfter(change),
    before: before ? snapshotOf(before) : null,
    after: after && snapshotOf(after),
    diff: formatHunks(await diffLines(before?.content ?? '', after?.content ?? '')),
    tokens: tokensOf(after) - tokensOf(before),
  };
}
