import {
  type Config,
  canonicalJson,
  configAsData,
  hmac,
  type Keys,
  memoize,
  sha256,
  termHasher,
} from '../base/index.ts';
import { createRedactor, type RedactionRules, type Redactor } from '../redact/index.ts';

/** What follows from a profile's key and the user's config. */
export interface ProfileKit {
  readonly name: string;
  readonly payloadKey: Buffer;
  readonly sealKey: Buffer;
  /** Masks secrets, and makes the text well-formed so that it can be hashed and stored. */
  readonly redact: Redactor;
  /** The same with further rules, such as a project's. */
  redactorWith(rules: readonly RedactionRules[]): Promise<Redactor>;
  /** The number that an index holds in place of a search term or a reference. */
  hashTerm(term: string): number;
  /** The hash of the user's config together with `more`, such as a project's config. */
  policyHash(more?: unknown): string;
}

export function profileKits(keys: Keys, config: Config): (profile: string) => Promise<ProfileKit> {
  return memoize(async (name: string) => {
    const placeholderKey = keys.ofProfile(name, 'placeholder');
    const sealKey = keys.ofProfile(name, 'seal');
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
      payloadKey: keys.ofProfile(name, 'payload'),
      sealKey,
      redact: await redactorWith([]),
      redactorWith,
      hashTerm: termHasher(keys.ofProfile(name, 'term')),
      policyHash: (more?: unknown) => (more === undefined ? ownPolicy : hashPolicy(more)),
    };
  }, 2000);
}
