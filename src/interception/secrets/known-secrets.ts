import { hash } from 'node:crypto';
import { type Finding, looksRandom } from '../../redact/index.ts';
import { escapedFormsOf } from './escapes.ts';

/** A secret that was masked in a request. It is kept only in memory, so that it can be restored in the reply. */
export interface HeldSecret extends Pick<Finding, 'kind' | 'fingerprint'> {
  placeholder: string;
  value: string;
  /**
   * The value with its JSON escapes, if the surrounding JSON may be the file's own content and not a tool's wrapper.
   */
  inJson: string | undefined;
  /** The files touched by the tool call whose arguments or result contained the secret. */
  files: readonly string[];
}

export interface SecretOccurrence extends Finding {
  secret: HeldSecret;
}

const MAX_DISTINCTIVE_SECRETS = 500;
const MIN_SECRET_LENGTH = 4;
const MIN_DISTINCTIVE_LENGTH = 10;
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;

/**
 * Checks whether a value is unlikely to occur by chance. `postgres` or `shop_db1` may be in a text for other reasons.
 */
const isDistinctive = (value: string): boolean =>
  value.includes('\n') ||
  looksRandom(value, MIN_DISTINCTIVE_LENGTH + 2) ||
  (value.length >= MIN_DISTINCTIVE_LENGTH && /[!#$%&*@^+]/.test(value));

/**
 * Finds the occurrences of a secret in a text. They are unordered and may overlap. A secret that is not distinctive
 * counts only as a whole word, or directly after an option such as `-p`.
 */
export function occurrencesOf(secret: HeldSecret, text: string): SecretOccurrence[] {
  const { kind, fingerprint, value, inJson = [] } = secret;
  const occurrences: SecretOccurrence[] = [];
  for (const variant of value.length < MIN_SECRET_LENGTH ? [] : escapedFormsOf(value).concat(inJson)) {
    for (let start = text.indexOf(variant); start >= 0; start = text.indexOf(variant, start + variant.length)) {
      const end = start + variant.length;
      const before = text.charAt(start - 2) === '-' ? '' : text.charAt(start - 1);
      if (!LETTER_OR_DIGIT.test(before + text.charAt(end)) || isDistinctive(value))
        occurrences.push({ kind, fingerprint, start, end, secret });
    }
  }
  return occurrences;
}

/** The secrets found in a conversation so far. They may appear again without the name or URL that identified them. */
export class KnownSecrets {
  /** A hash of the contents. Two sets with the same digest hold the same secrets from the same files. */
  digest = '';
  readonly #distinctive = new Map<string, HeldSecret>();
  readonly #all = new Map<string, HeldSecret>();
  readonly #earlier: KnownSecrets | undefined;

  constructor(earlier?: KnownSecrets) {
    this.#earlier = earlier;
  }

  copy(): KnownSecrets {
    const copy = new KnownSecrets(this.#earlier);
    copy.digest = this.digest;
    for (const [value, secret] of this.#distinctive) copy.#distinctive.set(value, secret);
    for (const [key, secret] of this.#all) copy.#all.set(key, secret);
    return copy;
  }

  add(secret: HeldSecret): void {
    const { placeholder, value, files } = secret;
    const key = [placeholder, ...files].join('\n');
    if (this.#all.has(key)) return;
    this.#all.set(key, secret);
    this.digest = hash('sha256', this.digest + key, 'base64');
    if (!isDistinctive(value)) return;
    this.#distinctive.set(value, secret);
    const [oldest = ''] = this.#distinctive.keys();
    if (this.#distinctive.size > MAX_DISTINCTIVE_SECRETS) this.#distinctive.delete(oldest);
  }

  /** Finds the distinctive secrets in a text. */
  occurrencesIn(text: string): SecretOccurrence[] {
    const occurrences = this.#earlier?.occurrencesIn(text) ?? [];
    for (const [value, secret] of this.#distinctive) {
      if (value.length > text.length && !value.includes('\n')) continue;
      for (const occurrence of occurrencesOf(secret, text)) occurrences.push(occurrence);
    }
    return occurrences;
  }

  fromFiles(files: readonly string[]): HeldSecret[] {
    return [...this.#all.values()].filter((secret) => secret.files.some((file) => files.includes(file)));
  }
}
