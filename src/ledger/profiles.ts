import { type Config, canonicalJson, configAsData, hmac, memoize, sha256, termHasher } from '../base/index.ts';
import { createRedactor, type RedactionRules, type Redactor } from '../redact/index.ts';

/** What follows from a profile's key and the user's config. */
export interface ProfileKit {
  readonly name: string;
  readonly payloadKey: Buffer;
  readonly sealKey: Buffer;
  /** Masks secrets, and makes the text well-formed so that it can be hashed and stored. */
  readonly redact: Redactor;
  /** The stored form of texts that were compressed before their write began. */
  readonly compressed?: ReadonlyMap<string, Buffer>;
  /** Like `redact`, with further rules, such as a project's. */
  redactorWith(rules: readonly RedactionRules[]): Promise<Redactor>;
  /** The number that an index holds in place of a search term or a reference. */
  hashTerm(term: string): number;
  /** The hash of the user's config together with `more`, such as a project's config. */
  policyHash(more?: unknown): string;
}

/** Each use of a profile's secret has a key of its own, so that a value made for one says nothing about another. */
export const keyFor = (secret: Buffer, purpose: 'placeholder' | 'payload' | 'term' | 'seal'): Buffer =>
  hmac(secret, purpose);

export async function makeKit(name: string, secret: Buffer, config: Config): Promise<ProfileKit> {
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
  // Equal rules give the same function, because a file's masked lines are cached by the redactor that made them.
  const redactorOf = memoize((rules: string) => makeRedactor(JSON.parse(rules)), 20);
  const redactorWith = (more: readonly RedactionRules[]) => redactorOf(JSON.stringify(more));
  // Keyed, because a config can hold secrets that a plain hash would let anyone guess at.
  const hashPolicy = (more: unknown) => sha256(hmac(sealKey, canonicalJson({ config: configAsData(config), more })));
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
