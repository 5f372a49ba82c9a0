import { createHmac, hash } from 'node:crypto';
import canonicalize from 'canonicalize';

/** JSON in the one spelling that RFC 8785 allows, so that equal values hash alike. */
export function canonicalJson(value: unknown): string {
  if (typeof value === 'string' && value.isWellFormed()) return JSON.stringify(value);
  const json = canonicalize(value);
  if (json === undefined) throw new TypeError('The value has no JSON form');
  return json;
}

/** RFC 8785 has no form for a lone surrogate. */
export const isWellFormed = (value: unknown): boolean =>
  typeof value === 'string'
    ? value.isWellFormed()
    : Object.entries(value ?? {}).every(([key, inner]) => key.isWellFormed() && isWellFormed(inner));

export const sha256 = (data: string | Uint8Array): string => hash('sha256', data, 'hex');

export const hmac = (key: Uint8Array, data: string | Uint8Array): Buffer =>
  createHmac('sha256', key).update(data).digest();
