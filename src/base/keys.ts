import { createPrivateKey, createPublicKey, type KeyObject, randomBytes } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, linkSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { DocketError, messageOf, systemCodeOf } from './errors.ts';
import { hmac, sha256 } from './hashing.ts';
import { newId } from './ids.ts';
import { decodeText } from './text.ts';

/** The keys of one store, which are kept in keys.json or derived from it. */
export interface Keys {
  /** The text of the keys.json that holds these keys. */
  readonly text: string;
  /** The Ed25519 key that signs checkpoints. */
  readonly signingKey: KeyObject;
  readonly publicKey: KeyObject;
  /** The public keys from before each rotation, in hex and oldest first. */
  readonly retired: readonly string[];
  /** A hash that identifies this set of keys without revealing them. */
  readonly fingerprint: string;
  /** The key for code indexes, which belong to a project and not to a profile. */
  readonly indexKey: Buffer;
  /** The key that seals the console's sign-in cookies. */
  readonly cookieKey: Buffer;
  /** The key that encrypts each profile's own keys in the store. */
  readonly wrappingKey: Buffer;
  /** Derives the secret for a new profile. An existing profile keeps its secret when the keys are rotated. */
  secretOf(profile: string): Buffer;
}

const KEY_BYTES = 32;
// The PKCS #8 header of an Ed25519 seed (RFC 8410).
const ED25519_HEADER = Buffer.from('302e020100300506032b657004220420', 'hex');

export const readKeys = (path: string): Keys =>
  parseKeys(() => decodeText(readFileSync(path)) ?? '', `the key file ${path}`);

export function parseKeys(read: () => string, origin: string): Keys {
  try {
    return keysIn(read());
  } catch (error) {
    // A syntax error's message is left out, because it quotes the text around the error, which here is a key.
    const why = error instanceof SyntaxError ? 'it is not JSON' : messageOf(error);
    throw new DocketError('storage_error', `Cannot read ${origin}: ${why}`, {
      hint: 'Restore it from a backup. New keys would not open the existing store.',
    });
  }
}

export function newKeys(retired: readonly string[] = []): Keys {
  const fresh = () => randomBytes(KEY_BYTES).toString('base64');
  const file = { version: 1, signing: fresh(), root: fresh(), ...(retired.length > 0 && { retired }) };
  return keysIn(`${JSON.stringify(file, null, 2)}\n`);
}

/**
 * Writes a key file durably, unless one exists. If several processes try at once, one wins and none sees a partial
 * file.
 */
export function createKeyFile(path: string, keys?: Keys): void {
  if (existsSync(path)) return;
  const draft = `${path}.${newId()}`;
  try {
    writeFileSync(draft, (keys ?? newKeys()).text, { mode: 0o600, flush: true });
    linkSync(draft, path);
    syncFolder(dirname(path));
  } catch (cause) {
    if (systemCodeOf(cause) === 'EEXIST') return;
    throw new DocketError('storage_error', `Cannot write the key file ${path}: ${messageOf(cause)}`, { cause });
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Syncs a folder, so that a new file's name survives a power cut. Windows cannot open a folder, and needs no sync. */
export function syncFolder(folder: string): void {
  if (process.platform === 'win32') return;
  const handle = openSync(folder, 'r');
  try {
    fsyncSync(handle);
  } finally {
    closeSync(handle);
  }
}

function decodeKey(value: unknown): Buffer {
  const key = Buffer.from(typeof value === 'string' ? value : '', 'base64');
  if (key.length !== KEY_BYTES) throw new Error('a key is missing or has the wrong length');
  return key;
}

function keysIn(text: string): Keys {
  const { version, retired = [], ...file }: Record<string, unknown> = JSON.parse(text);
  if (version !== 1) throw new Error('its version is unknown');
  if (!Array.isArray(retired)) throw new Error('its retired keys are not a list');
  const [seed, root] = [decodeKey(file.signing), decodeKey(file.root)];
  const signingKey = createPrivateKey({ key: Buffer.concat([ED25519_HEADER, seed]), format: 'der', type: 'pkcs8' });
  return {
    text,
    signingKey,
    publicKey: createPublicKey(signingKey),
    retired,
    fingerprint: sha256(Buffer.concat([hmac(seed, 'fingerprint'), hmac(root, 'fingerprint')])).slice(0, 32),
    indexKey: hmac(root, 'code-index'),
    cookieKey: hmac(root, 'cookie'),
    wrappingKey: hmac(root, 'wrapping'),
    secretOf: (profile) => hmac(root, `profile:${profile}`),
  };
}
