import { sql } from 'kysely';
import { DocketError, sha256 } from '../base/index.ts';
import { DAMAGED, ERASED, type ProfileServices, type View } from '../ledger/index.ts';
import { findByPrefix, runCached, selectByValues, selectIn, type Tables } from '../store/index.ts';
import { hasValue, type LiveRevision, type MemoryValue, type Revision } from './model.ts';

export type RevisionRow = Tables['memory_revisions'];

type Label = Pick<MemoryValue, 'title' | 'tags' | 'key' | 'metadata'>;

/**
 * A value as it is stored. Every text that a person wrote is kept in a payload, and the value holds the payload's id.
 */
export interface StoredValue extends Omit<MemoryValue, 'content' | keyof Label> {
  content: number;
  label: number | null;
}

export const revisionsOf = ({ db, profile }: View) =>
  db.selectFrom('memory_revisions').selectAll().where('profile', '=', profile);

export async function lastRevisionId(view: View): Promise<number> {
  const last = () => revisionsOf(view).clearSelect().select('id').orderBy('id', 'desc').limit(sql.lit(1));
  return (await runCached(view.db, 'last revision', [view.profile], last))[0]?.id ?? 0;
}

/**
 * The longest namespace that is stored unhashed. A namespace and its profile's name must fit in one index entry, which
 * on PostgreSQL holds 2,704 bytes.
 */
const MAX_INDEXED_BYTES = 1000;

/**
 * Returns the value for the `namespace` column, which is a hash if the namespace is long. The revision's state holds
 * the namespace itself.
 */
export const namespaceColumn = (namespace: string): string =>
  Buffer.byteLength(namespace) > MAX_INDEXED_BYTES ? `sha256:${sha256(namespace)}` : namespace;

/**
 * Lists the values that the `namespace` column may have for a namespace. Older rows hold even a long namespace
 * unhashed.
 */
export const namespaceColumns = (namespace: string): string[] => [...new Set([namespace, namespaceColumn(namespace)])];

/**
 * Selects the revisions that were current when the ledger had `seq` entries or, without `seq`, that are current now.
 */
export function currentAt(view: View, seq: number | undefined) {
  if (seq === undefined) return revisionsOf(view).where('from_seq', 'is not', null).where('to_seq', 'is', null);
  return revisionsOf(view)
    .where('from_seq', '<=', seq)
    .where((row) => row.or([row('to_seq', 'is', null), row('to_seq', '>', seq)]));
}

const HYDRATED_COLUMNS = [
  'id',
  'commit_id',
  'target',
  'version',
  'base',
  'same_as',
  'state',
  'superseded_by',
  'from_seq',
  'to_seq',
  'erased_seq',
] as const;

export async function hydrate(
  { payloads }: View,
  rows: readonly Pick<RevisionRow, (typeof HYDRATED_COLUMNS)[number]>[],
): Promise<Revision[]> {
  if (rows.length === 0) return [];
  const states = rows.map(({ state }): StoredValue | null => (state === null ? null : JSON.parse(state)));
  const textOf = await payloads.get(
    states.flatMap((state) => (state ? [state.content, state.label ?? state.content] : [])),
  );
  const withTexts = ({ content, label, ...rest }: StoredValue): MemoryValue => {
    const json = label === null ? null : textOf(label);
    const labels: Label = json === null || json === DAMAGED ? { title: json, tags: [], key: null } : JSON.parse(json);
    return { ...rest, content: textOf(content), ...labels };
  };
  return rows.map((row, at) => ({
    id: row.id,
    commitId: row.commit_id,
    target: row.target,
    version: row.version,
    base: row.base,
    sameAs: row.same_as,
    supersededBy: row.superseded_by,
    fromSeq: row.from_seq,
    toSeq: row.to_seq,
    isErased: row.erased_seq !== null,
    value: states[at] ? (row.erased_seq === null ? withTexts : withoutTexts)(states[at]) : null,
  }));
}

const withoutTexts = ({ content: _, label: __, ...rest }: StoredValue): MemoryValue => ({
  ...rest,
  content: ERASED,
  title: null,
  tags: [],
  key: null,
  erased: true,
});

