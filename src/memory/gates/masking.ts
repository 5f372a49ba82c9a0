import type { Redactor } from '../../redact/index.ts';
import type { MemoryValue } from '../model.ts';

/** Masks every field that a person or a model wrote, and collects the fingerprints of the secrets that it finds. */
export class Masker {
  readonly secrets = new Set<string | undefined>();
  readonly #redact: Redactor;

  constructor(redact: Redactor) {
    this.#redact = redact;
  }

  readonly text = (text: string): string => {
    const { text: masked, findings } = this.#redact(text);
    for (const { fingerprint } of findings) this.secrets.add(fingerprint);
    return masked;
  };

  /** Masks the text fields that are present. */
  fields<Fields extends { [Name in keyof MemoryValue]?: unknown }>(given: Fields): Fields {
    const masked = new Map(Object.entries(given));
    for (const name of ['content', 'title', 'key', 'namespace', 'selector', 'tags']) {
      const value = masked.get(name);
      if (typeof value === 'string') masked.set(name, this.text(value));
      else if (Array.isArray(value)) masked.set(name, value.map(this.text));
    }
    if (given.metadata) masked.set('metadata', this.#metadata(given.metadata));
    const [content, label] = [masked.get('content'), masked.get('key') ?? masked.get('title')];
    if (typeof content === 'string' && typeof label === 'string')
      masked.set('content', this.#underName(label, content));
    return { ...given, ...Object.fromEntries(masked) };
  }

  #metadata(fields: object): Record<string, unknown> {
    const entries = Object.entries(fields).map(([name, value]) => [
      this.text(name),
      typeof value === 'string' ? this.#underName(name, this.text(value)) : value,
    ]);
    return Object.fromEntries(entries);
  }

  /** Masks a value that is a secret only because of its name, such as a bare word under the key `db-password`. */
  #underName(name: string, content: string): string {
    if (/\s/.test(content)) return content;
    const [before, after] = [`${name.replace(/\W+/g, '_')} = "`, '"'];
    const masked = this.text(before + content + after);
    return masked.startsWith(before) && masked.endsWith(after) ? masked.slice(before.length, -after.length) : content;
  }
}
