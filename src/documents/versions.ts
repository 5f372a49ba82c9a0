import { groupBy, newId, sha256, type Trust } from '../base/index.ts';
import type { DocumentFormat } from '../convert/index.ts';
import { DAMAGED, findEntries, type Journal, marksDamage, separateDamaged, type View } from '../ledger/index.ts';
import type { Searchable } from '../search/index.ts';
import type { NewPassage } from './cut.ts';
import { livePassages, searchableOf } from './indexing.ts';
import type { DocumentHistory, DocumentRow, PassageRow } from './model.ts';
import { currentPassages, documentNamed, nameHashOf, passageRows } from './rows.ts';

/** The ledger entry type for a new version. Every change is written in one transaction with its entry. */
export const DOCUMENT_ADDED = 'document.added';
export const DOCUMENT_REMOVED = 'document.removed';

/** A converted and masked document, ready to be stored as a new version. */
export interface NewVersion {
  name: string;
  format: DocumentFormat;
  pages: number | null;
  cuts: readonly NewPassage[];
  inputHash: string;
  folderId: string | null;
  /** If `trust` or `localOnly` is undefined, the document keeps its current value. */
  trust: Trust | undefined;
  localOnly: boolean | undefined;
}

type StoredPassageRef = Pick<PassageRow, 'page' | 'heading_id' | 'text_id'>;

const textKey = ({ heading_id, text_id }: StoredPassageRef): string => `${heading_id} ${text_id}`;

const layoutOf = (passages: readonly StoredPassageRef[]): string =>
  passages.map((one) => `${one.page} ${textKey(one)}`).join();

/**
 * Hashes the salted commitments of a version's texts. The hash ties the ledger entry to the texts, and reveals nothing
 * once they are erased.
 */
export async function contentsHash({ payloads }: View, passages: readonly StoredPassageRef[]): Promise<string> {
  const commitments = await payloads.commitments(passages.flatMap(({ heading_id, text_id }) => [heading_id, text_id]));
  return sha256(
    passages
      .map(({ page, heading_id, text_id }) => [page, commitments.get(heading_id), commitments.get(text_id)])
      .join('\n'),
  );
}

/** Stores a document's new current version, unless it is identical to the current one. */
export async function storeVersion(
  journal: Journal,
  version: NewVersion,
): Promise<{ row: DocumentRow; created: boolean }> {
  const { profile, profileServices, now, nextSeq: seq } = journal;
  const { name, format, pages, cuts } = version;
  const before = await documentNamed(journal, name);
  const refOf = await journal.payloads.put([name, ...cuts.flatMap(({ heading, text }) => [heading, text])], seq);
  const placed = cuts.map((cut) => ({ ...cut, heading_id: refOf(cut.heading).id, text_id: refOf(cut.text).id }));
  const current = before ? await currentPassages(journal, before.id).execute() : [];
  const origin = { input_hash: version.inputHash, folder_id: version.folderId };
  const row: DocumentRow = {
    profile,
    id: before?.id ?? newId(),
    seq,
    status: 'live',
    name_id: refOf(name).id,
    name_hash: nameHashOf(profileServices, name),
    ...origin,
    format,
    version: (before?.version ?? 0) + 1,
    pages,
    passages: cuts.length,
    trust: version.trust ?? before?.trust ?? 'external',
    local_only: Number(version.localOnly ?? before?.local_only ?? 0),
    created_at: before?.created_at ?? now,
    updated_at: now,
  };
  const isSame = (['status', 'format', 'pages', 'trust', 'local_only'] as const).every(
    (key) => before?.[key] === row[key],
  );
  if (before && isSame && layoutOf(current) === layoutOf(placed)) {
    await journal.rows.update('documents', { id: row.id }, origin);
    return { row: { ...before, ...origin }, created: false };
  }

  await replacePassages(journal, { id: row.id, name }, current, placed);
  await (before ? journal.rows.update('documents', { id: row.id }, row) : journal.rows.insert('documents', [row]));
  const details = {
    version: row.version,
    format,
    passages: row.passages,
    trust: row.trust,
    localOnly: row.local_only === 1,
    contents: await contentsHash(journal, placed),
  };
  journal.append({ type: DOCUMENT_ADDED, subject: row.id, details, payload: refOf(name) });
  return { row, created: true };
}

/** Replaces a document's passages. An unchanged passage keeps its row, and so its index entry and its vectors. */
async function replacePassages(
  journal: Journal,
  document: { id: string; name: string },
  current: readonly PassageRow[],
  placed: readonly (NewPassage & StoredPassageRef)[],
): Promise<void> {
  const { profile } = journal;
  const unused = groupBy(current, textKey);
  let lastId = (await passageRows(journal).orderBy('id', 'desc').limit(1).executeTakeFirst())?.id ?? 0;
  const [rows, fresh, moved]: [PassageRow[], Searchable[], number[]] = [[], [], []];
  for (const [position, passage] of placed.entries()) {
    const { page, heading_id, text_id } = passage;
    const kept = unused.get(textKey(passage))?.shift();
    if (kept?.position === position && kept.page === page) continue;
    const id = kept?.id ?? ++lastId;
    rows.push({ profile, id, document_id: document.id, position, page, heading_id, text_id });
    if (kept) moved.push(id);
    else fresh.push(searchableOf(id, { ...passage, name: document.name }));
  }
  await retire(journal, [...unused.values()].flat());
  await journal.rows.delete('document_passages', { id: moved });
  await journal.rows.insert('document_passages', rows);
  await livePassages(journal).add(fresh);
}

/**
 * Removes passages from the index. Their rows are kept without a position, so that an erasure can still find the texts
 * of earlier versions.
 */
export async function retire(journal: Journal, passages: readonly PassageRow[]): Promise<void> {
  const ids = passages.map(({ id }) => id);
  await livePassages(journal).remove(ids);
  await journal.rows.update('document_passages', { id: ids }, { position: null });
}

/**
 * Removes a document from retrieval. A `missing` one returns when its file does, and a `removed` one only when it is
 * added again.
 */
export async function withdraw(
  journal: Journal,
  row: DocumentRow,
  status: 'missing' | 'removed',
): Promise<DocumentRow> {
  if (row.status === status) return row;
  await retire(journal, await currentPassages(journal, row.id).execute());
  const seq = journal.append({ type: DOCUMENT_REMOVED, subject: row.id, details: { version: row.version, status } });
  const change = { status, seq, input_hash: null, updated_at: journal.now };
  await journal.rows.update('documents', { id: row.id }, change);
  return { ...row, ...change };
}

/** Lists a document's versions. They are read from the ledger, since its row describes only the latest. */
export async function versionsOf(
  view: View,
  { id, seq, version }: DocumentRow,
): Promise<Pick<DocumentHistory, 'versions' | 'damagedEntries'>> {
  const markDamaged = marksDamage(view);
  // With `markDamaged`, the limit covers every earlier entry. A damaged entry may be any document's, so such entries
  // must not use up the limit.
  const { items } = await findEntries(
    view,
    { type: DOCUMENT_ADDED, cursor: seq + 1, limit: markDamaged ? seq : version, markDamaged },
    ({ type, subject }) => type === DAMAGED || subject === id,
  );
  const { intact, ...damage } = separateDamaged(items);
  const versions = intact.map(({ details, caller, at }) => ({
    version: Number(details.version),
    passages: Number(details.passages),
    actor: caller.actor,
    createdAt: at,
  }));
  return { versions, ...(versions.length < version && damage) };
}
