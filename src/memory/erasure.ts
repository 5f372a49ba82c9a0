import { type Config, newId } from '../base/index.ts';
import type { Journal, View } from '../ledger/index.ts';
import { selectIn } from '../store/index.ts';
import { commitsOf, type GateFindings } from './commits/commit.ts';
import { reject } from './commits/quarantine.ts';
import { submit } from './commits/submit.ts';
import { withheldItems } from './indexing.ts';
import { currentRevisions, revisionsOf, type StoredValue } from './revisions.ts';

/** A summary of all versions that a block or an item has had or was proposed to have, without their texts. */
export interface StoredTarget {
  target: string;
  payloads: number[];
  derivedFrom: string[];
  commits: string[];
  /**
   * The time when the item was last written. It is undefined for what never fades: a block, a pinned item or a request
   * to forget.
   */
  fadingSince: number | undefined;
  isEpisode?: boolean;
  isRequestToForget?: boolean;
}

export async function storedTargets(view: View): Promise<StoredTarget[]> {
  const targets = new Map<string, StoredTarget>();
  const rows = await revisionsOf(view).where('erased_seq', 'is', null).orderBy('id').execute();
  for (const { target, commit_id, state: json } of rows) {
    const stored: StoredTarget = targets.get(target) ?? {
      target,
      payloads: [],
      derivedFrom: [],
      commits: [],
      fadingSince: undefined,
    };
    targets.set(target, stored);
    // The commit is listed even for a deletion, because its message may quote the text too.
    stored.commits.push(commit_id);
    if (json === null) continue;
    const { content, label, provenance, tier, pinned, updatedAt, hides }: StoredValue = JSON.parse(json);
    stored.payloads.push(content, label ?? content);
    stored.derivedFrom.push(...provenance.derivedFrom);
    stored.isEpisode = tier === 'episodic';
    stored.isRequestToForget = hides !== undefined;
    stored.fadingSince = tier === null || pinned || hides ? undefined : updatedAt;
  }
  return [...targets.values()];
}

export const erasedVersions = (view: View): Promise<{ target: string; commit_id: string }[]> =>
  revisionsOf(view)
    .clearSelect()
    .select(['target', 'commit_id'])
    .where('erased_seq', 'is not', null)
    .orderBy('id')
    .execute();

/**
 * Lists every commit's message. `repeats` are the items that the commit stated again without changing them, which its
 * message may mention.
 */
export async function commitMessages(view: View): Promise<{ id: string; message_id: number; repeats: string[] }[]> {
  const rows = await commitsOf(view).clearSelect().select(['id', 'message_id', 'findings']).execute();
  return rows.map(({ findings, ...row }) => {
    const { skipped }: GateFindings = JSON.parse(findings);
    return { ...row, repeats: skipped.flatMap(({ item }) => item ?? []) };
  });
}

/**
 * Deletes the live targets with a commit, and turns all their versions into tombstones. The caller must erase the
 * payloads.
 */
export async function eraseTargets(
  journal: Journal,
  config: Config,
  targets: readonly string[],
  commits: readonly string[],
): Promise<void> {
  const waiting = await selectIn(commits, (batch) =>
    commitsOf(journal).where('id', 'in', batch).where('status', '=', 'quarantined').execute(),
  );
  for (const { id } of waiting) await reject(journal, id);
  const live = [...(await currentRevisions(journal, targets)).values()].filter(({ value }) => value);
  const changes = live.map((before) => ({ target: before.target, before, after: null }));
  await submit(journal, config, { id: newId(), kind: 'erase', message: 'Erase', changes, trust: 'owner' });

  const rows = await selectIn(targets, (batch) => revisionsOf(journal).where('target', 'in', batch).execute());
  await withheldItems(journal).remove(rows.map(({ id }) => id));
  const tombstone = { erased_seq: journal.nextSeq, key_hash: null, repeat_hash: null, standing: null };
  await journal.rows.update('memory_revisions', { target: targets }, tombstone);
}
