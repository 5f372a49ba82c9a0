import { DocketError, hmac, PERSONAL_KINDS } from '../base/index.ts';
import { chpasswdPasswords } from './chpasswd.ts';
import { ignoringColours, withAndWithoutColours } from './colour-codes.ts';
import { commandPasswords } from './commands.ts';
import { type CuedDetector, combineDetectors } from './cues.ts';
import { headerCredentials } from './http-headers.ts';
import { KIND } from './kinds.ts';
import { callSecrets } from './known-calls.ts';
import { kubernetesSecrets } from './kubernetes-secrets.ts';
import { withAndWithoutLinePrefixes } from './line-prefixes.ts';
import { MARKED_FORMATS, markedTokens } from './marked-tokens.ts';
import { type MaskingRules, mask } from './masking.ts';
import { findSecretsByNonAsciiNames, namedSecrets } from './named-secrets.ts';
import { personalDetector } from './personal/index.ts';
import { FINGERPRINT_LENGTH } from './placeholders.ts';
import { findPrefixedTokens } from './prefixed-tokens.ts';
import { privateKeys } from './private-keys.ts';
import type { Redaction, RedactionRules, Redactor } from './types.ts';
import { urlCredentials } from './url-credentials.ts';
import { patternDetectors, valueDetector } from './user-rules.ts';
import { VENDOR_FORMATS } from './vendor-formats.ts';
import { vendorTokens } from './vendor-tokens.ts';

const BUILT_IN_DETECTORS: readonly CuedDetector[] = [
  privateKeys,
  vendorTokens,
  markedTokens,
  urlCredentials,
  headerCredentials,
  commandPasswords,
  chpasswdPasswords,
  callSecrets,
  namedSecrets,
  kubernetesSecrets,
];
const findCuedSecrets = combineDetectors(BUILT_IN_DETECTORS);
const findBuiltInSecrets = ignoringColours(
  withAndWithoutLinePrefixes((text) =>
    findCuedSecrets(text).concat(findSecretsByNonAsciiNames(text), findPrefixedTokens(text)),
  ),
);
const BUILT_IN_KINDS: ReadonlySet<string> = new Set([
  ...Object.values(KIND),
  ...PERSONAL_KINDS,
  ...[...VENDOR_FORMATS, ...MARKED_FORMATS].map(({ kind }) => kind),
]);
const KEYLESS: MaskingRules = { detectors: [findBuiltInSecrets], couldWrite: ({ kind }) => BUILT_IN_KINDS.has(kind) };

/**
 * Masks the secrets in a text by the built-in rules, without a store. Placeholders name only the kind of secret.
 *
 * @example
 * import { redact } from 'docket-context';
 *
 * const { text, findings } = redact(`DATABASE_URL=${process.env.DATABASE_URL}`);
 */
export function redact(text: string): Redaction {
  return mask(requireString(text), KEYLESS);
}

/** Creates a redactor that adds a user's rules to the built-in ones, and fingerprints each secret with `key`. */
export async function createRedactor(key: Uint8Array, rules: RedactionRules = {}): Promise<Redactor> {
  const { patterns = [], values = [], allow = [], personal = [] } = rules;
  const ownKinds = new Set(patterns.map(({ kind }) => kind));
  const secretValues = new Set(values);
  const masking: MaskingRules = {
    detectors: [
      ...(await patternDetectors(patterns)).map(withAndWithoutColours),
      findBuiltInSecrets,
      ...(values.length > 0 ? [withAndWithoutColours(valueDetector(values))] : []),
      ...(await Promise.all(personal.map(personalDetector))).map(ignoringColours),
    ],
    couldWrite: ({ kind, fingerprint }) =>
      (BUILT_IN_KINDS.has(kind) || ownKinds.has(kind)) && !(fingerprint && secretValues.has(fingerprint)),
    fingerprintOf: (secret) => hmac(key, secret).toString('hex').slice(0, FINGERPRINT_LENGTH),
    allowed: new Set(allow.map((fingerprint) => fingerprint.toLowerCase())),
  };
  return (text) => mask(requireString(text), masking);
}

function requireString(text: unknown): string {
  if (typeof text === 'string') return text;
  throw new DocketError(
    'invalid_input',
    `The text to redact must be a string, not ${text === null ? 'null' : typeof text}`,
  );
}
