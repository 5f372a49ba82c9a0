import { createHmac, hash } from 'node:crypto';
import canonicalize from 'canonicalize';
import { isRecord } from './collections.ts';

const isWellFormedText = (value: unknown): boolean => typeof value === 'string' && value.isWellFormed();

/** Serialises a value as canonical JSON (RFC 8785), so that equal values have equal hashes. */
export function canonicalJson(value: unknown): string {
  if (isWellFormedText(value)) return JSON.stringify(value);
  // A record of texts, such as a packet's part, needs only its keys in order. `canonicalize` would check each character.
  if (isRecord(value) && Object.getPrototypeOf(value) === Object.prototype) {
    const keys = Object.keys(value).sort();
    if (keys.every((key) => key.isWellFormed() && isWellFormedText(value[key]))) return JSON.stringify(value, keys);
  }
  const json = canonicalize(value);
  if (json === undefined) throw new TypeError('The value has no JSON form');
  return json;
}

/** Whether a value has no lone surrogate in any string or key. Canonical JSON cannot represent one. */
export const isWellFormed = (value: unknown): boolean =>
  typeof value === 'string'
    ? value.isWellFormed()
    : Object.entries(value ?? {}).every(([key, inner]) => key.isWellFormed() && isWellFormed(inner));

export const sha256 = (data: string | Uint8Array): string => hash('sha256', data, 'hex');

export const hmac = (key: Uint8Array, data: string | Uint8Array): Buffer =>
  createHmac('sha256', key).update(data).digest();

/** Works like `hmac`, and is faster where no Buffer is needed. */
export const hmacHex = (key: Uint8Array, data: string): string => createHmac('sha256', key).update(data).digest('hex');

const derivedKeys = new WeakMap<Buffer, Map<string, Buffer>>();

/** Derives a key for one purpose. The result is cached for as long as the Buffer `key` is in use. */
export function derivedKey(key: Buffer, purpose: string): Buffer {
  const known = derivedKeys.get(key) ?? new Map<string, Buffer>();
  const derived = known.get(purpose) ?? hmac(key, purpose);
  derivedKeys.set(key, known.set(purpose, derived));
  return derived;
}
