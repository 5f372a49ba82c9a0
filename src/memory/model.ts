import * as z from 'zod';
import { isoTime, nameSchema, type Period, roleSchema, trustSchema } from '../base/index.ts';

export const tierSchema = z.enum(['working', 'episodic', 'archival']);
export type Tier = z.infer<typeof tierSchema>;

/** Below this an item stays out of packets, and an agent cannot put it in the archive. */
export const LOW_CONFIDENCE = 0.3;

export const provenanceSchema = z.object({
  trust: trustSchema,
  actor: z.string(),
  role: roleSchema,
  commitId: z.string(),
  sessionId: z.string().nullable(),
  derivedFrom: z.array(z.string()).describe('The ids of the items or messages that it was made from'),
  promotedBy: z.string().nullable(),
});
export type Provenance = z.infer<typeof provenanceSchema>;

const MOST_METADATA_FIELDS = 100;

export const metadataSchema = z
  .record(
    nameSchema,
    z.union([z.string().max(2000), z.number(), z.boolean(), z.null()], 'must be a text, a number, true, false or null'),
  )
  .refine((fields) => Object.keys(fields).length <= MOST_METADATA_FIELDS, 'must have at most 100 fields');
export type Metadata = z.infer<typeof metadataSchema>;

/** What a block or an item is at one version. A block has no tier, and leaves most fields at their defaults. */
export interface Value {
  content: string;
  title: string | null;
  tags: string[];
  key: string | null;
  tier: Tier | null;
  namespace: string;
  confidence: number;
  pinned: boolean;
  createdAt: number;
  updatedAt: number;
  expiresAt: number | null;
  /** When it began to hold in the world, if that is not when it was written. */
  validFrom?: number | undefined;
  validUntil?: number | null | undefined;
  metadata?: Metadata | undefined;
  /** The ids of the messages and items that it keeps out of recall, if it is a request to forget. */
  hides?: string[] | undefined;
  provenance: Provenance;
  /** Its texts are gone for good. */
  erased?: true;
}

/** The columns of `memory_revisions` are described in store/tables.ts. */
export interface Revision {
  id: number;
  commitId: string;
  target: string;
  version: number;
  base: number;
  sameAs: number;
  /** Null for a deletion. */
  value: Value | null;
  supersededBy: string | null;
  fromSeq: number | null;
  toSeq: number | null;
  isErased?: boolean;
}

export type LiveRevision = Revision & { value: Value };

export const hasValue = (revision: Revision | undefined): revision is LiveRevision => Boolean(revision?.value);

/** What a commit does to one block or item. */
export interface Change {
  target: string;
  /** The revision that holds now, if there ever was one. */
  before: Revision | undefined;
  after: Value | null;
  supersededBy?: string | null;
  /** The `sameAs` of the revision that it brings back. */
  restores?: number;
  /** Of an import: earlier revisions that join the history without ever holding here, and the version to go on from. */
  past?: Pick<Revision, 'version' | 'value' | 'supersededBy'>[];
  version?: number;
}

const BLOCK_PREFIX = 'block:';

export const blockTarget = (name: string): string => BLOCK_PREFIX + name;

export const blockNameOf = (target: string): string | undefined =>
  target.startsWith(BLOCK_PREFIX) ? target.slice(BLOCK_PREFIX.length) : undefined;

export const describeTarget = (target: string): string =>
  target.startsWith(BLOCK_PREFIX) ? `block ${blockNameOf(target)}` : `item ${target.slice(0, 8)}`;

export const isExpired = ({ expiresAt }: Pick<Value, 'expiresAt'>, now: number): boolean =>
  expiresAt !== null && expiresAt <= now;

export const startOf = ({ validFrom, createdAt }: Pick<Value, 'validFrom' | 'createdAt'>): number =>
  validFrom ?? createdAt;

export const validityOf = (value: Value): Period => ({
  since: startOf(value),
  until: value.validUntil ?? Number.POSITIVE_INFINITY,
});

export const hasEnded = (value: Value, now: number): boolean => validityOf(value).until <= now;

/** The tag of an episode that quotes a learned session, and of a summary of such episodes. */
export const CONVERSATION_TAG = 'conversation';

export const isConversationRecord = ({ tags, provenance }: Pick<Value, 'tags' | 'provenance'>): boolean =>
  provenance.role === 'system' && tags.includes(CONVERSATION_TAG);

export const snapshotSchema = z.object({
  content: z.string(),
  title: z.string().nullable(),
  tags: z.array(z.string()),
  key: z.string().nullable(),
  tier: tierSchema.nullable(),
  namespace: z.string(),
  confidence: z.number(),
  pinned: z.boolean(),
  createdAt: z.string(),
  updatedAt: z.string(),
  expiresAt: z.string().nullable(),
  validFrom: z.string().describe('When it began to hold in the world. By default, when it was written'),
  validUntil: z.string().nullable().describe('When it stopped holding. Null while it still holds'),
  metadata: metadataSchema.describe("The caller's own fields"),
  provenance: provenanceSchema,
});
export type Snapshot = z.infer<typeof snapshotSchema>;

export function snapshotOf(value: Value): Snapshot {
  const { content, title, tags, key, tier, namespace, confidence, pinned, expiresAt, provenance } = value;
  return {
    content,
    title,
    tags,
    key,
    tier,
    namespace,
    confidence,
    pinned,
    createdAt: isoTime(value.createdAt),
    updatedAt: isoTime(value.updatedAt),
    expiresAt: expiresAt === null ? null : isoTime(expiresAt),
    validFrom: isoTime(startOf(value)),
    validUntil: value.validUntil == null ? null : isoTime(value.validUntil),
    metadata: value.metadata ?? {},
    provenance,
  };
}

export const itemSchema = snapshotSchema.extend({
  id: z.string(),
  version: z.int(),
  tier: tierSchema,
  profile: z.string().describe("Another than the caller's if it is inherited"),
  unfit: z.enum(['expired', 'low_confidence']).optional().describe('Why it gets into no packet'),
});
export type MemoryItem = z.infer<typeof itemSchema>;

export function itemOf({ target, version, value }: LiveRevision, profile: string): MemoryItem {
  return { id: target, version, ...snapshotOf(value), tier: value.tier ?? 'archival', profile };
}
