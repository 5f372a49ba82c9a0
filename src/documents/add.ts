import { readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { type Caller, DocketError, messageOf, sha256, systemCodeOf, validate } from '../base/index.ts';
import { type FolderPolicy, folderPolicy } from '../code/index.ts';
import {
  convert,
  type DocumentFormat,
  FILE_TOO_LARGE,
  formatOfBytes,
  formatOfName,
  MAX_DOCUMENT_BYTES,
  unreadable,
} from '../convert/index.ts';
import { cutDocument } from './cut.ts';
import { readAheadForPassages } from './indexing.ts';
import { type AddedDocument, type DocumentServices, documentNameSchema } from './model.ts';
import { describeDocument, documentNamed, keyedHash } from './rows.ts';
import { storeVersion } from './versions.ts';

export interface DocumentFlags {
  trusted?: boolean | undefined;
  localOnly?: boolean | undefined;
}

interface Upload extends DocumentFlags {
  name: string;
  bytes: Buffer;
  format?: DocumentFormat | undefined;
  /** The rules of the folder that contains the file. */
  policy?: FolderPolicy;
  folderId?: string;
}

/**
 * Adds a document from its bytes. Converting and masking happen first, outside the transaction that stores the version.
 */
export async function addBytes({ ledger }: DocumentServices, caller: Caller, upload: Upload): Promise<AddedDocument> {
  const { bytes, trusted, localOnly, policy, folderId } = upload;
  const profileServices = await ledger.servicesOf(caller.profile);
  const redact = policy?.redact ?? profileServices.redact;
  const name = redact(validate(documentNameSchema, upload.name, { what: "document's name" }).normalize('NFC')).text;
  const format = upload.format ?? formatOfName(name) ?? formatOfBytes(bytes);
  // The rules are part of the hash, so that a new masking rule is also applied to unchanged files.
  const settings = JSON.stringify([format, trusted, localOnly, profileServices.policyHash(), policy?.maskingRules]);
  const inputHash = keyedHash(profileServices, sha256(bytes), settings);
  if (folderId) {
    const known = await ledger.read(caller.profile, (view) => documentNamed(view, name));
    if (known?.input_hash === inputHash && known.folder_id === folderId)
      return { ...describeDocument(known, name), created: false, notes: [] };
  }

  const converted = await convert(bytes, format);
  if ('problem' in converted) throw unreadable(name, converted);
  const cuts = cutDocument(converted.pages, format, redact);
  if (cuts.length === 0) throw unreadable(name, { problem: 'empty', detail: 'it has no text' });
  const trust = trusted === undefined ? undefined : trusted ? 'agent' : 'external';
  const pages = format === 'pdf' ? converted.pages.length : null;
  const { row, created } = await ledger.write(
    caller,
    async (journal) => {
      const known = await documentNamed(journal, name);
      // The document may have been removed or erased while its file was converted.
      if (folderId && known?.folder_id === folderId && ['removed', 'erased'].includes(known.status))
        throw new DocketError('conflict', `${name} was ${known.status} meanwhile`);
      const inFolder = folderId ?? (policy ? known?.folder_id : null) ?? null;
      return storeVersion(journal, { name, format, pages, cuts, inputHash, folderId: inFolder, trust, localOnly });
    },
    readAheadForPassages(cuts),
  );
  return { ...describeDocument(row, name), created, notes: converted.notes };
}

/** Adds a document from a file, under the path rules and masking rules of the file's folder. */
export async function addFile(
  services: DocumentServices,
  caller: Caller,
  {
    path,
    name = basename(path),
    ...rest
  }: DocumentFlags & { path: string; name?: string | undefined; format?: DocumentFormat | undefined },
): Promise<AddedDocument> {
  const real = await realPath(path);
  if ((await stat(real)).isDirectory())
    throw new DocketError('invalid_input', `${path} is a folder`, {
      hint: 'Add a folder with documents.sync({ path }).',
    });
  const profileServices = await services.ledger.servicesOf(caller.profile);
  const policyOf = (file: string) => folderPolicy(services, profileServices, dirname(file), basename(file));
  // A link is forbidden if either its target or its own path is.
  const [policy, ofLink] = [await policyOf(real), await policyOf(path)];
  const verdicts = [...policy.files, ...ofLink.files];
  const exclusion = verdicts.find((verdict) => verdict.exclusion)?.exclusion;
  if (exclusion) throw new DocketError('forbidden', `Cannot add ${path}: ${exclusion.detail}`);
  const localOnly = verdicts.some((verdict) => verdict.localOnly) || rest.localOnly;
  const format = rest.format ?? formatOfName(path);
  return addBytes(services, caller, {
    ...rest,
    name,
    format,
    localOnly,
    policy,
    bytes: await readDocumentFile(real, path),
  });
}

export const realPath = (path: string): Promise<string> => realpath(path).catch(explainFor(path));

export async function readDocumentFile(path: string, shownAs: string): Promise<Buffer> {
  const stats = await stat(path).catch(explainFor(shownAs));
  if (!stats.isFile()) throw new DocketError('invalid_input', `Cannot read ${shownAs}: it is not a regular file`);
  if (stats.size > MAX_DOCUMENT_BYTES) throw unreadable(shownAs, FILE_TOO_LARGE);
  return readFile(path).catch(explainFor(shownAs));
}

const explainFor =
  (path: string) =>
  (cause: unknown): never => {
    if (systemCodeOf(cause) === 'ENOENT')
      throw new DocketError('not_found', `There is no file or folder ${path}`, { cause });
    throw new DocketError('invalid_input', `Cannot read ${path}: ${messageOf(cause)}`, { cause });
  };
