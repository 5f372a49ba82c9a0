import { hash } from 'node:crypto';
import type { Finding } from '../../redact/index.ts';
import { spellingsOf } from './spellings.ts';

/** A secret that was masked on its way out. It is kept in memory only, to be put back into the reply. */
export interface HeldSecret extends Pick<Finding, 'kind' | 'fingerprint'> {
  placeholder: string;
  value: string;
  /** The tool call in whose arguments or result it stood. */
  callId: string | undefined;
  /** Only what stood around it gave it away. */
  needsContext: boolean;
}

const MOST_KNOWN = 500;
const SHORTEST = 4;
const SHORTEST_DISTINCTIVE = 8;
/** Such as `postgres` or `test_user`, which a text may hold for other reasons. */
const ORDINARY = /^[A-Z]?[a-z_. -]*$|^[A-Z_]*$|^\d*$/;
const PART_OF_NAME = /[\w./-]/;

/** The secrets of a conversation so far, for where they come again without the name or the URL that marked them. */
export class KnownSecrets {
  /** The same for the same secrets. */
  digest = '';
  readonly #byValue = new Map<string, HeldSecret>();
  readonly #earlier: KnownSecrets | undefined;

  constructor(earlier?: KnownSecrets) {
    this.#earlier = earlier;
  }

  add(secret: HeldSecret): void {
    if (!secret.needsContext || secret.value.length < SHORTEST || this.#byValue.has(secret.value)) return;
    for (const spelling of spellingsOf(secret.value)) {
      this.#byValue.set(spelling, secret);
      const [oldest = ''] = this.#byValue.keys();
      if (this.#byValue.size > MOST_KNOWN) this.#byValue.delete(oldest);
    }
    this.digest = hash('sha256', this.digest + secret.placeholder, 'base64');
  }

  /** In no order, and they may overlap. Ordinary words count only where one may have been restored. */
  placesIn(text: string, mayBeRestored: boolean): (Finding & { secret: HeldSecret })[] {
    const places = this.#earlier?.placesIn(text, mayBeRestored) ?? [];
    for (const [value, secret] of this.#byValue) {
      for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
        const end = start + value.length;
        const isDistinctive = value.length >= SHORTEST_DISTINCTIVE && !ORDINARY.test(value);
        if (isDistinctive || (mayBeRestored && !PART_OF_NAME.test(text.charAt(start - 1) + text.charAt(end))))
          places.push({ kind: secret.kind, fingerprint: secret.fingerprint, start, end, secret });
      }
    }
    return places;
  }
}
