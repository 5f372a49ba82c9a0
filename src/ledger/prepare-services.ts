import { compress } from './compression.ts';
import type { ProfileServices } from './profile-services.ts';

/**
 * Redacts and compresses a write's texts before the write takes its lock, which on SQLite stops every other
 * writer. Returns services that behave like `profileServices`, but have the results for these texts cached.
 */
export function prepareServices(
  profileServices: ProfileServices,
  { texts = [], areRaw }: { texts?: readonly string[]; areRaw?: true },
): ProfileServices {
  const redacted = new Map([...new Set(areRaw ? texts : [])].map((text) => [text, profileServices.redact(text)]));
  const stored = new Set(texts.map((text) => redacted.get(text)?.text ?? text));
  const compressed = new Map([...stored].map((text) => [text, compress(Buffer.from(text))]));
  return { ...profileServices, redact: (text) => redacted.get(text) ?? profileServices.redact(text), compressed };
}
