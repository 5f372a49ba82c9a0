import * as z from 'zod';
import { DocketError, newId } from '../base/index.ts';
import type { Journal, View } from '../ledger/index.ts';
import type { DocumentFlags } from './add.ts';
import { documentsOf } from './rows.ts';
import { withdraw } from './versions.ts';

/** A folder that a profile follows, so that its files are synced as documents. */
export const folderSchema = z.object({
  id: z.string(),
  path: z.string(),
  name: z.string().describe("The prefix of its documents' names"),
  trusted: z.boolean(),
  localOnly: z.boolean(),
});
export type DocumentFolder = z.infer<typeof folderSchema>;

export const folderRows = ({ db, profile }: View) =>
  db.selectFrom('document_folders').selectAll().where('profile', '=', profile).orderBy('seq').execute();

export async function followedFolders(view: View): Promise<DocumentFolder[]> {
  const rows = await folderRows(view);
  const textOf = await view.payloads.get(rows.map(({ settings_id }) => settings_id));
  return rows.map(({ settings_id }) => JSON.parse(textOf(settings_id)));
}

/** Starts following a folder, or updates the given settings. A folder that has moved is recognised by its name. */
export async function follow(
  journal: Journal,
  given: DocumentFlags & { path: string; name: string | undefined; defaultName: string },
  isGone: (path: string) => boolean,
): Promise<DocumentFolder> {
  const { profile, profileServices } = journal;
  const { path } = given;
  if (profileServices.redact(path).text !== path)
    throw new DocketError('invalid_input', "The folder's path holds a secret, so it cannot be stored", {
      hint: 'Rename the folder, or add its files one by one.',
    });
  const all = await followedFolders(journal);
  const samePath = all.find((folder) => folder.path === path);
  const name = profileServices.redact(given.name ?? samePath?.name ?? given.defaultName).text;
  const sameName = all.find((folder) => folder.name === name && folder !== samePath);
  if (sameName && (samePath || !isGone(sameName.path)))
    throw new DocketError('conflict', `The name ${name} belongs to the folder ${sameName.path}`, {
      hint: 'Give this folder another name, with --name.',
    });
  const known = samePath ?? sameName;
  const folder = {
    id: known?.id ?? newId(),
    path,
    name,
    trusted: given.trusted ?? known?.trusted ?? false,
    localOnly: given.localOnly ?? known?.localOnly ?? false,
  };
  if (JSON.stringify(folder) === JSON.stringify(known)) return folder;
  const payload = await journal.payloads.putOne(JSON.stringify(folder), journal.nextSeq);
  const change = {
    seq: journal.append({ type: 'folder.followed', subject: folder.id, payload }),
    settings_id: payload.id,
  };
  const key = { profile, id: folder.id };
  await (known
    ? journal.rows.update('document_folders', key, change)
    : journal.rows.insert('document_folders', [{ ...key, ...change }]));
  return folder;
}

/** Stops following a folder and removes its documents. Returns the folder with the number of removed documents. */
export async function unfollow(journal: Journal, given: string): Promise<DocumentFolder & { removed: number }> {
  const folder = (await followedFolders(journal)).find(({ id, name, path }) => [id, name, path].includes(given));
  if (!folder)
    throw new DocketError('not_found', `This profile follows no folder ${given}`, {
      hint: 'Give its name or its path, as `docket document folders` lists them.',
    });
  const live = await documentsOf(journal)
    .where('folder_id', '=', folder.id)
    .where('status', '=', 'live')
    .orderBy('seq')
    .execute();
  for (const row of live) await withdraw(journal, row, 'missing');
  await journal.rows.update('documents', { folder_id: folder.id }, { folder_id: null });
  await journal.rows.delete('document_folders', { id: folder.id });
  journal.append({ type: 'folder.unfollowed', subject: folder.id, details: { documents: live.length } });
  return { ...folder, removed: live.length };
}
