import { compress } from './compression.ts';
import type { ProfileKit } from './profiles.ts';

/**
 * Redacts and compresses a large write's texts before the write takes its lock, which on SQLite stops every other writer.
 * The kit that it returns gives the same results as `kit`, and has them ready for these texts.
 */
export function kitPreparedFor(kit: ProfileKit, texts: readonly string[]): ProfileKit {
  const redacted = new Map([...new Set(texts)].map((text) => [text, kit.redact(text)]));
  const compressed = new Map([...redacted.values()].map(({ text }) => [text, compress(Buffer.from(text))]));
  return { ...kit, redact: (text) => redacted.get(text) ?? kit.redact(text), compressed };
}
