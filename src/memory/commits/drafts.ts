import * as z from 'zod';
import { type Config, DocketError, isoTime, lowestTrust, newId, shortId } from '../../base/index.ts';
import { trustOfAuthor } from '../../context/index.ts';
import { draftContext, type Journal, type View } from '../../ledger/index.ts';
import { resolveId, type Tables } from '../../store/index.ts';
import { type Edit, MAX_EDITS } from '../edits.ts';
import { Masker } from '../gates/masking.ts';
import { currentRevisions } from '../revisions.ts';
import type { Commit } from './commit.ts';
import { targetOf } from './edit-targets.ts';
import { normalizeEdits, planEdits } from './plan-edits.ts';
import { submit } from './submit.ts';

type DraftRow = Tables['memory_drafts'];

interface DraftDocument {
  message: string;
  edits: Edit[];
  /** The size of the ledger when each key was first staged. */
  keys?: [key: string, seq: number][];
}

export const draftSchema = z.object({
  id: z.string().describe('The id of the draft, which its commit will also have'),
  message: z.string(),
  actor: z.string(),
  createdAt: z.string(),
  edits: z.int(),
});
export type Draft = z.infer<typeof draftSchema>;

const MAX_DRAFTS = 100;

export async function begin(journal: Journal, message: string): Promise<Draft> {
  const { profile, caller, profileServices, now } = journal;
  const { actor, role } = caller;
  if ((await draftsOf(journal).clearSelect().select('id').where('actor', '=', actor).execute()).length >= MAX_DRAFTS) {
    throw new DocketError('limit_exceeded', `${actor} has ${MAX_DRAFTS} open drafts`, {
      hint: 'Finish or cancel some.',
    });
  }
  const document = JSON.stringify({ message: profileServices.redact(message).text, edits: [] } satisfies DraftDocument);
  const row = { profile, id: newId(), actor, role, trust: await trustOfAuthor(journal), created_at: now, document };
  await journal.rows.insert('memory_drafts', [{ ...row, document: encrypted(journal, row) }]);
  return draftOf(row);
}

export async function stage(journal: Journal, config: Config, id: string, given: readonly Edit[]): Promise<Draft> {
  const row = await ownDraft(journal, id);
  const { message, edits: earlier, keys = [] }: DraftDocument = JSON.parse(row.document);
  if (earlier.length + given.length > MAX_EDITS)
    throw new DocketError('limit_exceeded', 'A commit holds at most 10,000 edits');

  // Each edit is tied to the version that it was made on, so that finishing cannot overwrite a later commit.
  const settled = await normalizeEdits(journal, given, new Masker(journal.profileServices.redact));
  const targets = new Set(settled.map(targetOf));
  const current = await currentRevisions(
    journal,
    [...targets].filter((target) => target !== undefined),
  );
  const added = settled.map((edit) => {
    const target = targetOf(edit);
    const stated = 'expectVersion' in edit ? edit.expectVersion : undefined;
    return target === undefined ? edit : { ...edit, expectVersion: stated ?? current.get(target)?.version ?? 0 };
  });
  // The edits get a dry run, so that a faulty edit is refused now instead of making the whole draft fail later.
  const related = earlier.filter((edit) => targetOf(edit) !== undefined && targets.has(targetOf(edit)));
  const proposal = await planEdits(journal, config, { message, edits: [...related, ...added], trust: row.trust });
  await submit(journal, config, proposal, { dryRun: true });

  for (const edit of added) if ('key' in edit && edit.key) keys.push([edit.key, journal.nextSeq - 1]);
  const trust = lowestTrust([row.trust, proposal.trust]);
  const document = JSON.stringify({ message, edits: [...earlier, ...added], keys } satisfies DraftDocument);
  const staged = { ...row, trust, document };
  await journal.rows.update('memory_drafts', { id: row.id }, { trust, document: encrypted(journal, staged) });
  return draftOf(staged);
}

