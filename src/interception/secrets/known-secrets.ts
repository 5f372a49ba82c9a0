import { hash } from 'node:crypto';
import { type Finding, looksRandom } from '../../redact/index.ts';
import { spellingsOf } from './spellings.ts';

/** A secret that was masked on its way out. It is kept in memory only, to be put back into the reply. */
export interface HeldSecret extends Pick<Finding, 'kind' | 'fingerprint'> {
  placeholder: string;
  value: string;
  /** The value with its escapes, if the JSON around it may be the file's own. */
  inJson: string | undefined;
  /** The files touched by the tool call in whose arguments or result the secret stood. */
  files: readonly string[];
}

export interface Place extends Finding {
  secret: HeldSecret;
}

const MOST_KNOWN = 500;
const SHORTEST = 4;
const SHORTEST_DISTINCTIVE = 10;
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;

/** A value such as `postgres` or `shop_db1` is not distinctive, since a text may hold it for other reasons. */
const isDistinctive = (value: string): boolean =>
  value.includes('\n') ||
  looksRandom(value, SHORTEST_DISTINCTIVE + 2) ||
  (value.length >= SHORTEST_DISTINCTIVE && /[!#$%&*@^+]/.test(value));

/**
 * Finds where a secret stands in a text. The places are in no order and may overlap. A secret that is not distinctive
 * counts only as a whole word, or after an option such as `-p`.
 */
export function placesOf(secret: HeldSecret, text: string): Place[] {
  const { kind, fingerprint, value, inJson = [] } = secret;
  const places: Place[] = [];
  for (const spelling of value.length < SHORTEST ? [] : spellingsOf(value).concat(inJson)) {
    for (let start = text.indexOf(spelling); start >= 0; start = text.indexOf(spelling, start + spelling.length)) {
      const end = start + spelling.length;
      const before = text.charAt(start - 2) === '-' ? '' : text.charAt(start - 1);
      if (!LETTER_OR_DIGIT.test(before + text.charAt(end)) || isDistinctive(value))
        places.push({ kind, fingerprint, start, end, secret });
    }
  }
  return places;
}

/** The secrets of a conversation so far. They may come again without the name or the URL that gave them away. */
export class KnownSecrets {
  /** Equal digests mean the same secrets from the same files. */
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
    if (this.#distinctive.size > MOST_KNOWN) this.#distinctive.delete(oldest);
  }

  /** Finds the distinctive secrets in a text. */
  placesIn(text: string): Place[] {
    const places = this.#earlier?.placesIn(text) ?? [];
    for (const [value, secret] of this.#distinctive) {
      if (value.length > text.length && !value.includes('\n')) continue;
      for (const place of placesOf(secret, text)) places.push(place);
    }
    return places;
  }

  fromFiles(files: readonly string[]): HeldSecret[] {
    return [...this.#all.values()].filter((secret) => secret.files.some((file) => files.includes(file)));
  }
}
