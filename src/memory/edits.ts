import * as z from 'zod';
import { isRecord, limit, limitedList, nameSchema, timeSchema, writtenTimeSchema } from '../base/index.ts';
import { metadataSchema, tierSchema } from './model.ts';

export const MAX_EDITS = 10_000;
const MAX_ITEM_BYTES = 1024 * 1024;

export const contentSchema = z
  .string()
  .refine((text) => Buffer.byteLength(text) <= MAX_ITEM_BYTES, limit('is larger than 1 MiB'));

export const namespaceSchema = z
  .string()
  .max(4096)
  .regex(/^(global|(project|task):[^\p{Cc}\p{Cs}]+)$/u, 'must be global, project:FOLDER or task:ID');

export const confidenceSchema = z.number().min(0).max(1);

const itemFields = {
  title: z.string().max(500).nullish(),
  tags: z.array(nameSchema).max(100).optional(),
  key: nameSchema.nullish(),
  tier: tierSchema.optional(),
  namespace: namespaceSchema.optional(),
  pinned: z.boolean().optional(),
  expiresAt: timeSchema.nullish(),
  validFrom: writtenTimeSchema.optional(),
  validUntil: writtenTimeSchema.nullish(),
  metadata: metadataSchema.optional(),
  derivedFrom: z.array(nameSchema).max(MAX_EDITS).optional(),
};

const itemContent = contentSchema.refine((text) => text.trim() !== '', 'must not be empty');
const confidence = confidenceSchema.optional();
const expectVersion = z.int().nonnegative().optional();
const selector = z.string().min(1, 'must not be empty').optional();

const itemEditSchema = z.discriminatedUnion('op', [
  z.strictObject({
    op: z.literal('insert'),
    content: itemContent,
    ...itemFields,
    confidence,
    supersedes: nameSchema.optional().describe('The id of an item that the new one replaces, whatever its key'),
  }),
  z.strictObject({
    op: z.literal('replace'),
    item: nameSchema,
    content: itemContent.optional(),
    ...itemFields,
    confidence,
    expectVersion,
  }),
  z.strictObject({ op: z.literal('delete'), item: nameSchema, confidence, expectVersion }),
]);

const onBlock = { block: nameSchema, selector, confidence, expectVersion };

const blockEditSchema = z.discriminatedUnion('op', [
  z.strictObject({ op: z.literal('insert'), content: contentSchema, ...onBlock }),
  z.strictObject({ op: z.literal('replace'), content: contentSchema, ...onBlock }),
  z.strictObject({ op: z.literal('delete'), ...onBlock }),
]);

export type ItemEdit = z.output<typeof itemEditSchema>;
export type BlockEdit = z.output<typeof blockEditSchema>;
export type Edit = ItemEdit | BlockEdit;
export type MemoryEdit = z.input<typeof itemEditSchema> | z.input<typeof blockEditSchema>;

/**
 * The schema of one edit. Its error describes what is wrong with the kind of edit that was meant, whereas a plain union
 * would only report that neither kind fits.
 */
const editSchema = z.union([itemEditSchema, blockEditSchema], {
  error: (issue) => {
    if (issue.code !== 'invalid_union') return undefined;
    const [problem] = issue.errors[isRecord(issue.input) && 'block' in issue.input ? 1 : 0] ?? [];
    return problem && [...problem.path, problem.message.replace(/^Invalid input: /, '')].join(': ');
  },
});

export const editsSchema: z.ZodType<Edit[], readonly MemoryEdit[]> = limitedList(
  z.array(editSchema),
  MAX_EDITS,
  'a commit',
  'edits',
);

export const messageSchema = z.string().max(10_000);

export const isBlockEdit = (edit: Edit): edit is BlockEdit => 'block' in edit;
