import * as z from 'zod';
import { canonicalJson, sha256 } from '../base/index.ts';
import { packetItemSchema, packetSchema, partSchema } from '../context/index.ts';
import { hashSchema, proofSchema } from '../ledger/index.ts';
import { messageSchema, sessionSchema } from '../sessions/index.ts';

const hash = hashSchema.describe('SHA-256 of the RFC 8785 form of the other fields of this object');

// These schemas are an allowlist. A field that is added to a session, message or packet stays out of packs until it is
// named here.

export const packSessionSchema = sessionSchema.pick({ id: true, title: true, createdAt: true, closedAt: true });

export const packMessageSchema = messageSchema.pick({
  seq: true,
  role: true,
  name: true,
  content: true,
  toolCalls: true,
  toolCallId: true,
  usedSources: true,
  trust: true,
  createdAt: true,
  erased: true,
} as const);

const packPartSchema = partSchema.pick({
  role: true,
  kind: true,
  trust: true,
  section: true,
  prefix: true,
  body: true,
  suffix: true,
  tool: true,
});

const packItemSchema = packetItemSchema.pick({
  kind: true,
  part: true,
  tokens: true,
  score: true,
  reason: true,
  path: true,
  startLine: true,
  endLine: true,
  id: true,
  version: true,
} as const);

export const packPacketSchema = packetSchema
  .pick({ id: true, createdAt: true, parentId: true, taskType: true, privacy: true, policy: true, tokens: true })
  .extend({
    packetHash: hashSchema,
    inherited: z
      .int()
      .optional()
      .describe('The number of leading parts that are omitted because they are the parts of the parent packet'),
    parts: z.array(packPartSchema),
    items: z.array(packItemSchema),
  });

export const packDocumentSchema = z
  .strictObject({
    type: z.literal('docket.context-pack'),
    version: z.literal(1),
    profile: z.string(),
    session: packSessionSchema.extend({ hash }),
    partial: z.boolean().describe('True if the session had messages before or after these'),
    messages: z.array(packMessageSchema.extend({ hash })),
    packets: z
      .array(packPacketSchema.extend({ hash }))
      .describe('The packets that the messages cite, except erased ones'),
    counts: z.strictObject({
      messages: z.int(),
      sources: z.int().describe('The number of distinct sources'),
      packets: z.int(),
    }),
    hash: hashSchema.describe('SHA-256 of the RFC 8785 form of all fields but hash, generatedAt and proof'),
    generatedAt: z.string(),
    proof: proofSchema,
  })
  .meta({ title: 'Docket context pack, version 1' });
export type PackDocument = z.infer<typeof packDocumentSchema>;

export type PackContent = Omit<PackDocument, 'hash' | 'generatedAt' | 'proof'>;

export const hashOfContent = (content: PackContent): string => sha256(canonicalJson(content));

export const countsOf = ({ messages, packets }: Pick<PackContent, 'messages' | 'packets'>): PackContent['counts'] => ({
  messages: messages.length,
  sources: new Set(messages.flatMap(({ usedSources }) => usedSources.map(({ hash }) => hash))).size,
  packets: packets.length,
});

export const PACK_ENTRY = 'pack.exported';

export const packJsonSchema = (): object => z.toJSONSchema(packDocumentSchema, { io: 'output' });
