import { createCipheriv, createDecipheriv } from 'node:crypto';
import { pooledRandomBytes } from './ids.ts';

const [NONCE_BYTES, TAG_BYTES] = [12, 16];

/**
 * Encrypts with AES-256-GCM, and returns the nonce, the ciphertext and the tag in one buffer. `context` is
 * authenticated but not stored, so a ciphertext that is moved to another row no longer decrypts.
 */
export function encrypt(key: Buffer, plain: Buffer, context: string): Buffer {
  const nonce = pooledRandomBytes(NONCE_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, nonce).setAAD(Buffer.from(context));
  return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

/** Reverses `encrypt`. Returns undefined if the key or the context is wrong, or if the bytes were changed. */
export function decrypt(key: Buffer, stored: Buffer, context: string): Buffer | undefined {
  if (stored.length < NONCE_BYTES + TAG_BYTES) return undefined;
  const decipher = createDecipheriv('aes-256-gcm', key, stored.subarray(0, NONCE_BYTES))
    .setAAD(Buffer.from(context))
    .setAuthTag(stored.subarray(-TAG_BYTES));
  const plain = decipher.update(stored.subarray(NONCE_BYTES, -TAG_BYTES));
  try {
    decipher.final();
    return plain;
  } catch {
    return undefined;
  }
}
