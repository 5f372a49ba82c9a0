import { type JsonNode, parseJsonOrNothing, parseSpans, respell, type Splice, spliced } from '../../base/index.ts';
import { findPlaceholders, placeholderFor, type Redactor, redactNamed, replaceRanges } from '../../redact/index.ts';
import { type HeldSecret, KnownSecrets, type Place, placesOf } from './known-secrets.ts';
import { unwrapping } from './spellings.ts';

/** What may have been put back into a call, and the files that it writes, whose paths stay as they are. */
export interface Restorable {
  secrets: readonly HeldSecret[];
  paths: readonly string[];
}

/** Masks the texts of a ready request one by one, and remembers what it took out. */
export class Screen {
  readonly secrets: HeldSecret[] = [];
  /** Parts that cannot be read or must not be changed. */
  unscanned = 0;
  binaries = 0;
  readonly #redact: Redactor;
  readonly #known: KnownSecrets;
  #restorable: Restorable | undefined;

  constructor(redact: Redactor, earlier?: KnownSecrets) {
    this.#redact = redact;
    this.#known = new KnownSecrets(earlier);
  }

  text(given: string, name = '', callId?: string): string {
    const restorable = this.#restorable?.secrets ?? [];
    // In a patch, the detectors would take the marks between a key's lines for part of it.
    const keys = restorable.flatMap((secret) => (secret.value.includes('\n') ? placesOf(secret, given) : []));
    const text = this.#detect(this.#mask(given, keys, callId), name, callId);
    const repeats = this.#known.placesIn(text).concat(restorable.flatMap((secret) => placesOf(secret, text)));
    return this.#mask(text, repeats, callId);
  }

  #detect(given: string, name: string, callId: string | undefined): string {
    const { text, findings } = redactNamed(this.#redact, name, given);
    if (findings.length === 0) return given;
    const unwrap = unwrapping(given);
    for (const finding of findings) {
      const { kind, fingerprint, start, end } = finding;
      const secret = {
        placeholder: placeholderFor(finding),
        kind,
        fingerprint,
        ...unwrap(given.slice(start, end)),
        callId,
      };
      this.secrets.push(secret);
      this.#known.add(secret);
    }
    return text;
  }

  #mask(text: string, places: Place[], callId: string | undefined): string {
    if (places.length === 0) return text;
    const taken = new Uint8Array(text.length);
    for (const { start, end } of findPlaceholders(text)) taken.fill(1, start, end);
    for (const path of this.#restorable?.paths.filter(Boolean) ?? []) {
      for (let at = text.indexOf(path); at >= 0; at = text.indexOf(path, at + path.length))
        taken.fill(1, at, at + path.length);
    }
    // Of two secrets at one place the longer counts.
    const free = places
      .sort((a, b) => a.start - b.start || b.end - a.end)
      .filter(({ start, end }) => !taken.subarray(start, end).includes(1) && taken.fill(1, start, end));
    for (const { secret } of free) this.secrets.push({ ...secret, callId });
    return replaceRanges(text, free, placeholderFor);
  }

  /** A call's arguments, as a text or as values. */
  arguments(node: JsonNode, callId: string | undefined, restorable: Restorable | undefined): Splice[] {
    this.#restorable = restorable;
    const splices =
      node.text === undefined ? this.everyString(node, '', callId) : respell(node, this.json(node.text, callId));
    this.#restorable = undefined;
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
