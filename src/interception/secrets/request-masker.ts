import { applySplices, type JsonNode, parseSpans, replaceString, type Splice, tryParseJson } from '../../base/index.ts';
import { findPlaceholders, placeholderFor, type Redactor, redactNamed, replaceRanges } from '../../redact/index.ts';
import { unescaperFor } from './escapes.ts';
import { type HeldSecret, KnownSecrets, occurrencesOf, type SecretOccurrence } from './known-secrets.ts';

/** The tool call that a text belongs to. */
export interface TextOrigin {
  /** The files that the call reads or writes. */
  files: readonly string[];
  /**
   * Secrets that may have been restored into this call. They are masked wherever they occur, even if they are not
   * distinctive.
   */
  restored?: readonly HeldSecret[];
  /** The paths that the call writes. They are left unmasked even if a weak secret is part of them. */
  paths?: readonly string[];
}

const NO_CALL: TextOrigin = { files: [] };

/** Masks the texts of a request one by one, and remembers the secrets that it removed. */
export class RequestMasker {
  readonly secrets: HeldSecret[] = [];
  readonly #redact: Redactor;
  readonly #known: KnownSecrets;

  constructor(redact: Redactor, earlier?: KnownSecrets) {
    this.#redact = redact;
    this.#known = new KnownSecrets(earlier);
  }

  /** Masks one text. `name` is the field that holds the text, which may mark it as a credential. */
  text(given: string, name = '', origin: TextOrigin = NO_CALL): string {
    const occurrencesIn = (text: string) => (origin.restored ?? []).flatMap((secret) => occurrencesOf(secret, text));
    // Escaped secrets are masked first. The detectors would treat patch prefixes or shell escapes as part of the
    // secret, and give it a different placeholder.
    const escaped = occurrencesIn(given).filter(
      ({ start, end, secret }) => secret.value.includes('\n') || given.slice(start, end) !== secret.value,
    );
    const text = this.#detect(this.#mask(given, escaped, origin), name, origin);
    return this.#mask(text, this.#known.occurrencesIn(text).concat(occurrencesIn(text)), origin);
  }

  /** Masks a text that may be JSON, such as a call's arguments, and keeps it valid. */
  json(given: string, origin?: TextOrigin): string {
    if (tryParseJson(given) === undefined) return this.text(given, '', origin);
    return applySplices(given, this.everyString(parseSpans(given), '', origin));
  }

  /** Masks every key and every string of a JSON value. */
  everyString(node: JsonNode, name: string, origin?: TextOrigin): Splice[] {
    if (node.text !== undefined) return replaceString(node, this.text(node.text, name, origin));
    if (node.items) return node.items.flatMap((item) => this.everyString(item, name, origin));
    return (node.members ?? []).flatMap(({ key, value }) => [
      ...replaceString(key, this.text(key.text)),
      ...this.everyString(value, key.text, origin),
    ]);
  }

  #detect(given: string, name: string, { files }: TextOrigin): string {
    const { text, findings } = redactNamed(this.#redact, name, given);
    if (findings.length === 0) return given;
    const unwrap = unescaperFor(given);
    for (const finding of findings) {
      const { kind, fingerprint, start, end } = finding;
      const secret = {
        placeholder: placeholderFor(finding),
        kind,
        fingerprint,
        ...unwrap(given.slice(start, end)),
        files,
      };
      this.secrets.push(secret);
      this.#known.add(secret);
    }
    return text;
  }

  #mask(text: string, occurrences: SecretOccurrence[], { files, paths = [] }: TextOrigin): string {
    if (occurrences.length === 0) return text;
    const taken = new Uint8Array(text.length);
    for (const { start, end } of findPlaceholders(text)) taken.fill(1, start, end);
    for (const path of paths.filter(Boolean)) {
      for (let at = text.indexOf(path); at >= 0; at = text.indexOf(path, at + path.length))
        taken.fill(1, at, at + path.length);
    }
    // If two secrets start at the same offset, the longer one is masked.
    const free = occurrences
      .sort((a, b) => a.start - b.start || b.end - a.end)
      .filter(({ start, end }) => !taken.subarray(start, end).includes(1) && taken.fill(1, start, end));
    for (const { secret } of free) this.secrets.push({ ...secret, files });
    return replaceRanges(text, free, placeholderFor);
  }
}
