// An erasure record lists everything that was erased from a profile, so that the erasures can be repeated after a
// restore. It is built from tombstones, so it covers every kind of erasure, however old. A restored store reuses
// numbers and names for other things, so the record pairs each with something random: a salted commitment or a commit
// id.

import * as z from 'zod';
import { type Caller, type Config, DocketError, isoTime, sha256 } from '../base/index.ts';
import { erasedPackets } from '../context/index.ts';
import { documentPayloads, erasedDocuments } from '../documents/index.ts';
import {
  erasedBy,
  type LedgerEntry,
  lastProfileErasure,
  ledgerSizeOf,
  readEntries,
  type View,
} from '../ledger/index.ts';
import { DRAFT_ERASED, erasedVersions, storedTargets } from '../memory/index.ts';
import { erasedInSessions, type MessageRow, messageId, storedMarks, storedMessages } from '../sessions/index.ts';
import { entriesOfType } from './entries.ts';
import { type Erasure, type ErasureScope, erase, erasureSchema, wholeProfile } from './erase.ts';
import type { ScrubServices } from './scrub.ts';

const idsSchema = z.array(z.string().max(200));

export const erasureRecordSchema = z.strictObject({
  type: z.literal('docket.erasures'),
  version: z.literal(1, 'is from a newer Docket'),
  profile: z.string(),
  ledger: z
    .string()
    .describe(
      "A hash of the profile's first ledger entry, which distinguishes it from another profile of the same name",
    ),
  exportedAt: z.string(),
  profileErased: z.strictObject({ id: z.string(), at: z.string() }).nullable(),
  sessions: idsSchema,
  messages: idsSchema.describe('ID@COMMITMENT'),
  items: idsSchema.describe('ID@COMMIT, for each version of an item or a block'),
  spared: idsSchema.describe('Items that were kept although a message that they came from was erased'),
  drafts: idsSchema,
  documents: idsSchema,
  packets: idsSchema,
  texts: idsSchema.describe('ID@COMMITMENT'),
  marks: z
    .array(z.string().regex(/^-?\d{1,16}@\d{1,15}$/, 'must be HASH@TIME'))
    .describe('The keyed hashes that recognise an erased message when a client sends it again'),
});
export type ErasureRecord = z.infer<typeof erasureRecordSchema>;

export const appliedErasuresSchema = erasureSchema.extend({
  profileErased: z.boolean().describe('Whether the whole profile is erased'),
  known: z
    .boolean()
    .describe(
      'False if the store has no such profile, or a different profile of that name. Nothing is erased in that case',
    ),
});
export type AppliedErasures = z.infer<typeof appliedErasuresSchema>;

const COMMITMENT_DIGITS = 16;

const idOf = ({ seq, at, subject, caller }: LedgerEntry): string =>
  sha256(JSON.stringify([seq, at, subject, caller.requestId])).slice(0, 32);

async function ledgerIdOf(view: View): Promise<string | undefined> {
  return (await ledgerSizeOf(view.db, view.profile)) > 0 ? (await readEntries(view, [1])).map(idOf)[0] : undefined;
}

/**
 * Lists the erasures of the whole profile. One that was applied from a record keeps the id and the time of the
 * original.
 */
const profileErasuresOf = async (view: View) =>
  (await entriesOfType(view, 'profile.erased')).map((entry) => ({
    id: String(entry.details.originalId ?? idOf(entry)),
    at: String(entry.details.originalAt ?? entry.at),
  }));

async function erasedTexts(view: View): Promise<Set<number>> {
  const [ids, wipe] = [new Set<number>(), await lastProfileErasure(view)];
  for (const { seq } of await entriesOfType(view, 'texts.erased'))
    for (const id of seq > wipe ? await erasedBy(view, seq) : []) ids.add(id);
  return ids;
}

/** Pairs each name with the commitment of a payload. */
async function withCommitments(view: View, named: readonly [name: string | number, payload: number][]) {
  const commitments = await view.payloads.commitments(named.map(([, payload]) => payload));
  return named.map(([name, payload]) => `${name}@${commitments.get(payload)?.slice(0, COMMITMENT_DIGITS)}`);
}

const messageKeys = (view: View, rows: readonly MessageRow[]): Promise<string[]> =>
  withCommitments(
    view,
    rows.map((row) => [messageId(row.session_id, row.number), row.content_id]),
  );

const textKeys = (view: View, ids: Iterable<number>): Promise<string[]> =>
  withCommitments(
    view,
    [...ids].map((id) => [id, id]),
  );

const nameIn = (key: string): string => key.slice(0, key.lastIndexOf('@'));

