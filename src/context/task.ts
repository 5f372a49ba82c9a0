import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import {
  camelCase,
  globsSchema,
  isRecord,
  isTokenizerFile,
  limit,
  maxItemsSchema,
  maxTokensSchema,
  nameSchema,
  pathRulesSchema,
  privacySchema,
  readDocument,
  tokenMarginSchema,
  validate,
} from '../base/index.ts';
import { isGitUrl } from './git-url.ts';

const MAX_SUMMARY_BYTES = 16 * 1024 * 1024;

export const taskTextSchema = z
  .string()
  .refine((text) => Buffer.byteLength(text) <= MAX_SUMMARY_BYTES, limit('is longer than 16 MiB'));

export const toolNameSchema = z.string().regex(/^[\w-]{1,64}$/, 'must be up to 64 letters, digits, _ and -');

const toolOfferSchema = z.strictObject({
  name: toolNameSchema,
  description: z.string().default(''),
  inputSchema: z.record(z.string(), z.unknown()).describe('A JSON Schema'),
});
export type ToolOffer = z.output<typeof toolOfferSchema>;

const formatSchema = z.enum(['markdown', 'xml']);

/** The budget of a task without a limit. It is the largest number that an integer column holds on both databases. */
export const NO_BUDGET = 2 ** 31 - 1;

export const taskFieldsSchema = z.strictObject({
  summary: taskTextSchema.optional(),
  instructions: taskTextSchema.optional(),
  inputs: z
    .array(z.strictObject({ title: nameSchema, text: taskTextSchema, external: z.boolean().optional() }))
    .max(1000)
    .optional(),
  tools: z.array(toolOfferSchema).max(1000).optional(),
  parent: nameSchema.optional(),
  project: z.string().min(1, 'must not be empty').optional(),
  taskId: z.preprocess((id: string | number) => (typeof id === 'number' ? String(id) : id), nameSchema).optional(),
  taskType: nameSchema.optional(),
  privacy: privacySchema.optional(),
  roots: globsSchema.optional(),
  include: globsSchema.optional(),
  exclude: pathRulesSchema.optional(),
  files: globsSchema.optional(),
  diff: z.union([z.boolean(), nameSchema], 'must be true, or a git revision in quotes').optional(),
  tree: z.boolean().optional(),
  target: nameSchema.optional(),
  fill: z.boolean().optional().describe('Uses the whole budget, even after relevance ends'),
  map: z
    .boolean()
    .optional()
    .describe('A map of the project in place of a search. By default, only for a request for an overview'),
  all: z.boolean().optional().describe('Every file in scope, with no budget unless one is given'),
  format: formatSchema.optional().describe('The layout of the text. The default is markdown'),
  maxTokens: maxTokensSchema.optional(),
  maxItems: maxItemsSchema.optional(),
  sessionId: nameSchema.optional(),
  memory: z.boolean().optional(),
  documents: z
    .boolean()
    .optional()
    .describe('Whether documents are searched. By default they are, unless memory is off'),
  recall: z.boolean().optional(),
  recallTools: z.boolean().optional(),
  local: z.boolean().optional(),
  model: nameSchema.optional(),
  tokenizer: z.string().min(1, 'must not be empty').optional(),
  tokenMargin: tokenMarginSchema.optional(),
});

/** The input that describes what a packet is for. docs/context.md describes each field. */
export type TaskInput = z.input<typeof taskFieldsSchema>;
export type TaskFields = z.output<typeof taskFieldsSchema>;

const ALIASES = new Map([
  ['id', 'taskId'],
  ['type', 'taskType'],
  ['targetSymbol', 'target'],
]);

/**
 * The schema of a task. It also accepts keys in snake_case and the keys in `ALIASES`. Unknown keys keep their spelling,
 * so that the error shows them as typed.
 */
export const taskInputSchema = z.preprocess((input: TaskInput, context) => {
  if (!isRecord(input)) return input;
  const task = new Map<string, unknown>();
  for (const [key, value] of Object.entries(input)) {
    if (value === undefined) continue;
    const name = ALIASES.get(camelCase(key)) ?? camelCase(key);
    if (task.has(name)) context.addIssue({ code: 'custom', path: [key], message: `${name} is given twice` });
    task.set(Object.hasOwn(taskFieldsSchema.shape, name) ? name : key, value);
  }
  return Object.fromEntries(task);
}, taskFieldsSchema);

/**
 * Reads a task from a YAML or JSON file. Its `project` and `tokenizer` are relative to that file.
 *
 * @example
 * import { readTaskSpec } from 'docket-context';
 *
 * const packet = await client.context.build(await readTaskSpec('task.yaml'));
 */
export async function readTaskSpec(path: string): Promise<TaskInput> {
  const { value, origin } = await readDocument(path);
  const task = validate(taskInputSchema, value, origin);
  resolveTaskPaths(task, path);
  return task;
}

/** Resolves a task's relative paths against the folder of the file that the task was read from. */
export function resolveTaskPaths(task: TaskFields, path: string): void {
  if (task.project && !isGitUrl(task.project)) task.project = resolve(dirname(path), task.project);
  if (task.tokenizer && isTokenizerFile(task.tokenizer)) task.tokenizer = resolve(dirname(path), task.tokenizer);
}

/** A task with every default filled in and its text redacted. */
export const taskSchema = z.object({
  id: z.string(),
  type: z.string(),
  summary: z.string(),
  project: z.string().nullable(),
  privacy: privacySchema,
  local: z.boolean().describe('Whether content marked localOnly may get in'),
  roots: z.array(z.string()),
  include: z.array(z.string()),
  exclude: z.array(z.string()),
  files: z.array(z.string()),
  diff: z.string().nullable(),
  tree: z.boolean(),
  target: z.string().nullable(),
  fill: z.boolean().optional().describe('Present only where the task asked for the whole budget to be used'),
  map: z.boolean().optional().describe('Present only where the task asked for the map, or ruled it out'),
  all: z.boolean().optional().describe('Present only where the task asked for every file in scope'),
  format: formatSchema.optional().describe('Present only where the text is not Markdown'),
  maxTokens: z.int().describe(`${NO_BUDGET} where a task for every file has no budget`),
  maxItems: z.int().nullable(),
  sessionId: z.string().nullable(),
  memory: z.boolean(),
  documents: z.boolean().optional().describe('Present only where the task asked for documents, or ruled them out'),
  recall: z.boolean(),
  recallTools: z.boolean(),
  model: z.string().nullable(),
});
export type Task = z.infer<typeof taskSchema>;
