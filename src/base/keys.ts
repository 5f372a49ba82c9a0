import { createPrivateKey, createPublicKey, type KeyObject, randomBytes } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { DocketError, messageOf, systemCodeOf } from './errors.ts';
import { hmac, sha256 } from './hashing.ts';
import { newId } from './ids.ts';
import { decodeText } from './text.ts';

/** Each use has a key of its own, so that a value made for one says nothing about another. */
export type KeyPurpose = 'placeholder' | 'payload' | 'term' | 'seal';

export interface Keys {
  /** Ed25519, for checkpoints. */
  readonly signingKey: KeyObject;
  readonly publicKey: KeyObject;
  /** Tells one set of keys from another, and reveals neither. */
  readonly fingerprint: string;
  /** For code indexes, which belong to a project and not to a profile. */
  readonly indexKey: Buffer;
  /** For the console's sign-in cookies. */
  readonly cookieKey: Buffer;
  ofProfile(profile: string, purpose: KeyPurpose): Buffer;
}

const KEY_BYTES = 32;
// The PKCS #8 header of an Ed25519 seed (RFC 8410).
const ED25519_HEADER = Buffer.from('302e020100300506032b657004220420', 'hex');

export const readKeys = (path: string): Keys =>
  parseKeys(() => decodeText(readFileSync(path)) ?? '', `the key file ${path}`);

export function parseKeys(read: () => string, origin: string): Keys {
  try {
    const file: { version?: unknown; signing?: unknown; root?: unknown } = JSON.parse(read());
    if (file.version !== 1) throw new Error('its version is unknown');
    return deriveKeys(decodeKey(file.signing), decodeKey(file.root));
  } catch (error) {
    // A syntax error quotes the text around it, and here that is a key.
    const why = error instanceof SyntaxError ? 'it is not JSON' : messageOf(error);
    throw new DocketError('storage_error', `Cannot read ${origin}: ${why}`, {
      hint: 'Restore it from a backup. New keys would not open the existing store.',
    });
  }
}

/** Of several processes that do this at once, one wins, and none sees half a file. */
export function createKeyFile(path: string): void {
  if (existsSync(path)) return;
  const draft = `${path}.${newId()}`;
  const fresh = () => randomBytes(KEY_BYTES).toString('base64');
  try {
    const content = `${JSON.stringify({ version: 1, signing: fresh(), root: fresh() }, null, 2)}\n`;
    writeFileSync(draft, content, { mode: 0o600, flush: true });
    linkSync(draft, path);
  } catch (cause) {
    if (systemCodeOf(cause) === 'EEXIST') return;
    throw new DocketError('storage_error', `Cannot write the key file ${path}: ${messageOf(cause)}`, { cause });
  } finally {
    rmSync(draft, { force: true });
  }
}

function decodeKey(value: unknown): Buffer {
  const key = Buffer.from(typeof value === 'string' ? value : '', 'base64');
  if (key.length !== KEY_BYTES) throw new Error('a key is missing or has the wrong length');
  return key;
}

function deriveKeys(seed: Buffer, root: Buffer): Keys {
  const signingKey = createPrivateKey({ key: Buffer.concat([ED25519_HEADER, seed]), format: 'der', type: 'pkcs8' });
  return {
    signingKey,
    publicKey: createPublicKey(signingKey),
    fingerprint: sha256(Buffer.concat([hmac(seed, 'fingerprint'), hmac(root, 'fingerprint')])).slice(0, 32),
    indexKey: hmac(root, 'code-index'),
    cookieKey: hmac(root, 'cookie'),
    ofProfile: (profile, purpose) => hmac(hmac(root, `profile:${profile}`), purpose),
  };
}