/** Commits a draft and removes it. If the commit is refused, the draft stays. */
export async function finish(journal: Journal, config: Config, id: string): Promise<Commit> {
  const row = await ownDraft(journal, id);
  const document: DraftDocument = JSON.parse(row.document);
  await remove(journal, row);
  const proposal = await planEdits(journal, config, { ...document, id: row.id, trust: row.trust });
  const stagedAt = new Map(document.keys?.toReversed());
  for (const { before, supersededBy } of proposal.changes) {
    if (!supersededBy || !before || (before.fromSeq ?? 0) <= (stagedAt.get(before.value?.key ?? '') ?? journal.nextSeq))
      continue;
    throw new DocketError(
      'conflict',
      `Commit ${before.commitId} has written the key "${before.value?.key}" since it was staged`,
      { hint: 'Cancel the draft, and make the edit on what it says now.' },
    );
  }
  return submit(journal, config, proposal);
}

export async function cancel(journal: Journal, id: string): Promise<Draft> {
  const row = journal.caller.role === 'owner' ? await draftRow(journal, id) : await ownDraft(journal, id);
  await remove(journal, row);
  return draftOf(row);
}

/** Lists one actor's drafts or, without an actor, all drafts. */
export async function listDrafts(view: View, actor: string | undefined): Promise<Draft[]> {
  const query = actor === undefined ? draftsOf(view) : draftsOf(view).where('actor', '=', actor);
  const rows = await query.orderBy('created_at', 'desc').execute();
  return Promise.all(rows.map(async (row) => draftOf(await decrypted(view, row))));
}

/** Returns every draft with its staged edits. */
export async function storedDrafts(view: View): Promise<object[]> {
  const stored = await draftsOf(view).orderBy('created_at').execute();
  const rows = await Promise.all(stored.map((row) => decrypted(view, row)));
  return rows.map((row) => ({ ...draftOf(row), edits: JSON.parse(row.document).edits }));
}

const draftsOf = ({ db, profile }: View) => db.selectFrom('memory_drafts').selectAll().where('profile', '=', profile);

async function draftRow(view: View, prefix: string): Promise<DraftRow> {
  const id = await resolveId(view, 'memory_drafts', prefix, 'draft');
  return decrypted(view, await draftsOf(view).where('id', '=', id).executeTakeFirstOrThrow());
}

export const DRAFT_ERASED = 'memory.draft_erased';

/**
 * Deletes the drafts that mention something erased. Drafts are not payloads, so erasing payloads does not reach them.
 */
export async function dropDraftsWith(
  journal: Journal,
  mentions: (document: string, id: string) => boolean,
): Promise<void> {
  for (const row of await draftsOf(journal).execute()) {
    if (!mentions((await decrypted(journal, row)).document, row.id)) continue;
    journal.append({ type: DRAFT_ERASED, subject: row.id });
    await remove(journal, row);
  }
}

const encrypted = ({ cipher }: View, { id, document }: DraftRow): string =>
  cipher.encrypt(Buffer.from(document), draftContext(id)).toString('base64');

async function decrypted({ cipher }: View, row: DraftRow): Promise<DraftRow> {
  const document = await cipher.decrypt(Buffer.from(row.document, 'base64'), draftContext(row.id));
  return { ...row, document: document.toString() };
}

/**
 * Reads a draft of the caller's own. Even an owner may not finish an agent's draft, which would pass it off as the
 * owner's.
 */
async function ownDraft(journal: Journal, prefix: string): Promise<DraftRow> {
  const row = await draftRow(journal, prefix);
  if (row.actor === journal.caller.actor && row.role === journal.caller.role) return row;
  throw new DocketError('forbidden', `Draft ${shortId(row.id)} belongs to ${row.actor} (${row.role})`);
}

const remove = ({ rows }: Journal, { id }: DraftRow): Promise<void> => rows.delete('memory_drafts', { id });

function draftOf({ id, actor, created_at, document }: DraftRow): Draft {
  const { message, edits }: DraftDocument = JSON.parse(document);
  return { id, message, actor, createdAt: isoTime(created_at), edits: edits.length };
}
