import * as z from 'zod';
import { canonicalJson, hmac } from '../base/index.ts';
import { checkpointSchema, hashSchema, hasValidSignature } from './checkpoint.ts';
import { entrySchema } from './entry.ts';
import { leafHash, rootFromPath } from './merkle.ts';

/** A proof that a signed ledger holds an entry which commits to a text. It can be checked without the store. */
export const proofSchema = z.strictObject({
  entry: entrySchema,
  salt: z
    .string()
    .regex(/^[0-9a-f]{32}$/)
    .describe("The key of the HMAC in the entry's commitment"),
  path: z.array(hashSchema).describe('The RFC 9162 inclusion proof of the entry'),
  checkpoint: checkpointSchema,
});
export type Proof = z.infer<typeof proofSchema>;

export const commitsTo = ({ entry, salt }: Proof, text: string): boolean =>
  hmac(Buffer.from(salt, 'hex'), text).toString('hex') === entry.payload?.commitment;

export function proofProblems({ entry, path, checkpoint }: Proof): string[] {
  if (!hasValidSignature(checkpoint)) return ['The checkpoint was changed: its signature does not hold'];
  const root = rootFromPath(
    leafHash(canonicalJson(entry)),
    entry.seq - 1,
    checkpoint.size,
    path.map((hash) => Buffer.from(hash, 'hex')),
  );
  return root?.toString('hex') === checkpoint.root ? [] : ['The ledger entry or its inclusion proof was changed'];
}
