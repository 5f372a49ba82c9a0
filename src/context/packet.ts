import { createHash } from 'node:crypto';
import * as z from 'zod';
import { canonicalJson, privacySchema, trustSchema } from '../base/index.ts';
import { taskSchema } from './task.ts';

/** A piece of a packet. The packet's text is the prefix, body and suffix of every part, concatenated. */
export const partSchema = z.object({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  kind: z.string(),
  trust: trustSchema,
  section: z.string(),
  prefix: z.string().describe('Headings and the opening fence'),
  body: z.string().describe('The content as it was written, apart from redaction and, in XML, what CDATA cannot hold'),
  suffix: z.string(),
  tool: z
    .object({ id: z.string(), name: z.string() })
    .optional()
    .describe('The tool call that this part makes or answers'),
  replay: z
    .object({
      model: z.string().describe('The model that wrote the part. No other model gets its reasoning or its metadata'),
      metadata: z.string().optional().describe("The provider's signatures and ids as JSON, which go back unscanned"),
      customKind: z.string().optional().describe('Set for content that only its provider understands'),
    })
    .optional()
    .describe('The data that must be sent back to the model between its tool calls'),
});
export type Part = z.infer<typeof partSchema>;

/** The place that a candidate comes from. */
const originSchema = z.object({
  path: z.string().optional(),
  startLine: z.int().optional(),
  endLine: z.int().optional(),
  symbols: z.array(z.string()).optional(),
  id: z
    .string()
    .optional()
    .describe(
      "The source's own id for it: the id of a memory item, a document, a message or a commit, or a block's name",
    ),
  profile: z.string().optional().describe('The profile that a memory item or a document comes from'),
  commitId: z.string().optional().describe('The commit that wrote a memory item or block'),
  version: z.int().optional(),
  tier: z.string().optional(),
  sessionId: z.string().optional(),
  name: z.string().optional().describe("A document's name"),
  heading: z.string().optional().describe('The headings above a passage'),
  page: z.int().optional(),
});
export type ItemOrigin = z.infer<typeof originSchema>;

const signalsSchema = z
  .object({ lexical: z.number(), embedding: z.number().optional(), reranker: z.number().optional() })
  .optional()
  .describe('With semantic retrieval: what each kind of signal adds to the log-odds that the score is made from');

export const itemSchema = originSchema.extend({
  kind: z
    .string()
    .describe(
      'block, memory, document, message, digest, reasoning, code, diff, tree, map, related, history, or the kind that an added source gives',
    ),
  tokens: z.int(),
  score: z.number().describe('From 0 to 1 within its section; 1 for what the task names'),
  signals: signalsSchema,
  reason: z.string(),
  part: z.int().describe('The index of the item in parts'),
});
export type PacketItem = z.infer<typeof itemSchema>;

const exclusionSchema = originSchema.extend({
  kind: z.string(),
  reason: z.string().describe('A fixed word, such as budget or forbidden_path'),
  detail: z.string().optional(),
  score: z.number().optional(),
  signals: signalsSchema,
  named: z.boolean().optional().describe('Whether the task asked for this by name'),
});
export type Exclusion = z.infer<typeof exclusionSchema>;

const secretsSchema = z.array(z.object({ kind: z.string(), fingerprint: z.string(), count: z.int() }));

const withheldSchema = z.array(
  z.object({
    part: z.enum(['result', 'line', 'diff']).describe("A tool's whole result, a line of a search, or a file's diff"),
    reason: z.enum(['forbidden', 'local_only']),
    path: z.string().nullable().describe('The path of the file, or null if only metadata is kept'),
    count: z.int(),
  }),
);

const foldedSchema = z.object({
  turns: z.int().describe('The last turn that the digest replaces, or 0 if there is no digest'),
  messages: z.int().describe('The number of messages that the digest replaces'),
  digestTokens: z.int(),
  digest: z
    .enum(['rules', 'model'])
    .optional()
    .describe("Whether the digest has only quotes, or the summarizer's notes too"),
  digestPacketId: z.string().optional().describe('The packet that the summarizer was sent'),
  droppedNotes: z
    .int()
    .optional()
    .describe('The number of notes that were dropped, because the turns do not support them or they did not fit'),
  fallback: z.string().optional().describe('Why the digest has no notes although there is a summarizer'),
  results: z.int().describe('How many later tool results were shortened'),
});
export type Folded = z.infer<typeof foldedSchema>;

