// A pack is made, stored and written out as gzipped JSON, a page at a time. As objects or as one string, a long session
// would take ten times the memory.
import { createHash } from 'node:crypto';
import { createGunzip, gunzipSync, gzipSync } from 'node:zlib';
import { canonicalJson } from '../base/index.ts';
import type { PackContent, PackDocument } from './document.ts';

// Gzip members that are joined end to end read as one.
const compress = (text: string): Buffer => Buffer.from(gzipSync(text, { level: 1 }));

/** The entries of one JSON list, without its brackets. */
export class CompressedList<Entry> {
  readonly pages: Buffer[] = [];
  length = 0;
  /** The size of the pack's JSON before compression. */
  bytes = 0;

  add(entries: readonly Entry[]): void {
    if (entries.length === 0) return;
    const json = (this.length > 0 ? ',' : '') + JSON.stringify(entries).slice(1, -1);
    this.pages.push(compress(json));
    this.length += entries.length;
    this.bytes += Buffer.byteLength(json);
  }

  *canonicalPages(): Generator<string> {
    for (const [at, page] of this.pages.entries()) {
      const entries = JSON.parse(`[${gunzipSync(page).toString('utf8', at > 0 ? 1 : 0)}]`);
      yield (at > 0 ? ',' : '') + canonicalJson(entries).slice(1, -1);
    }
  }
}

export interface CompressedContent extends Omit<PackContent, 'messages' | 'packets'> {
  messages: CompressedList<PackContent['messages'][number]>;
  packets: CompressedList<PackContent['packets'][number]>;
}

/** In either spelling of a pack, this stands once, since a quote inside a string is escaped. */
const EMPTY_LISTS = '"messages":[],"packets":[]';
const BETWEEN_LISTS = '],"packets":[';

/** Gives the JSON before the first message and after the last packet. */
function aroundLists(content: CompressedContent, spell: (value: unknown) => string): [string, string] {
  const [before, after] = spell({ ...content, messages: [], packets: [] }).split(EMPTY_LISTS);
  return [`${before}"messages":[`, `]${after}`];
}

/** Gives what `hashOfContent` gives for the same content as objects. */
export function hashOfCompressed(content: CompressedContent): string {
  const [start, end] = aroundLists(content, canonicalJson);
  const hash = createHash('sha256').update(start);
  for (const page of content.messages.canonicalPages()) hash.update(page);
  hash.update(BETWEEN_LISTS);
  for (const page of content.packets.canonicalPages()) hash.update(page);
  return hash.update(end).digest('hex');
}

/** Gives a document's gzipped JSON, and the size of that JSON. */
export function compressDocument(document: CompressedContent & Pick<PackDocument, 'hash' | 'generatedAt' | 'proof'>) {
  const { messages, packets } = document;
  const [start, end] = aroundLists(document, JSON.stringify);
  return {
    gzipped: Buffer.concat([
      compress(start),
      ...messages.pages,
      compress(BETWEEN_LISTS),
      ...packets.pages,
      compress(end),
    ]),
    bytes: Buffer.byteLength(start + BETWEEN_LISTS + end) + messages.bytes + packets.bytes,
  };
}

const gzippedOf = new WeakMap<object, Buffer>();

/** Adds a pack's `document`, which is parsed when it is first read. */
export function withDocument<Fields extends object>(
  fields: Fields,
  gzipped: Buffer,
): Fields & { document: PackDocument } {
  let parsed: PackDocument | undefined;
  const pack = {
    ...fields,
    get document(): PackDocument {
      parsed ??= JSON.parse(gunzipSync(gzipped).toString()) as PackDocument;
      return parsed;
    },
    set document(replacement) {
      parsed = replacement;
    },
  };
  gzippedOf.set(pack, gzipped);
  return pack;
}

/** Copies a pack's other fields, without reading its document. */
export const withoutDocument = <Pack extends { document: PackDocument }>(pack: Pack) =>
  Object.fromEntries(
    Object.keys(pack).flatMap((key) => (key === 'document' ? [] : [[key, pack[key as keyof Pack]]])),
  ) as Omit<Pack, 'document'>;

/** Gives the bytes of `formatPack(pack.document)` in pieces, for a pack as it came from the store. */
export async function* indentedJsonOf(pack: object): AsyncGenerator<Buffer> {
  let [depth, isInString, isEscaped, isJustOpened] = [0, false, false, false];
  const newLine = () => `\n${'  '.repeat(depth)}`;
  for await (const chunk of createGunzip().end(gzippedOf.get(pack))) {
    // Latin-1 keeps each byte as it is, so a character may be split between two chunks.
    const json: string = chunk.toString('latin1');
    let [indented, done] = ['', 0];
    const insert = (at: number, text: string) => {
      indented += json.slice(done, at) + text;
      done = at;
    };
    for (let at = 0; at < json.length; at++) {
      const character = json[at];
      if (isInString) {
        isInString = isEscaped || character !== '"';
        isEscaped = !isEscaped && character === '\\';
        continue;
      }
      const closes = character === '}' || character === ']';
      if (closes) depth--;
      // An empty list or object stays on one line.
      if (closes !== isJustOpened) insert(at, newLine());
      isJustOpened = character === '{' || character === '[';
      if (isJustOpened) depth++;
      else if (character === ',') insert(at + 1, newLine());
      else if (character === ':') insert(at + 1, ' ');
      else isInString = character === '"';
    }
    yield Buffer.from(indented + json.slice(done), 'latin1');
  }
  yield Buffer.from('\n');
}
