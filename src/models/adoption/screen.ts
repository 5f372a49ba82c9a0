import { type JsonNode, parseJsonOrNothing, parseSpans, respell, type Splice, spliced } from '../../base/index.ts';
import { placeholderFor, type Redactor, redactNamed } from '../../redact/index.ts';

/** A secret that was masked on its way out. It is kept in memory only, to be put back into the reply. */
export interface HeldSecret {
  placeholder: string;
  kind: string;
  value: string;
  /** The tool call in whose arguments or result it stood. */
  callId: string | undefined;
}

/** Masks the texts of a ready request one by one, and remembers what it took out. */
export class Screen {
  readonly secrets: HeldSecret[] = [];
  /** Parts that cannot be read or must not be changed. */
  unscanned = 0;
  binaries = 0;
  readonly #redact: Redactor;

  constructor(redact: Redactor) {
    this.#redact = redact;
  }

  text(given: string, name = '', callId?: string): string {
    const { text, findings } = redactNamed(this.#redact, name, given);
    for (const finding of findings)
      this.secrets.push({
        placeholder: placeholderFor(finding),
        kind: finding.kind,
        value: given.slice(finding.start, finding.end),
        callId,
      });
    return findings.length > 0 ? text : given;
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
