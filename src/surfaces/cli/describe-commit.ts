import { formatNumber, plural, shortId, splitLines } from '../../base/index.ts';
import { oneLine } from '../../context/index.ts';
import type { Commit, CommitChange, CommitSummary } from '../../index.ts';
import { type GlobalOptions, print, printStatus, toSeconds } from './output.ts';

const WAITING_FOR_APPROVAL = 4;
const FIELDS = ['tier', 'title', 'key', 'tags', 'namespace', 'confidence', 'pinned', 'expiresAt'] as const;
const DEFAULT_VALUES = new Set(['null', '[]', '"global"', 'false']);

const signed = (count: number): string => `${count < 0 ? '-' : '+'}${formatNumber(Math.abs(count))}`;

export const authorOf = ({ actor, trust }: Pick<CommitSummary, 'actor' | 'trust'>): string =>
  actor === trust ? actor : `${actor} (${trust})`;

/** Describes a commit. Each line of stored text is prefixed, so that it cannot imitate a line of the report. */
export function describeCommit(commit: Commit): string[] {
  const { id, status, message, createdAt, decidedBy, parentId, packetId, flags, receipt } = commit;
  return [
    `commit ${id} · ${status}${decidedBy ? ` by ${decidedBy}` : ''}`,
    [
      authorOf(commit),
      toSeconds(createdAt),
      parentId && `parent ${shortId(parentId)}`,
      packetId && `after packet ${shortId(packetId)}`,
    ]
      .filter(Boolean)
      .join(' · '),
    ...splitLines(message).map((line) => `  > ${line}`),
    ...flags.map(
      ({ target, detail }) => `Flagged: ${target.startsWith('block:') ? target : `item ${shortId(target)}`} ${detail}`,
    ),
    ...receipt.changes.flatMap(describeChange),
    '',
    `${plural(commit.changes, 'change')}, ${signed(receipt.tokens)} tokens`,
  ];
}

function describeChange({ op, block, item, version, before, after, diff }: CommitChange): string[] {
  const fields = FIELDS.flatMap((name) => {
    if (block && name !== 'confidence') return [];
    const [old, now] = [before, after].map((value) => value && oneLine(JSON.stringify(value[name])));
    if (old && now) return old === now ? [] : `${name}: ${old} → ${now}`;
    return now && !DEFAULT_VALUES.has(now) ? `${name}: ${now}` : [];
  });
  const heading = `${op} ${block ? `block ${block}` : `item ${shortId(item ?? '')}`}, version ${version}`;
  const lines = splitLines(diff).filter((line, at) => at > 0 || !line.startsWith('@@'));
  return ['', [heading, ...fields].join(' · '), ...lines.map((line) => `  ${line}`)];
}

/** Prints a commit that was just made. If the commit is waiting for review, the exit code is 4. */
export function reportCommit(options: GlobalOptions, commit: Commit): void {
  const { id, status, receipt } = commit;
  print(options, commit, () => (status === 'unchanged' ? ['Nothing changed.'] : describeCommit(commit)));
  for (const { reason, item } of receipt.skipped) {
    printStatus(
      reason === 'repeat'
        ? `Item ${shortId(item ?? '')} already says that.`
        : 'That text came from a packet, so it was skipped.',
    );
  }
  if (receipt.redactions > 0) printStatus(`${plural(receipt.redactions, 'secret')} masked`);
  if (status === 'quarantined') reportWaiting([id]);
}

export function reportWaiting(ids: readonly string[]): void {
  for (const id of ids)
    printStatus(
      `Commit ${shortId(id)} waits for review: docket memory promote ${shortId(id)}, or docket memory review`,
    );
  if (ids.length > 0) process.exitCode = WAITING_FOR_APPROVAL;
}
