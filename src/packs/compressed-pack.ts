// A pack is built, stored and written out as gzipped JSON, a page at a time. Held as objects or as one string, a long
// session would take ten times the memory.
import { createHash } from 'node:crypto';
import { createGunzip, gunzipSync, gzipSync } from 'node:zlib';
import { canonicalJson } from '../base/index.ts';
import type { PackContent, PackDocument } from './document.ts';

// Pages are compressed separately, since concatenated gzip members decompress as one stream.
const compress = (text: string): Buffer => Buffer.from(gzipSync(text, { level: 1 }));

/** The entries of one JSON list, without its brackets, held as gzipped pages. */
export class CompressedList<Entry> {
  readonly pages: Buffer[] = [];
  length = 0;
  /** The size of the list's JSON before compression. */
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

/** This text occurs exactly once in a pack's JSON, canonical or not, because quotes inside strings are escaped. */
const EMPTY_LISTS = '"messages":[],"packets":[]';
const BETWEEN_LISTS = '],"packets":[';

/** Returns the JSON before the first message, and the JSON after the last packet. */
function aroundLists(content: CompressedContent, serialize: (value: unknown) => string): [string, string] {
  const [before, after] = serialize({ ...content, messages: [], packets: [] }).split(EMPTY_LISTS);
  return [`${before}"messages":[`, `]${after}`];
}

/** Computes the same hash as `hashOfContent`, without holding the whole content in memory. */
export function hashOfCompressed(content: CompressedContent): string {
  const [start, end] = aroundLists(content, canonicalJson);
  const hash = createHash('sha256').update(start);
  for (const page of content.messages.canonicalPages()) hash.update(page);
  hash.update(BETWEEN_LISTS);
  for (const page of content.packets.canonicalPages()) hash.update(page);
  return hash.update(end).digest('hex');
}

/** Returns a document's gzipped JSON, and its size before compression. */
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

/** Adds a `document` property that decompresses and parses the pack when it is first read. */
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

/** Copies every field of a pack except `document`, which is not parsed. */
export const withoutDocument = <Pack extends { document: PackDocument }>(pack: Pack) =>
  Object.fromEntries(
    Object.keys(pack).flatMap((key) => (key === 'document' ? [] : [[key, pack[key as keyof Pack]]])),
  ) as Omit<Pack, 'document'>;

/** Streams the same bytes as `formatPack(pack.document)`. The pack must be the object that the store returned. */
export async function* indentedJsonOf(pack: object): AsyncGenerator<Buffer> {
  let [depth, isInString, isEscaped, isJustOpened] = [0, false, false, false];
  const newLine = () => `\n${'  '.repeat(depth)}`;
  for await (const chunk of createGunzip().end(gzippedOf.get(pack))) {
    // Latin-1 maps each byte to one character, so a UTF-8 sequence that is split between two chunks stays intact.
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
