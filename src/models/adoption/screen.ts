import { type JsonNode, parseJsonOrNothing, parseSpans, respell, type Splice, spliced } from '../../base/index.ts';
import { findPlaceholders, placeholderFor, type Redactor, redactNamed, replaceRanges } from '../../redact/index.ts';
import { type HeldSecret, KnownSecrets } from './known-secrets.ts';
import { unwrapping } from './spellings.ts';

/** Masks the texts of a ready request one by one, and remembers what it took out. */
export class Screen {
  readonly secrets: HeldSecret[] = [];
  /** Parts that cannot be read or must not be changed. */
  unscanned = 0;
  binaries = 0;
  readonly #redact: Redactor;
  readonly #known: KnownSecrets;
  #mayBeRestored = false;

  constructor(redact: Redactor, earlier?: KnownSecrets) {
    this.#redact = redact;
    this.#known = new KnownSecrets(earlier);
  }

  text(given: string, name = '', callId?: string): string {
    const { text, findings } = redactNamed(this.#redact, name, given);
    const unwrap = findings.length > 0 ? unwrapping(given) : String;
    for (const finding of findings) {
      const { kind, fingerprint, start, end } = finding;
      const value = unwrap(given.slice(start, end));
      const needsContext = this.#redact(value).findings.length === 0;
      const secret = { placeholder: placeholderFor(finding), kind, fingerprint, value, callId, needsContext };
      this.secrets.push(secret);
      this.#known.add(secret);
    }
    return this.#withoutKnown(findings.length > 0 ? text : given, callId);
  }

  #withoutKnown(text: string, callId: string | undefined): string {
    const places = this.#known.placesIn(text, this.#mayBeRestored);
    if (places.length === 0) return text;
    // A placeholder is never touched, and of two secrets at one place the longer counts.
    const taken = new Uint8Array(text.length);
    for (const { start, end } of findPlaceholders(text)) taken.fill(1, start, end);
    const free = places
      .sort((a, b) => a.start - b.start || b.end - a.end)
      .filter(({ start, end }) => !taken.subarray(start, end).includes(1) && taken.fill(1, start, end));
    for (const { secret } of free) this.secrets.push({ ...secret, callId });
    return replaceRanges(text, free, placeholderFor);
  }

  /** A call's arguments, as a text or as values. If a secret may have been put back into them, even a plain word counts. */
  arguments(node: JsonNode, callId: string | undefined, mayBeRestored: boolean): Splice[] {
    this.#mayBeRestored = mayBeRestored;
    const splices =
      node.text === undefined ? this.everyString(node, '', callId) : respell(node, this.json(node.text, callId));
    this.#mayBeRestored = false;
    return splices;
  }

  /** For a text that may be JSON, such as a call's arguments, and must stay so. */
  json(given: string, callId?: string): string {
    if (parseJsonOrNothing(given) === undefined) return this.text(given, '', callId);
    return spliced(given, this.everyString(parseSpans(given), '', callId));
  }

  /** Keys too, and whatever the fields are called. */
  everyString(node: JsonNode, name: string, callId?: string): Splice[] {
    if (node.text !== undefined) return respell(node, this.text(node.text, name, callId));
    if (node.items) return node.items.flatMap((item) => this.everyString(item, name, callId));
    return (node.members ?? []).flatMap(({ key, value }) => [
      ...this.key(key),
      ...this.everyString(value, key.text, callId),
    ]);
  }

  key(key: JsonNode & { text: string }): Splice[] {
    return respell(key, this.text(key.text));
  }
}
