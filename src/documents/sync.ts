import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { type Caller, DocketError } from '../base/index.ts';
import { type FolderPolicy, folderPolicy } from '../code/index.ts';
import { formatOfName } from '../convert/index.ts';
import { addBytes, type DocumentFlags, readDocumentFile, realPath } from './add.ts';
import { type DocumentFolder, follow, followedFolders } from './folders.ts';
import { addedSchema, type DocumentServices, documentSchema } from './model.ts';
import { describeDocuments, documentsOf, nameHashOf } from './rows.ts';
import { withdraw } from './versions.ts';

/** A file that a sync skipped or could not read. */
const unsyncedFileSchema = z.object({
  name: z.string(),
  reason: z.string().describe('A stable reason code'),
  message: z.string(),
});

export const syncReportSchema = z.object({
  added: z.array(addedSchema),
  updated: z.array(addedSchema),
  unchanged: z.int(),
  removed: z.array(documentSchema).describe('The documents whose files are gone or may no longer be read'),
  failed: z.array(unsyncedFileSchema).describe('The files that could not be read. The earlier version of each is kept'),
  skipped: z.array(unsyncedFileSchema).describe('The files of other formats, and those that a rule keeps out'),
});
/** What a sync did with each file. */
export type SyncReport = z.infer<typeof syncReportSchema>;

/**
 * The error codes that concern a single file, so the sync continues. Any other error, such as a store failure, stops
 * it.
 */
const PER_FILE_ERRORS = ['invalid_input', 'limit_exceeded', 'not_found', 'conflict'];

/** Syncs the folder at `path` and follows it from then on. Without a path, syncs every followed folder. */
export async function syncFolders(
  services: DocumentServices,
  caller: Caller,
  { path, name, ...flags }: DocumentFlags & { path?: string | undefined; name?: string | undefined },
): Promise<SyncReport> {
  const { ledger } = services;
  const report: SyncReport = { added: [], updated: [], unchanged: 0, removed: [], failed: [], skipped: [] };
  const profileServices = await ledger.servicesOf(caller.profile);
  if (path === undefined) {
    for (const folder of await ledger.read(caller.profile, followedFolders))
      await attempt(report, `${folder.name}/`, async () =>
        syncFolder(
          services,
          caller,
          folder,
          await folderPolicy(services, profileServices, await realPath(folder.path)),
          report,
        ),
      );
    return report;
  }
  const real = await realPath(path);
  if (!statSync(real).isDirectory())
    throw new DocketError('invalid_input', `${path} is not a folder`, {
      hint: 'Add a file with documents.add({ path }).',
    });
  const policy = await folderPolicy(services, profileServices, real);
  const given = { ...flags, path: real, name, defaultName: basename(real) };
  const folder = await ledger.write(caller, (journal) => follow(journal, given, (other) => !existsSync(other)));
  await syncFolder(services, caller, folder, policy, report);
  return report;
}

async function attempt(report: SyncReport, name: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof DocketError && PER_FILE_ERRORS.includes(error.code))) throw error;
    report.failed.push({ name, reason: String(error.details?.problem ?? error.code), message: error.message });
  }
}

async function syncFolder(
  services: DocumentServices,
  caller: Caller,
  folder: DocumentFolder,
  policy: FolderPolicy,
  report: SyncReport,
): Promise<void> {
  const { ledger } = services;
  const profileServices = await ledger.servicesOf(caller.profile);
  const rows = await ledger.read(caller.profile, (view) =>
    documentsOf(view).where('name_hash', 'is not', null).execute(),
  );
  const byName = new Map(rows.map((row) => [row.name_hash, row]));
  const present = new Set<string | null>();
  const unreadFolders: string[] = [];

  for (const file of policy.files) {
    const name = policy.redact(`${folder.name}/${file.path}`.normalize('NFC').trim()).text;
    const hash = nameHashOf(profileServices, name);
    const known = byName.get(hash);
    const skip = (reason: string, why: string) =>
      report.skipped.push({ name, reason, message: `Skipped ${name}: ${why}` });
    if (file.exclusion?.reason === 'unreadable') {
      unreadFolders.push(name);
      report.failed.push({ name, reason: 'unreadable', message: `Cannot read ${name}: ${file.exclusion.detail}` });
    } else if (file.exclusion) skip(file.exclusion.reason, file.exclusion.detail);
    else if (!formatOfName(name)) skip('unsupported', 'it is not Markdown, text, HTML, PDF or DOCX');
    else if (basename(name).startsWith('~$')) skip('unsupported', 'it is the lock file of an open Word document');
    else if (known?.folder_id === folder.id && ['removed', 'erased'].includes(known.status))
      skip(known.status, `it was ${known.status}, and comes back only if the file is added under that name`);
    else {
      const flags = { trusted: folder.trusted, localOnly: folder.localOnly || file.localOnly };
      // If the file cannot be read its earlier version is kept, unless it lacks a localOnly flag that now applies.
      if (!flags.localOnly || known?.local_only) present.add(hash);
      await attempt(report, name, async () => {
        const bytes = await readDocumentFile(join(folder.path, file.path), name);
        const added = await addBytes(services, caller, { name, bytes, policy, folderId: folder.id, ...flags });
        present.add(hash);
        if (added.created) report[known?.status === 'live' ? 'updated' : 'added'].push(added);
        else report.unchanged++;
      });
    }
  }

  await ledger.write(caller, async (journal) => {
    const live = await documentsOf(journal)
      .where('folder_id', '=', folder.id)
      .where('status', '=', 'live')
      .orderBy('seq')
      .execute();
    // A document that another process added after the folder was listed is not in `byName`, so it is kept.
    const absent = live.filter(({ name_hash }) => byName.has(name_hash) && !present.has(name_hash));
    for (const [at, document] of (await describeDocuments(journal, absent)).entries()) {
      const row = absent[at];
      if (!row || unreadFolders.some((start) => document.name.startsWith(start))) continue;
      await withdraw(journal, row, 'missing');
      report.removed.push({ ...document, removed: true });
    }
  });
}
