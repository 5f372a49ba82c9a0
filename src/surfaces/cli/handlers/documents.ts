import { existsSync, realpathSync, statSync } from 'node:fs';
import { DocketError, firstLine, formatNumber, plural, shortId } from '../../../base/index.ts';
import {
  type AddedDocument,
  citationOf,
  type DocumentInput,
  type DocumentsApi,
  documentsApi,
  type SyncReport,
} from '../../../documents/index.ts';
import { withOperations } from '../client.ts';
import { readStdinBytes } from '../input.ts';
import { type GlobalOptions, type PageOptions, print, printPage, printStatus, table, toSeconds } from '../output.ts';

type AddOptions = GlobalOptions & Pick<DocumentInput, 'name' | 'format' | 'trusted' | 'localOnly'>;

const withDocuments = <Result>(options: GlobalOptions, work: (documents: DocumentsApi) => Promise<Result>) =>
  withOperations(options, (run) => work(documentsApi(run)));

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

export async function add(options: AddOptions, paths: string[]): Promise<void> {
  const { name, format, trusted, localOnly } = options;
  if (name !== undefined && paths.length > 1) throw new DocketError('invalid_input', '--name takes only one path');
  if (format !== undefined && paths.some(isFolder))
    throw new DocketError('invalid_input', "--format is for files: in a folder, each file's extension sets its format");
  const settings = { name, trusted, localOnly };
  await withDocuments(options, async (documents) => {
    const addFile = async (path: string) =>
      documents.add({ ...settings, format, ...(path === '-' ? { content: await readStdinBytes() } : { path }) });
    const [only = ''] = paths;
    if (paths.length === 1 && !isFolder(only)) return print(options, await addFile(only), describeAdded);

    const all: SyncReport = { added: [], updated: [], unchanged: 0, removed: [], failed: [], skipped: [] };
    for (const path of paths) {
      try {
        if (isFolder(path)) mergeInto(all, await documents.sync({ ...settings, path }));
        else {
          const added = await addFile(path);
          if (added.created) all[added.version > 1 ? 'updated' : 'added'].push(added);
          else all.unchanged++;
        }
      } catch (error) {
        if (!(error instanceof DocketError) || error.code === 'storage_error') throw error;
        all.failed.push({ name: path, reason: String(error.details?.problem ?? error.code), message: error.message });
      }
    }
    report(options, all);
  });
}

function mergeInto(all: SyncReport, one: SyncReport): void {
  all.added = all.added.concat(one.added);
  all.updated = all.updated.concat(one.updated);
  all.removed = all.removed.concat(one.removed);
  all.failed = all.failed.concat(one.failed);
  all.skipped = all.skipped.concat(one.skipped);
  all.unchanged += one.unchanged;
}

export async function sync(options: GlobalOptions): Promise<void> {
  report(options, await withDocuments(options, (documents) => documents.sync()));
}

function describeAdded({ id, name, version, pages, passages, created, notes }: AddedDocument): string[] {
  const size = [...(pages ? [plural(pages, 'page')] : []), plural(passages, 'passage')].join(', ');
  return [
    `${created ? (version > 1 ? 'Updated' : 'Added') : 'Unchanged'}: ${name} · ${shortId(id)} · version ${version} · ${size}`,
    ...notes.map((note) => `  ${note}`),
  ];
}

function report(options: GlobalOptions, result: SyncReport): void {
  const { added, updated, unchanged, removed, failed, skipped } = result;
  print(options, result, () => [
    ...[...added, ...updated].flatMap(describeAdded),
    ...removed.map(({ name }) => `Removed: ${name}`),
  ]);
  if (failed.length > 0) process.exitCode = 1;
  if (options.json) return;
  for (const { message } of [...skipped, ...failed]) printStatus(message);
  const lists = Object.entries({ added, updated, removed, skipped, failed });
  printStatus(`${[...lists.map(([what, { length }]) => `${length} ${what}`), `${unchanged} unchanged`].join(', ')}.`);
}

export async function list(options: PageOptions & { removed?: boolean }): Promise<void> {
  const { removed, limit, cursor } = options;
  const page = await withDocuments(options, (documents) => documents.list({ removed, limit, cursor }));
  printPage(options, page, ['ID', 'CHANGED', 'VERSION', 'PASSAGES', 'TRUST', 'NAME'], (document) => [
    shortId(document.id),
    toSeconds(document.updatedAt),
    String(document.version),
    formatNumber(document.passages),
    document.localOnly ? `${document.trust}, localOnly` : document.trust,
    document.name,
  ]);
}

export async function show(options: PageOptions, id: string): Promise<void> {
  const { limit, cursor } = options;
  const page = await withDocuments(options, (documents) => documents.passages(id, { limit, cursor }));
  print(options, page, ({ items }) => items.flatMap((passage) => [`## ${citationOf(passage)}`, passage.text, '']));
  if (options.json) return;
  if (page.items.length === 0) printStatus('There are no passages to show. A removed document has none.');
  if (page.nextCursor) printStatus(`There are more: add --cursor ${page.nextCursor}`);
}

export async function search(options: PageOptions, words: string[]): Promise<void> {
  const matches = await withDocuments(options, (documents) =>
    documents.search(words.join(' '), { limit: options.limit }),
  );
  print(options, matches, () =>
    table(
      matches.map((match) => [
        match.score.toFixed(2),
        citationOf(match),
        firstLine(match.text.replace(/\s+/g, ' '), 80),
      ]),
    ),
  );
  if (matches.length === 0 && !options.json) printStatus('No passage matches.');
}

export async function remove(options: GlobalOptions & { folder?: boolean }, given: string): Promise<void> {
  await withDocuments(options, async (documents) => {
    if (options.folder) {
      const isName = (await documents.folders()).some(({ name }) => name === given);
      const folder = await documents.removeFolder(!isName && isFolder(given) ? realpathSync(given) : given);
      return print(options, folder, ({ path, removed }) => [`Removed ${plural(removed, 'document')} of ${path}.`]);
    }
    print(options, await documents.remove(given), ({ id, name }) => [
      `Removed ${name}. Earlier packets still show it. To erase it: docket erase document ${shortId(id)}`,
    ]);
  });
}

export async function folders(options: GlobalOptions): Promise<void> {
  const all = await withDocuments(options, (documents) => documents.folders());
  print(options, all, () => table(all.map(({ name, path }) => [name, path])));
  if (all.length === 0 && !options.json) printStatus('No folder is followed.');
}