const receiptSchema = z.object({
  tokenizer: z.string(),
  estimated: z.boolean().describe('True where the count is o200k_base plus a margin'),
  margin: z.number().nullable(),
  sections: z.array(z.object({ name: z.string(), tokens: z.int(), items: z.int() })),
  excluded: z.array(exclusionSchema).describe('The best candidates that were left out'),
  leftOut: z
    .record(z.string(), z.int())
    .describe('The number of candidates that were left out for each reason, listed or not'),
  unmatched: z
    .array(z.string())
    .optional()
    .describe(
      "The task's significant words that occur nowhere in scope, in lower case. Every built packet has the field",
    ),
  redactions: secretsSchema,
  localOnly: z.boolean().describe('Whether the packet holds content that is marked localOnly'),
  adopted: z
    .boolean()
    .optional()
    .describe("Present if the packet records a client's own request as it was sent, with nothing chosen or trimmed"),
  unscanned: z
    .int()
    .optional()
    .describe('The number of images, signatures and the like that passed without being scanned'),
  withheld: withheldSchema
    .optional()
    .describe('In an adopted packet: the tool output from forbidden and localOnly files that was withheld'),
  wouldMask: secretsSchema.optional().describe('In observe mode: the secrets that went out in clear'),
  wouldWithhold: withheldSchema
    .optional()
    .describe('In observe mode: the content of forbidden and localOnly files that was sent'),
  unenforced: z
    .array(z.enum(['withholding', 'binary', 'guard', 'restoring', 'maxTokens']))
    .optional()
    .describe('In an adopted packet: the rules that could not be applied'),
  folded: foldedSchema.optional().describe('Present if a long conversation was compacted'),
  notes: z.array(z.string()),
});
export type Receipt = z.infer<typeof receiptSchema>;

export const packetSchema = z.object({
  id: z.string(),
  hash: z.string(),
  createdAt: z.string(),
  parentId: z.string().nullable(),
  taskId: z.string(),
  taskType: z.string(),
  privacy: privacySchema,
  policy: z.object({ remoteAllowed: z.boolean(), redactions: z.int().describe('The number of distinct secrets') }),
  trust: trustSchema.describe('The lowest trust among the parts'),
  tokens: z.int(),
  text: z.string(),
  parts: z.array(partSchema),
  items: z.array(itemSchema).describe('The included items by section, and best first within each'),
  receipt: receiptSchema,
  task: taskSchema,
});
export type Packet = z.infer<typeof packetSchema>;

/** Returns the path of the file whose text an item shows. A `related` item only points to its file. */
export const shownPathOf = ({ kind, path }: Pick<PacketItem, 'kind' | 'path'>): string | undefined =>
  kind === 'related' ? undefined : path;

/** A packet before the ledger has given it an id and a time. */
export type PacketDraft = Omit<Packet, 'id' | 'createdAt'>;

export const packetSummarySchema = packetSchema
  .pick({ id: true, hash: true, createdAt: true, taskId: true, taskType: true, privacy: true, tokens: true })
  .extend({
    summary: z.string(),
    maxTokens: z.int(),
    redactions: z.int(),
    sentInClear: z.int().optional().describe('In observe mode: the number of secrets that went out unmasked'),
    actor: z.string(),
  });
export type PacketSummary = z.infer<typeof packetSummarySchema>;

export const textOf = (parts: readonly Part[]): string =>
  parts.map(({ prefix, body, suffix }) => prefix + body + suffix).join('');

/**
 * Hashes what a model would see and where the packet may be sent. Ids and times are left out, so equal builds have
 * equal hashes.
 */
export function packetHash({
  parts,
  privacy,
  policy,
  taskType,
}: Pick<Packet, 'parts' | 'privacy' | 'policy' | 'taskType'>) {
  return hashOfSerializedParts(serializeEach(parts), { privacy, policy, taskType });
}

/**
 * Serializes parts one at a time, because the JSON of a whole repository would take several times its size in memory.
 */
function* serializeEach(parts: readonly Part[]): Generator<string> {
  for (const part of parts) yield canonicalJson(part);
}

/** Returns a packet's hash from runs of parts in RFC 8785 form, so that a resent history need not be serialized again. */
export function hashOfSerializedParts(
  runs: Iterable<string | Buffer>,
  { privacy, policy, taskType }: Pick<Packet, 'privacy' | 'policy' | 'taskType'>,
): string {
  const hash = createHash('sha256').update('{"parts":[');
  let separator = '';
  for (const run of runs) {
    hash.update(separator).update(run);
    separator = ',';
  }
  return hash.update(`],"policy":${canonicalJson({ privacy, taskType, ...policy })},"version":1}`).digest('hex');
}