/** Builds the record of everything that has been erased from the profile. */
export async function erasureRecordOf(view: View): Promise<ErasureRecord> {
  const ledger = await ledgerIdOf(view);
  if (!ledger) throw new DocketError('not_found', `There is no profile "${view.profile}"`);
  const { sessions, messages } = await erasedInSessions(view);
  const erasedMessageIds = new Set(messages.map((row) => messageId(row.session_id, row.number)));
  const kept = erasedMessageIds.size > 0 ? await storedTargets(view) : [];
  const erasedSessions = new Set(sessions);
  return {
    type: 'docket.erasures',
    version: 1,
    profile: view.profile,
    ledger,
    exportedAt: isoTime(view.now),
    profileErased: (await profileErasuresOf(view))[0] ?? null,
    sessions,
    messages: await messageKeys(
      view,
      messages.filter(({ session_id }) => !erasedSessions.has(session_id)),
    ),
    items: (await erasedVersions(view)).map(({ target, commit_id }) => `${target}@${commit_id}`),
    spared: kept
      .filter(({ derivedFrom }) => derivedFrom.some((id) => erasedMessageIds.has(id)))
      .map(({ target }) => target),
    drafts: (await entriesOfType(view, DRAFT_ERASED)).map(({ subject }) => subject),
    documents: await erasedDocuments(view),
    packets: await erasedPackets(view),
    texts: await textKeys(view, await erasedTexts(view)),
    marks: [...(await storedMarks(view))].map((mark) => mark.join('@')),
  };
}

export const isEmptyRecord = (record: ErasureRecord): boolean =>
  !record.profileErased && Object.values(record).every((field) => !Array.isArray(field) || field.length === 0);

async function scopeOf(view: View, record: ErasureRecord): Promise<ErasureScope> {
  const { profileErased: wipe } = record;
  const marks = new Map(record.marks.map((key) => key.split('@').map(Number) as [number, number]));
  if (wipe && !(await profileErasuresOf(view)).some(({ id, at }) => id === wipe.id || at > wipe.at))
    return { ...wholeProfile(view), marks, details: { originalId: wipe.id, originalAt: wipe.at } };

  const [sessions, packets, items] = [new Set(record.sessions), new Set(record.packets), new Set(record.items)];
  const [listedMessages, listedTexts] = [new Set(record.messages), new Set(record.texts)];
  const messageIds = new Set(record.messages.map(nameIn));
  const rows = (await storedMessages(view)).filter((row) => messageIds.has(messageId(row.session_id, row.number)));
  const messages = new Set((await messageKeys(view, rows)).filter((key) => listedMessages.has(key)).map(nameIn));
  const done = await erasedTexts(view);
  const open = record.texts.map((key) => Number(nameIn(key))).filter((id) => Number.isSafeInteger(id) && !done.has(id));
  const payloads = new Set(
    (await textKeys(view, open))
      .filter((key) => listedTexts.has(key))
      .map(nameIn)
      .map(Number),
  );
  // A document that is added again after its erasure may have the same id, so its payloads are compared too.
  const documents = (await documentPayloads(view))
    .filter(
      ({ id, nameId, texts }) =>
        payloads.has(nameId) || (record.documents.includes(id) && texts.some((text) => payloads.has(text))),
    )
    .map(({ id }) => id);
  // A draft that was finished after the backup became a commit with the same id, so commit ids count as draft ids.
  const drafts = new Set([...record.drafts, ...record.items.map((key) => key.slice(key.lastIndexOf('@') + 1))]);
  return {
    subject: 'record',
    marks,
    select: {
      session: (id) => sessions.has(id),
      message: (id) => messages.has(id),
      target: ({ target, commits }) => commits.some((commit) => items.has(`${target}@${commit}`)),
      document: (id) => documents.includes(id),
      packet: ({ id }) => packets.has(id),
      draft: (_, id) => drafts.has(id),
      payloads,
      spared: new Set(record.spared),
    },
  };
}

const NOTHING_ERASED: Omit<Erasure, 'dryRun'> = {
  sessions: 0,
  messages: 0,
  items: [],
  documents: [],
  packets: 0,
  runs: 0,
  packs: [],
  shared: 0,
  held: 0,
};

/** Erases what the record lists and the profile still has. Applying it again changes nothing. */
export async function applyErasures(
  services: ScrubServices & { config: Config },
  caller: Caller,
  record: ErasureRecord,
  dryRun: boolean,
): Promise<AppliedErasures> {
  if (record.profile !== caller.profile)
    throw new DocketError('forbidden', `The record is of the profile "${record.profile}", not "${caller.profile}"`);
  if ((await services.ledger.read(caller.profile, ledgerIdOf)) !== record.ledger)
    return { dryRun, ...NOTHING_ERASED, profileErased: false, known: false };
  let profileErased = false;
  const scope = async (view: View) => {
    const found = await scopeOf(view, record);
    profileErased = Boolean(found.isWholeProfile);
    return found;
  };
  return { ...(await erase(services, caller, scope, dryRun)), profileErased, known: true };
}
