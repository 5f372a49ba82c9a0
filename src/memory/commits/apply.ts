import type { Journal, View } from '../../ledger/index.ts';
import { liveItems, searchable, withheldItems } from '../indexing.ts';
import { type MemoryChange, type Revision, startOf } from '../model.ts';
import { repeatHash } from '../repeats.ts';
import { dehydrate, keyHash, lastRevisionId, namespaceColumn, type RevisionRow } from '../revisions.ts';
import { versionAfter } from './commit.ts';

/** The payload of a commit's ledger entry. Replaying all manifests gives the current state of memory. */
export interface CommitManifest {
  version: 1;
  message: number;
  revisions: Pick<RevisionRow, 'id' | 'target' | 'version' | 'state'>[];
  /**
   * A random value, which ensures that no stored text equals the manifest, so that storing it needs no lookup. The
   * manifests of older stores have none.
   */
  nonce?: string;
}

/**
 * Writes a commit's revisions, which no other code may do. With `applied` they become current at the journal's next
 * entry, and otherwise they wait for review. Returns them for the commit's manifest.
 */
export async function writeRevisions(
  journal: Journal,
  commitId: string,
  changes: readonly MemoryChange[],
  applied: boolean,
): Promise<CommitManifest['revisions']> {
  const { profile, profileServices, nextSeq: seq } = journal;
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
    key_hash: value?.key ? keyHash(profileServices, value.namespace, value.key) : null,
    repeat_hash: value?.tier ? repeatHash(profileServices, value.content) : null,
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

/**
 * Lists the links from a change to its source messages. A message that only ends a fact did not state it, so it is
 * linked only if the content is new.
 */
function sourcesOf({ target, before, after, past = [] }: MemoryChange): Link[] {
  const stated = [...past.map(({ value }) => value), after?.content === before?.value?.content ? null : after];
  const messages = stated.flatMap((value) => value?.provenance.derivedFrom.filter((id) => id.includes(':')) ?? []);
  return [...messages, ...(after?.hides ?? [])].map((source) => ({ source, target }));
}

/** Records which messages stated an item, so that recall can mark those messages once the item is outdated. */
export const linkSources = ({ rows, profile }: View, links: readonly Link[]): Promise<void> =>
  rows.insertMissing(
    'memory_sources',
    links.map((link) => ({ profile, ...link })),
  );

async function retire(journal: Journal, changes: readonly MemoryChange[]): Promise<void> {
  const { nextSeq } = journal;
  const replaced = changes.flatMap(({ before }) => before ?? []);
  await journal.rows.update('memory_revisions', { id: replaced.map(({ id }) => id) }, { to_seq: nextSeq, live: null });
  await liveItems(journal).remove(replaced.map(({ id }) => id));
  // An item is in the index of withheld items only for as long as it is superseded.
  const withheld = withheldItems(journal);
  await withheld.remove(replaced.flatMap(({ supersededBy, base }) => (supersededBy ? base : [])));
  await withheld.add(searchable(changes.map(({ before, supersededBy }) => (supersededBy ? before : undefined))));
}
