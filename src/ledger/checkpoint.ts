import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import * as z from 'zod';
import { canonicalJson, isoTime, isWellFormed, type Keys, memoize, sha256 } from '../base/index.ts';
import type { Frontier } from './merkle.ts';

const hex = (bytes: number) =>
  z.string().regex(new RegExp(`^[0-9a-f]{${bytes * 2}}$`), `must be ${bytes} bytes in hex`);

export const hashSchema = hex(32);
export const signatureSchema = hex(64);

export const checkpointSchema = z.strictObject({
  type: z.literal('docket.checkpoint'),
  version: z.literal(1),
  profile: z.string(),
  size: z.int().nonnegative().describe('The number of entries'),
  root: hex(32).describe('The RFC 9162 Merkle root of the entries'),
  signedAt: z.string(),
  publicKey: hex(32),
  signature: hex(64).describe('Ed25519 over the RFC 8785 form of the other fields'),
});
export type Checkpoint = z.infer<typeof checkpointSchema>;

export const publicKeyHex = memoize(
  (key: KeyObject): string => Buffer.from(key.export({ format: 'jwk' }).x ?? '', 'base64url').toString('hex'),
  16,
);

/** Builds the fields of a checkpoint that its signature covers. */
export function signedFieldsOf(
  keys: Keys,
  profile: string,
  frontier: Frontier,
  at: number,
): Omit<Checkpoint, 'signature'> {
  return {
    type: 'docket.checkpoint',
    version: 1,
    profile,
    size: frontier.size,
    root: frontier.root().toString('hex'),
    signedAt: isoTime(at),
    publicKey: publicKeyHex(keys.publicKey),
  };
}

export function signCheckpoint(keys: Keys, profile: string, frontier: Frontier, at: number): Checkpoint {
  const statement = signedFieldsOf(keys, profile, frontier, at);
  const signature = sign(null, Buffer.from(canonicalJson(statement)), keys.signingKey);
  return { ...statement, signature: signature.toString('hex') };
}

/** Checks the signature against the key that the checkpoint itself names. The caller must check whose key that is. */
export const hasValidSignature = (checkpoint: Checkpoint): boolean => isSignedBy(checkpoint.publicKey, checkpoint);

/** Returns the fingerprint that people compare and pin, which is the SHA-256 of the public key's 32 bytes. */
export const fingerprintOf = (publicKey: string): string => sha256(Buffer.from(publicKey, 'hex'));

export function isSignedBy(publicKey: string, { signature, ...statement }: { signature: string }): boolean {
  if (!isWellFormed(statement)) return false;
  const x = Buffer.from(publicKey, 'hex').toString('base64url');
  const key = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' });
  return verify(null, Buffer.from(canonicalJson(statement)), key, Buffer.from(signature, 'hex'));
}
