import { hash } from 'node:crypto';
import { type Finding, looksRandom } from '../../redact/index.ts';
import { spellingsOf } from './spellings.ts';

/** A secret that was masked on its way out. It is kept in memory only, to be put back into the reply. */
export interface HeldSecret extends Pick<Finding, 'kind' | 'fingerprint'> {
  placeholder: string;
  value: string;
  /** With its escapes, if the JSON around it may be the file's own. */
  inJson: string | undefined;
  /** The tool call in whose arguments or result it stood. */
  callId: string | undefined;
}

export interface Place extends Finding {
  secret: HeldSecret;
}

const MOST_KNOWN = 500;
const SHORTEST = 4;
const SHORTEST_DISTINCTIVE = 10;
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;

/** Not `postgres` or `shop_db1`, which a text may hold for other reasons. */
const isDistinctive = (value: string): boolean =>
  value.includes('\n') ||
  looksRandom(value, SHORTEST_DISTINCTIVE + 2) ||
  (value.length >= SHORTEST_DISTINCTIVE && /[!#$%&*@^+]/.test(value));

/** In no order, and they may overlap. A secret that is not distinctive counts only as a whole word, or after `-p`. */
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

/** The secrets of a conversation so far, for where they come again without the name or the URL that marked them. */
export class KnownSecrets {
  /** The same for the same secrets in the same calls. */
  digest = '';
  readonly #distinctive = new Map<string, HeldSecret>();
  readonly #byCall = new Map<string, Map<string, HeldSecret>>();
  readonly #earlier: KnownSecrets | undefined;

  constructor(earlier?: KnownSecrets) {
    this.#earlier = earlier;
  }

  add(secret: HeldSecret): void {
    const { placeholder, value, callId = '' } = secret;
    const ofCall = this.#byCall.get(callId) ?? new Map<string, HeldSecret>();
    if (ofCall.has(placeholder)) return;
    this.#byCall.set(callId, ofCall.set(placeholder, secret));
    this.digest = hash('sha256', this.digest + placeholder + callId, 'base64');
    if (!isDistinctive(value)) return;
    this.#distinctive.set(value, secret);
    const [oldest = ''] = this.#distinctive.keys();
    if (this.#distinctive.size > MOST_KNOWN) this.#distinctive.delete(oldest);
  }

  /** Of the distinctive ones. */
  placesIn(text: string): Place[] {
    const places = this.#earlier?.placesIn(text) ?? [];
    for (const [value, secret] of this.#distinctive) {
      if (value.length > text.length && !value.includes('\n')) continue;
      for (const place of placesOf(secret, text)) places.push(place);
    }
    return places;
  }

  fromCalls(isWanted: (callId: string) => boolean): HeldSecret[] {
    return [...this.#byCall].flatMap(([callId, secrets]) => (isWanted(callId) ? [...secrets.values()] : []));
  }
}
