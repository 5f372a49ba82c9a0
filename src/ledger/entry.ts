import * as z from 'zod';
import { hmac, roleSchema } from '../base/index.ts';

const detailsSchema = z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]));

/**
 * An entry's details hold only numbers, ids and fixed words. Text that a person or a model wrote belongs in a payload,
 * which can be erased.
 */
export type EntryDetails = z.infer<typeof detailsSchema>;

/** A ledger entry. Its RFC 8785 form is a leaf of the Merkle tree. */
export const entrySchema = z.strictObject({
  version: z.literal(1),
  profile: z.string(),
  seq: z.int().describe('The number of the entry, from 1 and without gaps'),
  at: z.string(),
  type: z.string(),
  subject: z.string().describe('The id of the packet or other thing that the entry is about'),
  caller: z.strictObject({
    actor: z.string(),
    role: roleSchema,
    surface: z.string(),
    sessionId: z.string().nullable(),
    requestId: z.string(),
    metadata: detailsSchema,
  }),
  details: detailsSchema,
  policy: z.string().describe('The hash of the policy in force'),
  payload: z
    .strictObject({ id: z.int(), commitment: z.string().describe("HMAC-SHA256 of the text under the payload's salt") })
    .nullable(),
});
export type LedgerEntry = z.infer<typeof entrySchema>;

/**
 * Computes an entry's seal, which is a keyed hash of its leaf. The Merkle root only shows that something changed, while
 * the seals show which entry, even if all hashes were recomputed.
 */
export const sealOf = (key: Buffer, leafHash: Buffer): Buffer => hmac(key, leafHash).subarray(0, 16);

export const AUDIT_READ = 'audit.read';
