export { isForbiddenPath } from './forbidden-paths.ts';
export { findPlaceholders, placeholderFor } from './placeholders.ts';
export { createRedactor, redact } from './redactor.ts';
export type { Finding, Redaction, RedactionRules, Redactor } from './types.ts';
