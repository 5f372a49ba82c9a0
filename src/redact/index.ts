export { hideApiKey } from './api-key.ts';
export { isForbiddenPath } from './forbidden-paths.ts';
export { redactNamed } from './named-values.ts';
export { findPlaceholders, placeholderFor, replaceRanges } from './placeholders.ts';
export { looksRandom } from './randomness.ts';
export { createRedactor, redact } from './redactor.ts';
export type { Finding, Redaction, RedactionRules, Redactor } from './types.ts';
