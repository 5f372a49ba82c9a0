import type { Caller } from '../base/index.ts';
import type { LedgerEntry } from './entry.ts';
import { ERASED } from './payloads.ts';
import type { View } from './view.ts';

/**
 * The metadata fields with personal data. An entry can never change, so they are stored encrypted, and erasing the
 * profile destroys their key.
 */
const PERSONAL_FIELDS = ['client', 'userAgent'];
const ENCRYPTED = 'encrypted:';

/** Returns a caller as its entries record it, with secrets masked and personal fields encrypted. */
export function recordCaller({ profileServices: { redact }, cipher }: View, caller: Caller): LedgerEntry['caller'] {
  const { actor, role, surface, sessionId, requestId, metadata } = caller;
  const fields = Object.entries(metadata).map(([key, value]) => {
    if (typeof value !== 'string') return [redact(key).text, value];
    // A value is scanned with its key, since it may be a secret only by its name.
    const label = `${key}: `;
    const masked = redact(label + value).text;
    const text = masked.startsWith(label) ? masked.slice(label.length) : masked;
    if (!caller.key || !PERSONAL_FIELDS.includes(key)) return [redact(key).text, text];
    return [key, ENCRYPTED + cipher.encrypt(Buffer.from(text), key).toString('base64url')];
  });
  return { actor, role, surface, sessionId, requestId, metadata: Object.fromEntries(fields) };
}

/** Decrypts an entry's personal fields for display. If it has any, the result is not the text that was hashed. */
export async function withPersonalFields({ cipher }: View, entry: LedgerEntry): Promise<LedgerEntry> {
  const metadata = { ...entry.caller.metadata };
  for (const key of PERSONAL_FIELDS) {
    const value = metadata[key];
    if (typeof value !== 'string' || !value.startsWith(ENCRYPTED)) continue;
    const text = await cipher.tryDecryptUnlessErased(Buffer.from(value.slice(ENCRYPTED.length), 'base64url'), key);
    metadata[key] = text?.toString() ?? ERASED;
  }
  return { ...entry, caller: { ...entry.caller, metadata } };
}
