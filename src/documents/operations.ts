import * as z from 'zod';
import {
  type Caller,
  DocketError,
  operationFactory,
  pageQueryShape,
  pageSchema,
  shortenQuery,
  toPage,
} from '../base/index.ts';
import { DOCUMENT_FORMATS } from '../convert/index.ts';
import { damageShape, markingDamage } from '../ledger/index.ts';
import { newestFirst } from '../store/index.ts';
import { addBytes, addFile } from './add.ts';
import { earlierPassages } from './earlier-passages.ts';
import { findPassages } from './find-passages.ts';
import { folderSchema, followedFolders, unfollow } from './folders.ts';
import {
  addedSchema,
  type DocumentServices,
  documentNameSchema,
  documentSchema,
  historySchema,
  matchSchema,
  passageSchema,
} from './model.ts';
import {
  currentPassages,
  describeDocuments,
  describeOne,
  documentsOf,
  findReadable,
  readPassages,
  seesLocalOnly,
  shownPassage,
} from './rows.ts';
import { syncFolders, syncReportSchema } from './sync.ts';
import { versionsOf, withdraw } from './versions.ts';

const operation = operationFactory<DocumentServices>();

const pathSchema = z
  .string()
  .min(1, 'must not be empty')
  .max(4096)
  .refine((path) => !path.includes('\0'), 'must not hold a NUL');
const byId = z.strictObject({ id: documentNameSchema.describe("The document's id or its name") });
const flagsShape = {
  trusted: z
    .boolean()
    .optional()
    .describe("Trusts the text like a project's own files. By default its trust is external"),
  localOnly: z.boolean().optional().describe('Keeps the text out of every packet that may leave the machine'),
};

/** Refuses a caller with an API key, who must not be able to read the server's files by naming a path. */
function assertOnMachine({ key }: Caller): void {
  if (!key) return;
  throw new DocketError('forbidden', 'A caller with a key cannot name a path on the server', {
    hint: 'Upload the file as name and base64.',
  });
}

export const add = operation({
  name: 'documents.add',
  summary: 'Adds a file or an upload, redacted. It replaces the document of the same name.',
  role: 'system',
  input: z
    .strictObject({
      name: documentNameSchema.optional().describe("Required for an upload. Defaults to the file's name"),
      content: z.string().optional().describe('An upload of Markdown, text or HTML'),
      base64: z.string().optional().describe('An upload of any format'),
      path: pathSchema.optional().describe('A file on this machine. Not allowed for a caller with a key'),
      format: z
        .enum(DOCUMENT_FORMATS)
        .optional()
        .describe("By default, detected from the name's extension or the bytes"),
      ...flagsShape,
    })
    .refine(
      ({ path, content, base64 }) => [path, content, base64].filter((given) => given !== undefined).length === 1,
      'needs exactly one of path, content and base64',
    ),
  output: addedSchema,
  async handle(services, caller, { path, content, base64 = '', name, ...rest }) {
    if (path !== undefined) {
      assertOnMachine(caller);
      return addFile(services, caller, { ...rest, path, name });
    }
    if (name === undefined) throw new DocketError('invalid_input', 'An upload needs a name');
    if (/[^\w+/=\s-]/.test(base64)) throw new DocketError('invalid_input', 'base64 has characters that are not Base64');
    const bytes = content === undefined ? Buffer.from(base64, 'base64') : Buffer.from(content);
    return addBytes(services, caller, { ...rest, name, bytes });
  },
});

export const sync = operation({
  name: 'documents.sync',
  summary: "Updates documents to match a folder's files. Without a path, syncs every followed folder.",
  role: 'system',
  input: z
    .strictObject({
      path: pathSchema.optional().describe('A folder on this machine. Not allowed for a caller with a key'),
      name: documentNameSchema.optional().describe("The prefix of its documents' names. Defaults to the folder's name"),
      ...flagsShape,
    })
    .refine(
      ({ path, ...settings }) => path !== undefined || Object.values(settings).every((value) => value === undefined),
      'takes name, trusted and localOnly only with a path',
    ),
  output: syncReportSchema,
  async handle(services, caller, input) {
    if (input.path !== undefined) assertOnMachine(caller);
    return syncFolders(services, caller, input);
  },
});

