import * as z from 'zod';
import { isoTime, nameSchema, roleSchema, type TimeRange, trustSchema } from '../base/index.ts';

export const tierSchema = z.enum(['working', 'episodic', 'archival']);
export type Tier = z.infer<typeof tierSchema>;

/** An item with a lower confidence stays out of packets, and an agent cannot store it as archival. */
export const LOW_CONFIDENCE = 0.3;

export const provenanceSchema = z.object({
  trust: trustSchema,
  actor: z.string(),
  role: roleSchema,
  commitId: z.string(),
  sessionId: z.string().nullable(),
  derivedFrom: z.array(z.string()).describe('The ids of the items or messages that the value was made from'),
  promotedBy: z.string().nullable(),
});
export type Provenance = z.infer<typeof provenanceSchema>;

const MAX_METADATA_FIELDS = 100;

export const metadataSchema = z
  .record(
    nameSchema,
    z.union([z.string().max(2000), z.number(), z.boolean(), z.null()], 'must be a text, a number, true, false or null'),
  )
  .refine((fields) => Object.keys(fields).length <= MAX_METADATA_FIELDS, 'must have at most 100 fields');
export type Metadata = z.infer<typeof metadataSchema>;

/**
 * The content and fields of a block or an item at one version. A block has no tier, and leaves most fields at their
 * defaults.
 */
export interface MemoryValue {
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
  /** The time when the fact became true, if that differs from when it was written. */
  validFrom?: number | undefined;
  validUntil?: number | null | undefined;
  metadata?: Metadata | undefined;
  /** For a request to forget, the ids of the messages and items that it keeps out of recall. */
  hides?: string[] | undefined;
  provenance: Provenance;
  /** This is set if the value's texts have been erased. */
  erased?: true;
}

/** One version of a block or an item. store/tables.ts describes the fields, as the columns of `memory_revisions`. */
export interface Revision {
  id: number;
  commitId: string;
  target: string;
  version: number;
  base: number;
  sameAs: number;
  /** The value is null for a deletion. */
  value: MemoryValue | null;
  supersededBy: string | null;
  fromSeq: number | null;
  toSeq: number | null;
  isErased?: boolean;
}

export type LiveRevision = Revision & { value: MemoryValue };

export const hasValue = (revision: Revision | undefined): revision is LiveRevision => Boolean(revision?.value);

/** The change that a commit makes to one block or item. */
export interface MemoryChange {
  target: string;
  /** The target's current revision, if it has ever had one. */
  before: Revision | undefined;
  after: MemoryValue | null;
  supersededBy?: string | null;
  /** The `sameAs` of the earlier revision that this change restores. */
  restores?: number;
  /**
   * An import can bring earlier revisions, which join the history without ever being current here. `version` is then
   * the number to continue from.
   */
  past?: Pick<Revision, 'version' | 'value' | 'supersededBy'>[];
  version?: number;
}

const BLOCK_PREFIX = 'block:';

export const blockTarget = (name: string): string => BLOCK_PREFIX + name;

export const blockNameOf = (target: string): string | undefined =>
  target.startsWith(BLOCK_PREFIX) ? target.slice(BLOCK_PREFIX.length) : undefined;

export const describeTarget = (target: string): string =>
  target.startsWith(BLOCK_PREFIX) ? `block ${blockNameOf(target)}` : `item ${target.slice(0, 8)}`;

export const isExpired = ({ expiresAt }: Pick<MemoryValue, 'expiresAt'>, now: number): boolean =>
  expiresAt !== null && expiresAt <= now;

export const startOf = ({ validFrom, createdAt }: Pick<MemoryValue, 'validFrom' | 'createdAt'>): number =>
  validFrom ?? createdAt;

export const validityOf = (value: MemoryValue): TimeRange => ({
  since: startOf(value),
  until: value.validUntil ?? Number.POSITIVE_INFINITY,
});

export const hasEnded = (value: MemoryValue, now: number): boolean => validityOf(value).until <= now;

/** The tag of an episode that quotes a learned session, and of a summary of such episodes. */
export const CONVERSATION_TAG = 'conversation';

export const isConversationRecord = ({ tags, provenance }: Pick<MemoryValue, 'tags' | 'provenance'>): boolean =>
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
  validFrom: z.string().describe('The time when the fact became true. By default, the time when it was written'),
  validUntil: z.string().nullable().describe('The time when the fact stopped being true, or null while it still is'),
  metadata: metadataSchema.describe("The caller's own fields"),
  provenance: provenanceSchema,
});
export type Snapshot = z.infer<typeof snapshotSchema>;

export function snapshotOf(value: MemoryValue): Snapshot {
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
  profile: z.string().describe("The profile that owns the item, which differs from the caller's for an inherited item"),
  unfit: z.enum(['expired', 'low_confidence']).optional().describe('The reason why the item is left out of packets'),
});
export type MemoryItem = z.infer<typeof itemSchema>;

export function itemOf({ target, version, value }: LiveRevision, profile: string): MemoryItem {
  return { id: target, version, ...snapshotOf(value), tier: value.tier ?? 'archival', profile };
}
