import { type Config, canonicalJson, configAsData, hmac, memoize, sha256, termHasher } from '../base/index.ts';
import { createRedactor, type RedactionRules, type Redactor } from '../redact/index.ts';

/**
 * A profile's redactor, keys and keyed hash functions. They are derived from the profile's secret and the user's
 * config.
 */
export interface ProfileServices {
  readonly name: string;
  readonly payloadKey: Buffer;
  readonly sealKey: Buffer;
  /** Masks secrets, and makes the text well-formed so that it can be hashed and stored. */
  readonly redact: Redactor;
  /** Maps each text that was compressed before its write began to the bytes to store. */
  readonly compressed?: ReadonlyMap<string, Buffer>;
  /** Builds a redactor like `redact` that also applies further rules, such as a project's. */
  redactorWith(rules: readonly RedactionRules[]): Promise<Redactor>;
  /** Returns the keyed hash that an index stores in place of a search term or a reference. */
  hashTerm(term: string): number;
  /** Returns the hash of the user's config together with `more`, such as a project's config. */
  policyHash(more?: unknown): string;
}

/**
 * Derives the key for one use of a profile's secret. Each use has its own key, so that a value made for one reveals
 * nothing about another.
 */
export const keyFor = (secret: Buffer, purpose: 'placeholder' | 'payload' | 'term' | 'seal'): Buffer =>
  hmac(secret, purpose);

/** Caches each config's serialized form, because every profile of a server hashes the same config. */
const serializedConfigs = new WeakMap<Config, string>();

function serializePolicy(config: Config, more: unknown): string {
  const json = serializedConfigs.get(config) ?? canonicalJson(configAsData(config));
  serializedConfigs.set(config, json);
  return `{"config":${json}${more === undefined ? '' : `,"more":${canonicalJson(more)}`}}`;
}

export async function createProfileServices(name: string, secret: Buffer, config: Config): Promise<ProfileServices> {
  const placeholderKey = keyFor(secret, 'placeholder');
  const sealKey = keyFor(secret, 'seal');
  const makeRedactor = async (more: readonly RedactionRules[]): Promise<Redactor> => {
    const all = [config.redaction, ...more];
    const redactor = await createRedactor(placeholderKey, {
      patterns: all.flatMap((rules) => rules.patterns ?? []),
      values: all.flatMap((rules) => rules.values ?? []),
      personal: [...new Set(all.flatMap((rules) => rules.personal ?? []))],
      allow: config.redaction.allow,
    });
    return (text) => redactor(text.toWellFormed());
  };
  // Equal rules return the same function, because a file's masked lines are cached under the redactor that made them.
  const redactorOf = memoize((rules: string) => makeRedactor(JSON.parse(rules)), 20);
  const redactorWith = (more: readonly RedactionRules[]) => redactorOf(JSON.stringify(more));
  // The hash is keyed, because a config can hold secrets that anyone could guess against a plain hash.
  const hashPolicy = (more: unknown) => sha256(hmac(sealKey, serializePolicy(config, more)));
  const ownPolicy = hashPolicy(undefined);
  return {
    name,
    payloadKey: keyFor(secret, 'payload'),
    sealKey,
    redact: await redactorWith([]),
    redactorWith,
    hashTerm: termHasher(keyFor(secret, 'term')),
    policyHash: (more?: unknown) => (more === undefined ? ownPolicy : hashPolicy(more)),
  };
}
