import { compress } from './compression.ts';
import type { ProfileKit } from './profiles.ts';

/**
 * Redacts and compresses a large write's texts before the write takes its lock, which on SQLite stops every other writer.
 * The kit that it returns gives the same results as `kit`, and has them ready for these texts.
 */
export function kitPreparedFor(
  kit: ProfileKit,
  { texts = [], areRaw }: { texts?: readonly string[]; areRaw?: true },
): ProfileKit {
  const redacted = new Map([...new Set(areRaw ? texts : [])].map((text) => [text, kit.redact(text)]));
  const stored = new Set(texts.map((text) => redacted.get(text)?.text ?? text));
  const compressed = new Map([...stored].map((text) => [text, compress(Buffer.from(text))]));
  return { ...kit, redact: (text) => redacted.get(text) ?? kit.redact(text), compressed };
}