export const list = operation({
  name: 'documents.list',
  summary: "Lists the profile's own documents, the last changed first.",
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: z.strictObject({
    removed: z.boolean().default(false).describe('Lists removed documents, whose text is kept until they are erased'),
    ...pageQueryShape,
    ...damageShape,
  }),
  output: pageSchema(documentSchema),
  handle: ({ ledger }, caller, { removed, ...page }) =>
    ledger.read(caller.profile, async (view) => {
      const wanted = documentsOf(view)
        .where('status', 'in', removed ? ['missing', 'removed'] : ['live'])
        .where('local_only', '<=', Number(seesLocalOnly(caller)));
      const { items, nextCursor } = toPage(await newestFirst(wanted, page).execute(), page.limit);
      return { items: await describeDocuments(markingDamage(view, page), items), nextCursor };
    }),
});

export const get = operation({
  name: 'documents.get',
  summary: 'Returns a document with the list of its versions.',
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: byId.extend(damageShape),
  output: historySchema,
  handle: ({ ledger }, caller, { id, markDamaged }) =>
    ledger.read(caller.profile, async (strictView) => {
      const view = markingDamage(strictView, { markDamaged });
      const row = await findReadable(view, caller, id);
      return { ...(await describeOne(view, row)), ...(await versionsOf(view, row)) };
    }),
});

export const passages = operation({
  name: 'documents.passages',
  summary: "Lists the passages of a document's current version, in order.",
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: byId.extend({
    earlier: z
      .boolean()
      .optional()
      .describe('Lists instead the passages that a later version or a removal took out, oldest first. Not for agents'),
    ...pageQueryShape,
    ...damageShape,
  }),
  output: pageSchema(passageSchema),
  handle: ({ ledger }, caller, { id, earlier, limit, cursor, markDamaged }) =>
    ledger.read(caller.profile, async (view) => {
      if (earlier) return earlierPassages(markingDamage(view, { markDamaged }), caller, id, { limit, cursor });
      const rows = await currentPassages(view, (await findReadable(view, caller, id)).id)
        .where('position', '>=', Math.min(cursor ?? 0, 2 ** 31 - 1))
        .limit(limit + 1)
        .execute();
      const items = (await readPassages(markingDamage(view, { markDamaged }), rows.slice(0, limit))).map(shownPassage);
      return { items, nextCursor: rows[limit]?.position?.toString() ?? null };
    }),
});

export const search = operation({
  name: 'documents.search',
  summary: 'Finds the passages that best match a query, in own and inherited documents.',
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: z.strictObject({ query: z.string(), limit: z.int().min(1).max(1000).default(10), ...damageShape }),
  output: z.array(matchSchema),
  async handle(services, caller, { query, limit, markDamaged }) {
    const { redact } = await services.ledger.servicesOf(caller.profile);
    const found = await findPassages(services, {
      text: shortenQuery(redact(query).text),
      // Fetch extra matches, since the relevance threshold and localOnly remove some.
      limit: limit * 2 + 20,
      inProject: false,
      markDamaged,
      use: { caller, privacy: services.config.privacy, taskType: 'general', redact },
    });
    return found
      .filter(({ localOnly }) => !localOnly || seesLocalOnly(caller))
      .slice(0, limit)
      .map(({ terms: _, signals: __, profile, score, ...passage }) => ({ ...shownPassage(passage), profile, score }));
  },
});

export const remove = operation({
  name: 'documents.remove',
  summary: 'Removes a document from new packets. Earlier packets still show what they held.',
  role: 'system',
  input: byId,
  output: documentSchema,
  handle: ({ ledger }, caller, { id }) =>
    ledger.write(caller, async (journal) => {
      const row = await withdraw(journal, await findReadable(journal, caller, id), 'removed');
      return describeOne(journal, row);
    }),
});

export const folders = operation({
  name: 'documents.folders',
  summary: 'Lists the folders that the profile follows.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({}),
  output: z.array(folderSchema),
  handle: ({ ledger }, { profile }) => ledger.read(profile, followedFolders),
});

export const removeFolder = operation({
  name: 'documents.removeFolder',
  summary: 'Stops following a folder, and removes its documents.',
  role: 'system',
  input: z.strictObject({ id: pathSchema.describe("The folder's id, name or path") }),
  output: folderSchema.extend({ removed: z.int() }),
  handle: ({ ledger }, caller, { id }) => ledger.write(caller, (journal) => unfollow(journal, id)),
});

export const DOCUMENT_OPERATIONS = [add, sync, list, get, passages, search, remove, folders, removeFolder];
