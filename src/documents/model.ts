import * as z from 'zod';
import { type Config, type Folders, trustSchema } from '../base/index.ts';
import { DOCUMENT_FORMATS } from '../convert/index.ts';
import { damagedEntriesShape, type Ledger } from '../ledger/index.ts';
import type { Semantic } from '../search/index.ts';
import type { Tables } from '../store/index.ts';

export interface Services {
  config: Config;
  folders: Folders;
  ledger: Ledger;
  semantic: Semantic | undefined;
}

export type DocumentRow = Tables['documents'];
export type PassageRow = Tables['document_passages'];

export const documentNameSchema = z
  .string()
  .trim()
  .min(1, 'must not be empty')
  .max(1000)
  .refine((name) => !/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(name), 'must be one line, without control characters');

export const documentSchema = z.object({
  id: z.string(),
  name: z.string(),
  version: z.int(),
  format: z.enum(DOCUMENT_FORMATS),
  pages: z.int().nullable().describe('Only a PDF has pages'),
  passages: z.int(),
  trust: trustSchema,
  localOnly: z.boolean(),
  inFolder: z.boolean().describe('It is kept in step with a file in a folder'),
  removed: z.boolean(),
  createdAt: z.string(),
  updatedAt: z.string(),
});
export type StoredDocument = z.infer<typeof documentSchema>;

export const historySchema = documentSchema.extend({
  versions: z
    .array(z.object({ version: z.int(), passages: z.int(), actor: z.string(), createdAt: z.string() }))
    .describe('The latest first'),
  ...damagedEntriesShape,
});
export type DocumentHistory = z.infer<typeof historySchema>;

export const addedSchema = documentSchema.extend({
  created: z.boolean().describe('Whether a version was made. It is false if the document had this text already'),
  notes: z.array(z.string()).describe('What could not be read, such as scanned pages'),
});
export type AddedDocument = z.infer<typeof addedSchema>;

export const passageSchema = z.object({
  documentId: z.string(),
  name: z.string(),
  version: z.int().describe("The document's current version"),
  heading: z.string().describe('The headings above it, outermost first and joined by " > "'),
  page: z.int().nullable(),
  text: z.string(),
  trust: trustSchema,
});
export type DocumentPassage = z.infer<typeof passageSchema>;

export const matchSchema = passageSchema.extend({
  profile: z.string().describe('The profile that has the document'),
  score: z.number(),
});
export type DocumentMatch = z.infer<typeof matchSchema>;

/** The name by which lineage finds the packets that held a document, or one version of it. */
export const documentReference = (id: string, version?: number): string =>
  version === undefined ? `document:${id}` : `document:${id}@${version}`;

export const citationOf = ({ name, heading, page }: Pick<DocumentPassage, 'name' | 'heading' | 'page'>): string =>
  [name, heading, page && `page ${page}`].filter(Boolean).join(' · ');
