import { placeholderFor } from './placeholders.ts';
import type { Redaction, Redactor } from './types.ts';

const MAX_VALUE_LENGTH = 500;

/**
 * Redacts the value of a field, which may be a secret only because of the field's name. Offsets are relative to the
 * value.
 */
export function redactNamed(redact: Redactor, name: string, value: string): Redaction {
  const alone = redact(value);
  if (name === '' || alone.findings.length > 0 || value.length > MAX_VALUE_LENGTH) return alone;
  const [finding] = redact(`${JSON.stringify(name)}: ${JSON.stringify(value)}`).findings.filter(
    ({ start }) => start > name.length + 2,
  );
  return finding ? { text: placeholderFor(finding), findings: [{ ...finding, start: 0, end: value.length }] } : alone;
}
