import type { Journal, View } from '../../ledger/index.ts';
import { liveItems, searchable, withheldItems } from '../indexing.ts';
import { type Change, type Revision, startOf } from '../model.ts';
import { repeatHash } from '../repeats.ts';
import { dehydrate, keyHash, lastRevisionId, namespaceColumn, type RevisionRow } from '../revisions.ts';
import { versionAfter } from './commit.ts';

/** What a ledger entry of a commit commits to. Replaying these gives the present state. */
export interface CommitManifest {
  version: 1;
  message: number;
  revisions: Pick<RevisionRow, 'id' | 'target' | 'version' | 'state'>[];
}

/**
 * The only code that writes revisions. With `applied` they hold from the journal's next entry on; without, they wait.
 * Returns those that the commit makes, for its manifest.
 */
export async function writeRevisions(
  journal: Journal,
  commitId: string,
  changes: readonly Change[],
  applied: boolean,
): Promise<CommitManifest['revisions']> {
  const { profile, kit, nextSeq: seq } = journal;
  const fromSeq = applied ? seq : null;
  let lastId = await lastRevisionId(journal);
  const past: Revision[] = [];
  const made = changes.map((change): Revision => {
    const { target, before, after: value, supersededBy = null, restores } = change;
    for (const earlier of change.past ?? []) {
      past.push({ ...earlier, id: ++lastId, commitId, target, base: -1, sameAs: lastId, fromSeq, toSeq: fromSeq });
    }
    const id = ++lastId;
    const version = versionAfter(change);
    return {
      id,
      commitId,
      target,
      version,
      base: before?.id ?? 0,
      sameAs: restores ?? id,
      value,
      supersededBy,
      fromSeq,
      toSeq: null,
    };
  });

  const stateOf = await dehydrate(
    journal,
    [...past, ...made].flatMap(({ value }) => value ?? []),
    seq,
  );
  const rowOf = ({ id, target, version, base, value, ...revision }: Revision): RevisionRow => ({
    profile,
    id,
    commit_id: commitId,
    target,
    version,
    base,
    same_as: revision.sameAs,
    state: value && stateOf(value),
    superseded_by: revision.supersededBy,
    from_seq: fromSeq,
    to_seq: revision.toSeq,
    live: applied && value && revision.toSeq === null ? (value.tier ?? 'block') : null,
    namespace: value ? namespaceColumn(value.namespace) : null,
    erased_seq: null,
    expires_at: value?.expiresAt ?? null,
    key_hash: value?.key ? keyHash(kit, value.namespace, value.key) : null,
    repeat_hash: value?.tier ? repeatHash(kit, value.content) : null,
    standing: value?.hides ? 'forgets' : value?.pinned ? 'pinned' : null,
    valid_from: value && startOf(value),
  });
  const rows = made.map(rowOf);
  if (applied) await retire(journal, changes);
  await journal.rows.insert('memory_revisions', [...past.map(rowOf), ...rows]);
  await (applied ? liveItems : withheldItems)(journal).add(searchable(made));
  await linkSources(journal, changes.flatMap(sourcesOf));
  return rows.map(({ id, target, version, state }) => ({ id, target, version, state }));
}

type Link = { source: string; target: string };

/** A message that only ends a fact did not state it, so it is linked only if the content is new. */
function sourcesOf({ target, before, after, past = [] }: Change): Link[] {
  const stated = [...past.map(({ value }) => value), after?.content === before?.value?.content ? null : after];
  const messages = stated.flatMap((value) => value?.provenance.derivedFrom.filter((id) => id.includes(':')) ?? []);
  return [...messages, ...(after?.hides ?? [])].map((source) => ({ source, target }));
}

/** Notes which messages said an item, so that recall can mark them once it no longer holds. */
export const linkSources = ({ rows, profile }: View, links: readonly Link[]): Promise<void> =>
  rows.insertMissing(
    'memory_sources',
    links.map((link) => ({ profile, ...link })),
  );

async function retire(journal: Journal, changes: readonly Change[]): Promise<void> {
  const { nextSeq } = journal;
  const replaced = changes.flatMap(({ before }) => before ?? []);
  await journal.rows.update('memory_revisions', { id: replaced.map(({ id }) => id) }, { to_seq: nextSeq, live: null });
  await liveItems(journal).remove(replaced.map(({ id }) => id));
  // An item is withheld as superseded for just as long as that is its state.
  const withheld = withheldItems(journal);
  await withheld.remove(replaced.flatMap(({ supersededBy, base }) => (supersededBy ? base : [])));
  await withheld.add(searchable(changes.map(({ before, supersededBy }) => (supersededBy ? before : undefined))));
}
