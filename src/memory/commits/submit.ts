import { type Config, DocketError, lowestTrust, newId, sum, type Trust } from '../../base/index.ts';
import { type Journal, rowPerEntry } from '../../ledger/index.ts';
import { Masker } from '../gates/masking.ts';
import {
  appliesAtOnce,
  assertAgentMay,
  assertWithinBudget,
  assertWithinRate,
  defaultConfidence,
  flagsOf,
} from '../gates/review.ts';
import { tracedToUser } from '../gates/tracing.ts';
import { describeTarget, type MemoryChange } from '../model.ts';
import { tokensOf } from '../settings.ts';
import { type CommitManifest, linkSources, writeRevisions } from './apply.ts';
import { type Commit, type CommitRow, commitOf, type GateFindings, latestCommit, type Skip } from './commit.ts';

export const COMMIT_ROWS = rowPerEntry('memory_commits', ['memory.committed', 'memory.quarantined']);

export interface CommitProposal {
  id: string;
  kind: 'edit' | 'init' | 'rollback' | 'restore' | 'import' | 'job' | 'revoke' | 'erase' | 'forget';
  message: string;
  changes: MemoryChange[];
  trust: Trust;
  /** For each block or item, the lowest confidence that any of its edits stated. */
  confidence?: ReadonlyMap<string, number>;
  skipped?: Skip[];
  /** The messages that repeated what an existing item already says. */
  repeats?: { source: string; target: string }[];
  /** The masker that has already processed the edits, so that the secrets it found are counted. */
  masker?: Masker;
  packetId?: string | undefined;
  revertsId?: string;
  /**
   * True if Docket's own learning workflow proposes the commit. Its model has seen only Docket's packets, so `trust`
   * covers everything that could have influenced it.
   */
  isLearned?: boolean;
  /** This makes the commit wait for review, whatever the gates find. */
  held?: boolean;
}

/**
 * Docket makes these kinds of commit itself, so they skip review. A request to forget has already been traced to the
 * user, and must take effect at once.
 */
const UNREVIEWED_KINDS: readonly CommitProposal['kind'][] = ['job', 'erase', 'forget'];

/**
 * Passes a proposal through the gates, and applies or quarantines it. Every change of memory goes through here. A dry
 * run writes nothing.
 */
export async function submit(
  journal: Journal,
  config: Config,
  proposal: CommitProposal,
  { dryRun = false } = {},
): Promise<Commit> {
  const { caller, now } = journal;
  const { masker = new Masker(journal.profileServices.redact), skipped = [] } = proposal;
  const message = masker.text(proposal.message);
  // The role `system` may only propose changes, like an agent. So the commit's kind, and not the role, identifies
  // Docket's own commits.
  const isAgent = caller.role !== 'owner' && !UNREVIEWED_KINDS.includes(proposal.kind);
  const proposed = proposal.changes.map((change) => masked(change, masker));
  const traced =
    isAgent && config.memory.review === 'by_source' ? await tracedToUser(journal, proposed, proposal) : undefined;
  const changes = traced ?? proposed;
  for (const change of changes) {
    if (change.after?.erased)
      throw new DocketError('erased', `The ${describeTarget(change.target)} was erased, and cannot come back`);
    if (isAgent) assertAgentMay(change, proposal.confidence?.get(change.target) ?? defaultConfidence(caller), config);
    assertWithinBudget(change, config);
  }
  if (isAgent && changes.length > 0) await assertWithinRate(journal, config);
  const flags = changes.flatMap((change) =>
    flagsOf(change, traced ? 'owner' : caller.role, proposal.kind !== 'import'),
  );
  const stamps = changes.flatMap(({ after, restores }) =>
    after && restores === undefined ? after.provenance.trust : [],
  );
  const trust = lowestTrust([traced ? 'agent' : proposal.trust, ...stamps]);
  const applied =
    !proposal.held &&
    flags.length === 0 &&
    (!isAgent || traced !== undefined || appliesAtOnce(changes, trust, config, now));

  const row: CommitRow = {
    profile: journal.profile,
    id: proposal.id,
    seq: journal.nextSeq,
    kind: proposal.kind,
    message_id: 0,
    trust,
    actor: caller.actor,
    role: caller.role,
    session_id: caller.sessionId,
    packet_id: proposal.packetId ?? null,
    status: applied ? 'committed' : 'quarantined',
    parent_id: (await latestCommit(journal))?.id ?? null,
    reverts_id: proposal.revertsId ?? null,
    created_at: now,
    decided_seq: applied ? journal.nextSeq : null,
    decided_at: applied ? now : null,
    decided_by: null,
    changes: changes.length,
    tokens: sum(changes, ({ before, after }) => tokensOf(after) - tokensOf(before?.value)),
    findings: JSON.stringify({ flags, skipped, redactions: masker.secrets.size } satisfies GateFindings),
  };
  const commit = await commitOf(row, message, changes);
  if (!dryRun) await linkSources(journal, proposal.repeats ?? []);
  if (changes.length === 0) return { ...commit, status: 'unchanged' };
  if (dryRun) return commit;

  row.message_id = (await journal.payloads.putOne(message, row.seq)).id;
  await record(journal, `memory.${row.status}`, row, await writeRevisions(journal, row.id, changes, applied));
  await journal.rows.insert('memory_commits', [row]);
  return commit;
}

export async function record(
  journal: Journal,
  type: string,
  row: CommitRow,
  revisions: CommitManifest['revisions'],
): Promise<void> {
  const manifest: CommitManifest = { version: 1, message: row.message_id, revisions, nonce: newId() };
  const payload = await journal.payloads.putUnique(JSON.stringify(manifest), journal.nextSeq);
  const { kind, trust, changes, tokens, parent_id: parentId, packet_id: packetId } = row;
  journal.append({ type, subject: row.id, details: { kind, trust, changes, tokens, parentId, packetId }, payload });
}

function masked(change: MemoryChange, masker: Masker): MemoryChange {
  const { after, past = [] } = change;
  return {
    ...change,
    after: after && masker.fields(after),
    past: past.map((earlier) => ({ ...earlier, value: earlier.value && masker.fields(earlier.value) })),
  };
}