/** Serializes the texts that describe an item. They are stored as one payload, if the item has any. */
export const labelOf = ({
  title,
  tags,
  key,
  metadata,
}: Pick<MemoryValue, 'title' | 'tags' | 'key' | 'metadata'>): string | undefined =>
  title === null && key === null && tags.length === 0 && !metadata
    ? undefined
    : JSON.stringify({ title, tags, key, metadata });

/**
 * Stores the values' texts as payloads. Returns a function that serializes a value, with payload ids in place of its
 * texts.
 */
export async function dehydrate(
  view: View,
  values: readonly MemoryValue[],
  seq: number,
): Promise<(value: MemoryValue) => string> {
  const refOf = await view.payloads.put(
    values.flatMap((value) => [value.content, labelOf(value) ?? value.content]),
    seq,
  );
  return (value) => {
    const { content, title: _, tags: __, key: ___, metadata: ____, ...rest } = value;
    const label = labelOf(value);
    return JSON.stringify({
      ...rest,
      content: refOf(content).id,
      label: label ? refOf(label).id : null,
    } satisfies StoredValue);
  };
}

export async function revisionsById(view: View, ids: Iterable<number>): Promise<Map<number, Revision>> {
  const rows = await selectByValues(view, 'memory_revisions', 'id', ids, HYDRATED_COLUMNS.join());
  return new Map((await hydrate(view, rows)).map((revision) => [revision.id, revision]));
}

export const currentRows = (view: View, targets: Iterable<string>, seq?: number): Promise<RevisionRow[]> =>
  selectIn(targets, (batch) => currentAt(view, seq).where('target', 'in', batch).execute());

export async function currentRevisions(
  view: View,
  targets: Iterable<string>,
  seq?: number,
): Promise<Map<string, Revision>> {
  return new Map(
    (await hydrate(view, await currentRows(view, targets, seq))).map((revision) => [revision.target, revision]),
  );
}

type HashColumn = 'key_hash' | 'repeat_hash';

export const liveByHash = async (view: View, column: HashColumn, hashes: Iterable<number>): Promise<LiveRevision[]> =>
  (await hydrate(view, await liveRowsByHash(view, column, hashes))).filter(hasValue);

export async function liveRowsByHash(view: View, column: HashColumn, hashes: Iterable<number>): Promise<RevisionRow[]> {
  const rows = await selectByValues(view, 'memory_revisions', column, hashes);
  // The live rows are picked here, because a condition in SQL could make SQLite prefer the index of all live rows.
  return rows.filter((row) => row.live !== null).sort((a, b) => a.id - b.id);
}

export async function revisionsOfCommit(view: View, commitId: string): Promise<Revision[]> {
  const rows = await revisionsOf(view).where('commit_id', '=', commitId).execute();
  return hydrate(
    view,
    rows.filter((row) => !isImportedPast(row)).sort((a, b) => a.id - b.id),
  );
}

/**
 * Checks whether a revision is history that came with an import. Such a revision begins and ends at one entry, so it
 * was never current.
 */
export const isImportedPast = (row: RevisionRow): boolean => row.base < 0;

/** Expands the start of an item's id. With `proposed`, it also finds an item that was never applied. */
export const resolveItem = (view: View, prefix: string, { proposed = false } = {}): Promise<string> =>
  findByPrefix(prefix, 'item', (lowest, highest) =>
    view.db
      .selectFrom('memory_revisions')
      .select('target as id')
      .distinct()
      .where('profile', '=', view.profile)
      .where('target', '>=', lowest)
      .where('target', '<=', highest)
      .where('target', 'not like', 'block:%')
      .$if(!proposed, (query) => query.where('from_seq', 'is not', null))
      .limit(2)
      .execute(),
  ).then(({ id }) => id);

export function requireLive(revision: Revision | undefined, id: string): LiveRevision {
  if (revision?.isErased) throw new DocketError('erased', `Item ${id} was erased`);
  if (hasValue(revision)) return revision;
  if (!revision) throw new DocketError('not_found', `There is no item ${id} at that point`);
  const outcome = revision.supersededBy ? `superseded by ${revision.supersededBy}` : 'deleted';
  throw new DocketError('not_found', `Item ${id} was ${outcome} in commit ${revision.commitId}`);
}

export const keyHash = (profileServices: ProfileServices, namespace: string, key: string): number =>
  profileServices.hashTerm(`\0key:${namespace}\0${key.normalize('NFC')}`);
